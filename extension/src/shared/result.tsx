// Shows the result of one step in a run.
import type { Rung, Status, StepEnd, StepHeal } from "../generated";
import { FailureDetails } from "./failure";
import { Icon } from "./icon";
import { Picture } from "./picture";
import { count, duration, Fact, Prose } from "./text";

/** The display name of each healing method (rung), as in "Found by the text model". */
export const RUNG_NAMES: Record<Rung, string> = {
  selectors: "selectors",
  remembered: "a remembered heal",
  fingerprint: "fingerprint",
  trial: "a trial",
  embeddings: "embeddings",
  pixels: "pixels",
  text: "the text model",
  vision: "vision",
  baseline: "a visual check",
  outcome: "its outcome",
};

export function Mark({ number, status }: { number: number; status: Status | "running" | undefined }) {
  const sign = status === "running" ? <span class="spinner" /> : status && <Icon name={status} />;
  return <span class="mark">{sign ?? number}</span>;
}

export function Outcome({ status }: { status: Status | "running" | undefined }) {
  return status && status !== "running" ? <span class="outcome">{status}</span> : null;
}

interface Props {
  run: string | null;
  result: StepEnd;
  /** Whether there is room to show the step's duration. */
  isWide?: boolean;
}

/** An item of an `<ol class="steps">`. */
export function FinishedStep({ run, result, isWide }: Props) {
  return (
    <li class={result.status}>
      <div class="line">
        <Mark number={result.number} status={result.status} />
        <span class="title">{result.title}</span>
        {isWide && result.status !== "skipped" && <span class="hint">{duration(result.durationMs)}</span>}
        <Outcome status={result.status} />
      </div>
      <ResultDetails run={run} result={result} />
    </li>
  );
}

export function ResultDetails({ run, result }: Props) {
  const { heal, failure, warnings, usage, before, after, title, fromPixels, comparison } = result;
  // For a failure, show the page after the step. Otherwise prefer the earlier screenshot, which shows the target.
  const shot = failure ? after : (before ?? after);
  return (
    <>
      {heal && heal.rung !== "outcome" && <HealDetails heal={heal} />}
      {heal?.outcome && <OutcomeDetails {...heal.outcome} />}
      {failure && (
        <div class="card failed">
          <FailureDetails failure={failure} />
        </div>
      )}
      {fromPixels && !failure && <p class="hint">Verified from pixels only.</p>}
      {usage && <p class="hint">{usage}</p>}
      {warnings.map((warning) => (
        <p key={warning} class="hint">
          Warning: <Prose text={warning} />
        </p>
      ))}
      <ErrorList lines={result.consoleErrors} noun="console error" isOpen={Boolean(failure)} />
      <ErrorList lines={result.failedRequests} noun="failed request" isOpen={Boolean(failure)} />
      {run && comparison && <Comparison run={run} comparison={comparison} />}
      {run && shot && !comparison && (
        <Picture key={run + shot.file} run={run} shot={shot} title={title} isWhole={Boolean(failure)} />
      )}
    </>
  );
}

function ErrorList({ lines, noun, isOpen }: { lines: string[]; noun: string; isOpen: boolean }) {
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

function Comparison({ run, comparison }: { run: string; comparison: NonNullable<StepEnd["comparison"]> }) {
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

export function Proof({ proof }: Pick<StepHeal, "proof">) {
  return <Fact label="Proof">{proof ?? "none: nothing that the step did shows that it is the same control"}</Fact>;
}

function HealDetails({
  heal: { oldSelector, newSelector, rung, confidence, reasons, proof, confirmed, point },
}: {
  heal: StepHeal;
}) {
  return (
    <dl class="card healed facts">
      <Fact label="Was">
        <code>{oldSelector}</code>
      </Fact>
      <Fact label="Now">
        <code>{newSelector}</code>
      </Fact>
      <Fact label="Found">
        by {RUNG_NAMES[rung]} at {Math.round(point.x)}, {Math.round(point.y)}, {Math.round(confidence * 100)}% sure
      </Fact>
      <Fact label="Why">{reasons.join("; ")}</Fact>
      {rung !== "baseline" && <Proof proof={proof} />}
      {!confirmed && <Fact label="Not kept">The heal is unconfirmed: the step did not have its recorded outcome.</Fact>}
    </dl>
  );
}

function OutcomeDetails({ expected, actual }: NonNullable<StepHeal["outcome"]>) {
  return (
    <div class="card healed">
      <p class="lead">It succeeded in another way than at recording.</p>
      <dl class="facts">
        <Fact label="Expected">{expected}</Fact>
        <Fact label="Actual">{actual}</Fact>
      </dl>
    </div>
  );
}
