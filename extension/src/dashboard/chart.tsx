// Stacked bars by day. Each series has a pattern as well as a colour, and the numbers are in a table too.
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Day } from "../generated";
import { go, link } from "./address";
import { Table } from "./table";
import { dayName } from "./time";

const [TOP, BASE, AXIS_HEIGHT, LANE_HEIGHT] = [10, 190, 24, 20];
const [LETTER_WIDTH, LABEL_WIDTH] = [7, 64];
/** The minimum height of a bar in pixels, so that one failure among a thousand runs is still visible. */
const LEAST_HEIGHT = 3;

export interface Series {
  key: Exclude<keyof Day, "day">;
  label: string;
}

/** A row of markers below the bars that shows on which days something happened, such as a step healing. */
export interface Lane {
  title: string;
  days: string[];
}

interface Props {
  /** The chart's text alternative, for screen readers. */
  summary: string;
  days: Day[];
  /** The series in stacking order, from the bottom up. */
  series: Series[];
  format(amount: number): string;
  lanes?: Lane[];
}

export function Chart({ summary, days, series, format, lanes = [] }: Props) {
  const [figure, width] = useWidth();
  const ticks = ticksUpTo(
    Math.max(...days.map((day) => sum(day, series))),
    series.every(({ key }) => key !== "cost"),
  );
  const left = 12 + LETTER_WIDTH * Math.max(2, ...ticks.map((tick) => format(tick).length));
  const slot = Math.max(0, width - left) / days.length;
  const thickness = Math.min(48, slot < 4 ? slot : slot * 0.72);
  const scale = (BASE - TOP) / (ticks.at(-1) ?? 1);
  const middle = (index: number) => left + slot * (index + 0.5);
  const laneY = (index: number) => BASE + AXIS_HEIGHT + LANE_HEIGHT * (index + 0.5);
  const height = BASE + AXIS_HEIGHT + LANE_HEIGHT * lanes.length;
  const labelEvery = Math.ceil(LABEL_WIDTH / slot);

  const column = (day: Day, index: number) => {
    let y = BASE;
    const bars = series.map(({ key }) => {
      const tall = day[key] && Math.max(LEAST_HEIGHT, day[key] * scale);
      y -= tall;
      return (
        tall > 0 && (
          <rect
            key={key}
            class={`bar ${key}`}
            x={middle(index) - thickness / 2}
            y={y}
            width={thickness}
            height={tall}
          />
        )
      );
    });
    const words = series.toReversed().map(({ key, label }) => `${label}: ${format(day[key])}`);
    const healed = lanes.filter((lane) => lane.days.includes(day.day));
    return (
      // biome-ignore lint/a11y/noStaticElementInteractions: The table has the same links for the keyboard.
      <g key={day.day} class="day" onClick={() => go("runs", { from: day.day, to: day.day })}>
        <title>{[dayName(day.day), ...words, ...healed.map(({ title }) => `◆ ${title}`)].join("\n")}</title>
        <rect class="slot" x={left + slot * index} width={slot} height={height} />
        {bars}
        {healed.map((lane, at) => (
          <path key={at} class="diamond" d={`M${middle(index)} ${laneY(lanes.indexOf(lane)) - 5}l5 5-5 5-5-5z`} />
        ))}
      </g>
    );
  };

  return (
    <figure class="chart" ref={figure}>
      <svg role="img" aria-label={summary} width={width} height={height}>
        <Patterns />
        {ticks.map((tick) => (
          <Rule key={tick} label={format(tick)} left={left} right={width} y={BASE - tick * scale} />
        ))}
        {lanes.map((_, index) => (
          <Rule key={`lane ${index}`} label={`#${index + 1}`} left={left} right={width} y={laneY(index)} />
        ))}
        {days.map(column)}
        {days.map(
          ({ day }, index) =>
            (days.length - 1 - index) % labelEvery === 0 && (
              <text key={`label ${day}`} x={Math.min(middle(index), width - 20)} y={BASE + 16} text-anchor="middle">
                {dayName(day)}
              </text>
            ),
        )}
      </svg>
      {series.length > 1 && <Legend series={series} hasLanes={lanes.length > 0} />}
      <Numbers days={days} series={series} format={format} lanes={lanes} />
    </figure>
  );
}

function Rule({ label, left, right, y }: { label: string; left: number; right: number; y: number }) {
  return (
    <>
      <line x1={left} x2={right} y1={y} y2={y} />
      <text x={left - 8} y={y + 4} text-anchor="end">
        {label}
      </text>
    </>
  );
}

function Patterns() {
  return (
    <defs>
      <pattern id="stripes" width="5" height="5" patternUnits="userSpaceOnUse" patternTransform="rotate(45)">
        <rect width="2.5" height="5" />
      </pattern>
    </defs>
  );
}

function Legend({ series, hasLanes }: { series: Series[]; hasLanes: boolean }) {
  return (
    <ul class="legend" aria-hidden="true">
      {series.toReversed().map(({ key, label }) => (
        <li key={key}>
          <svg width="14" height="14" aria-hidden="true">
            <rect class={`bar ${key}`} x="1" y="1" width="12" height="12" />
          </svg>
          {label}
        </li>
      ))}
      {hasLanes && (
        <li>
          <svg width="14" height="14" aria-hidden="true">
            <path class="diamond" d="M7 2l5 5-5 5-5-5z" />
          </svg>
          The step of that number healed
        </li>
      )}
    </ul>
  );
}

function Numbers({ days, series, format, lanes }: Required<Omit<Props, "summary">>) {
  const amounts = series.toReversed().map(({ key, label }) => [label, (day: Day) => format(day[key])]);
  const marked = ({ day }: Day) => lanes.flatMap((lane, index) => (lane.days.includes(day) ? [`#${index + 1}`] : []));
  return (
    <details>
      <summary>Show as a table</summary>
      <Table
        label="By day"
        isNumeric
        rows={days.filter((day) => sum(day, series) > 0).toReversed()}
        keyOf={({ day }) => day}
        columns={{
          Day: ({ day }) => <a href={link("runs", { from: day, to: day })}>{dayName(day)}</a>,
          ...(Object.fromEntries(amounts) as Record<string, (day: Day) => string>),
          Steps: lanes.length > 0 && ((day) => marked(day).join(", ")),
        }}
      />
    </details>
  );
}

function sum(day: Day, series: Series[]): number {
  return series.reduce((total, { key }) => total + day[key], 0);
}

/** Returns the axis ticks: round numbers from zero up to `most` or just above it. */
function ticksUpTo(most: number, areWhole: boolean): number[] {
  const least = Math.max(most / 4, areWhole ? 1 : 0.0001);
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
  return Array.from({ length: Math.max(1, Math.ceil(most / step)) + 1 }, (_, index) => index * step);
}

/** Measures the available width. The chart is drawn at that size, because scaling it would scale its text too. */
function useWidth() {
  const element = useRef<HTMLElement>(null);
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(() => setWidth(element.current?.clientWidth ?? 0));
    if (element.current) observer.observe(element.current);
    return () => observer.disconnect();
  }, []);
  return [element, width] as const;
}
