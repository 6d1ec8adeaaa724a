// What became of one step in a run.
import { useEffect, useRef, useState } from "preact/hooks";
import type { Heal, Rung, Shot, Status, StepResult } from "../protocol";
import { FailureDetails } from "./failure";
import { Icon } from "./icon";
import { count, Fact } from "./text";
import { ask } from "./worker";

/** What a heal was made by. */
export const MEANS: Record<Rung, string> = {
  selectors: "selectors",
  remembered: "a remembered heal",
  fingerprint: "fingerprint",
  embeddings: "embeddings",
  pixels: "pixels",
  text: "the text model",
  vision: "vision",
  baseline: "a visual check",
};

export function Mark({ number, status }: { number: number; status: Status | "running" | undefined }) {
  const sign = status === "running" ? <span class="spinner" /> : status && <Icon name={status} />;
  return <span class="mark">{sign ?? number}</span>;
}

export function Outcome({ status }: { status: Status | "running" | undefined }) {
  return status && status !== "running" ? <span class="outcome">{status}</span> : null;
}

export function ResultDetails({ run, result }: { run: string | null; result: StepResult }) {
  const { heal, failure, warnings, usage, before, after, title, fromPixels, comparison } = result;
  // A failure is explained by how the page was left, and anything else by what was acted on.
  const shot = failure ? after : (before ?? after);
  return (
    <>
      {heal && <HealDetails heal={heal} />}
      {failure && (
        <div class="card failed">
          <FailureDetails failure={failure} />
        </div>
      )}
      {fromPixels && !failure && <p class="hint">Verified from pixels only.</p>}
      {usage && <p class="hint">{usage}</p>}
      {warnings.map((warning) => (
        <p key={warning} class="hint">
          Warning: {warning}
        </p>
      ))}
      <Complaints lines={result.consoleErrors} noun="console error" isOpen={Boolean(failure)} />
      <Complaints lines={result.failedRequests} noun="failed request" isOpen={Boolean(failure)} />
      {run && comparison && <Comparison run={run} comparison={comparison} />}
      {run && shot && !comparison && <Picture key={run + shot.file} run={run} shot={shot} title={title} />}
    </>
  );
}

function Complaints({ lines, noun, isOpen }: { lines: string[]; noun: string; isOpen: boolean }) {
  return lines.length === 0 ? null : (
    <details class="hint" open={isOpen}>
      <summary>{count(lines.length, noun)}</summary>
      {lines.map((line, index) => (
        <p key={index}>
          <code>{line.split("\n")[0]}</code>
        </p>
      ))}
    </details>
  );
}

function Comparison({ run, comparison }: { run: string; comparison: NonNullable<StepResult["comparison"]> }) {
  const shots = { Baseline: comparison.baseline, Actual: comparison.actual, Difference: comparison.difference };
  return Object.entries(shots).map(
    ([caption, shot]) =>
      shot && (
        <div key={run + shot.file}>
          <p class="hint">{caption}</p>
          <Picture run={run} shot={shot} title={caption} isWhole />
        </div>
      ),
  );
}

function HealDetails({ heal: { oldSelector, newSelector, rung, confidence, reasons, point } }: { heal: Heal }) {
  return (
    <dl class="card healed facts">
      <Fact label="Was">
        <code>{oldSelector}</code>
      </Fact>
      <Fact label="Now">
        <code>{newSelector}</code>
      </Fact>
      <Fact label="Found">
        by {MEANS[rung]} at {Math.round(point.x)}, {Math.round(point.y)}, {Math.round(confidence * 100)}% sure
      </Fact>
      <Fact label="Why">{reasons.join("; ")}</Fact>
    </dl>
  );
}

/** It is fetched when it scrolls into view, since a long run has hundreds. */
export function Picture({
  run,
  shot: { file, width, height, outline },
  title,
  isWhole = false,
}: {
  run: string;
  shot: Shot;
  title: string;
  isWhole?: boolean;
}) {
  const frame = useRef<HTMLButtonElement>(null);
  const [source, setSource] = useState<string | null>();
  const [isLarge, setLarge] = useState(isWhole);
  useEffect(() => {
    const observer = new IntersectionObserver(async (entries) => {
      if (!entries.some(({ isIntersecting }) => isIntersecting)) return;
      observer.disconnect();
      const answer = await ask("shot", { run, file });
      setSource("result" in answer ? answer.result : null);
    });
    if (frame.current) observer.observe(frame.current);
    return () => observer.disconnect();
  }, []);
  if (source === null) return <p class="hint">The screenshot is no longer in the run's folder.</p>;
  return (
    <button
      type="button"
      class="picture"
      ref={frame}
      aria-label={`Screenshot of: ${title}`}
      aria-expanded={isLarge}
      onClick={() => setLarge(!isLarge)}
    >
      <svg viewBox={isLarge ? `0 0 ${width} ${height}` : strip({ file, width, height, outline })} aria-hidden="true">
        {source && <image href={source} width={width} height={height} />}
        {outline && <rect {...outline} />}
      </svg>
    </button>
  );
}

/** The part around the target, at a size that can be read in a narrow panel. */
function strip({ width, height, outline }: Shot): string {
  const wide = outline ? Math.min(width, Math.max(440, outline.width + 40)) : width;
  const high = Math.min(height, wide / 5);
  const start = (from: number, length: number, shown: number, all: number) =>
    Math.max(0, Math.min(all - shown, from + length / 2 - shown / 2));
  const x = outline ? start(outline.x, outline.width, wide, width) : 0;
  const y = outline ? start(outline.y, outline.height, high, height) : 0;
  return `${x} ${y} ${wide} ${high}`;
}
