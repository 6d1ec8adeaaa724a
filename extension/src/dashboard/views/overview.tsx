// What broke and what healed, at a glance.

import type { Day, Healer, Trend } from "../../generated";
import { Awaited } from "../../shared/awaited";
import { count } from "../../shared/text";
import { link, type Query } from "../address";
import { Chart, type Series } from "../chart";
import { SpanChoice, totalsPath } from "../filters";
import { usePathOf } from "../folder";
import { Empty, Heading, Section } from "../parts";
import { SELDOM, useServer } from "../polling";
import { dayName, TIME_ZONE } from "../time";
import { LatestFailures, UnderWay } from "./latest";

const OUTCOMES = [
  { key: "failed", label: "Failed" },
  { key: "healed", label: "Healed" },
  { key: "passed", label: "Passed" },
] satisfies Series[];

export function Overview({ query }: { query: Query }) {
  const [trend] = useServer<Trend>(totalsPath("trend", query), SELDOM);
  return (
    <>
      <Heading title="Overview">
        <SpanChoice view="" query={query} />
      </Heading>
      <div class="overview">
        <div>
          <Awaited answer={trend}>{(known) => <Outcomes {...known} />}</Awaited>
        </div>
        <div>
          <UnderWay />
          <LatestFailures />
        </div>
      </div>
    </>
  );
}

function Outcomes({ days, healers }: Trend) {
  const totals = OUTCOMES.toReversed().map(({ key }) => ({ key, total: totalOf(days, key) }));
  if (totals.every(({ total }) => total === 0)) {
    return (
      <Empty title={`No runs in the last ${days.length} days`}>
        Press Run under Flows, or queue some with `surefoot queue add FOLDER`.
      </Empty>
    );
  }
  const inWords = totals.map(({ key, total }) => `${total} ${key}`).join(", ");
  return (
    <>
      <div class="totals">
        {totals.map(({ key, total }) => (
          <a key={key} class={`card ${key}`} href={link("runs", { status: key, from: days[0]?.day })}>
            <strong>{total.toLocaleString()}</strong> {key}
          </a>
        ))}
      </div>
      <Section title="Runs by day" more={<span class="hint">{TIME_ZONE}</span>}>
        <Chart
          summary={`Runs in the last ${days.length} days: ${inWords}`}
          days={days}
          series={OUTCOMES}
          format={(runs) => runs.toLocaleString()}
          lanes={healers}
        />
      </Section>
      <Section title="Steps that keep healing">
        {healers.length > 0 ? (
          <ol class="entries">
            {healers.map((healer, index) => (
              <HealerEntry key={healer.file + healer.step} healer={healer} number={index + 1} />
            ))}
          </ol>
        ) : (
          <p class="hint">No step healed in more than one run.</p>
        )}
      </Section>
    </>
  );
}

function HealerEntry({ healer, number }: { healer: Healer; number: number }) {
  const { flow, file, step, title, heals, runs, days, lastRun } = healer;
  const pathOf = usePathOf();
  return (
    <li>
      <span class="mark healed">#{number}</span>
      <span class="name">
        {title}
        <small>
          {flow} · {pathOf(file)} · healed in {heals} of {count(runs, "run")}, last on {dayName(days.at(-1) ?? "")}
        </small>
      </span>
      <span class="links">
        <a href={link(`runs/${lastRun}`)}>Last run</a>
        <a href={link("heals", { run: lastRun, step })}>Review</a>
      </span>
    </li>
  );
}

function totalOf(days: Day[], key: Series["key"]): number {
  return days.reduce((total, day) => total + day[key], 0);
}
