// The agent's task as it goes, and how it ended.
import { useEffect, useRef } from "preact/hooks";
import type { Task } from "../messages";
import type { Card, TaskEnd, Usage } from "../protocol";
import { FailureDetails } from "./failure";
import { Loading } from "./query";
import { Mark, Picture } from "./result";
import { count, duration } from "./text";
import { send } from "./worker";

const ENDINGS: Record<TaskEnd["status"], [word: string, tone: string]> = {
  completed: ["Completed", "passed"],
  failed: ["Failed", "failed"],
  aborted: ["Stopped", ""],
  max_steps_reached: ["Out of steps", "failed"],
};

export function TaskView({ task: { run, parts, cards, end } }: { task: Task }) {
  const last = useRef<HTMLDivElement>(null);
  useEffect(() => last.current?.scrollIntoView({ block: "nearest" }), [cards.length, end?.status]);
  const spent = cards.reduce((sum, { usage }) => sum + (usage?.cost ?? 0), 0);
  return (
    <>
      {parts.length > 0 && (
        <ol class="card" aria-label="Plan">
          {parts.map((part, index) => (
            <li key={index}>
              {index + 1}. {part}
            </li>
          ))}
        </ol>
      )}
      <ol class="steps cards" aria-label="The agent's steps">
        {cards.map((card) => (
          <StepCard key={card.number} run={run} card={card} />
        ))}
      </ol>
      <div ref={last} class="ending">
        {end ? (
          <Ending end={end} steps={cards.length} />
        ) : (
          <Loading>{spent > 0 ? `Working · ${dollars(spent)} so far` : "Working"}</Loading>
        )}
      </div>
    </>
  );
}

function StepCard({ run, card: { number, title, reason, error, shot, usage } }: { run: string | null; card: Card }) {
  return (
    <li class={error ? "failed" : "passed"}>
      <div class="line">
        <Mark number={number} status={error ? "failed" : undefined} />
        <span class="title">{title}</span>
        {usage && <span class="hint">{costOf(usage)}</span>}
      </div>
      {reason && <p class="hint">{reason}</p>}
      {error && <p class="card failed">{error}</p>}
      {run && shot && <Picture run={run} shot={shot} title={title} />}
    </li>
  );
}

function Ending({ end, steps }: { end: TaskEnd; steps: number }) {
  const [word, tone] = ENDINGS[end.status];
  return (
    <div class={`card ${tone}`}>
      <p role="status">
        <strong>{word}</strong> · {count(steps, "step")} · {duration(end.durationMs)} · {costOf(end.usage)}
      </p>
      {end.failure ? end.status !== "aborted" && <FailureDetails failure={end.failure} /> : <p>{end.summary}</p>}
      {end.assertion && <p class="hint">The flow ends with: {end.assertion}</p>}
      {end.warnings.map((warning) => (
        <p key={warning} class="hint">
          Warning: {warning}
        </p>
      ))}
      {end.flow && (
        <div class="actions">
          <button type="button" class="primary" onClick={() => send({ type: "keepTask" })}>
            Save as flow
          </button>
        </div>
      )}
    </div>
  );
}

function costOf({ cost, calls, inputTokens, outputTokens }: Usage): string {
  return cost === null && calls > 0 ? count(inputTokens + outputTokens, "token") : dollars(cost ?? 0);
}

function dollars(amount: number): string {
  return `$${amount.toFixed(amount >= 1 || amount === 0 ? 2 : 4)}`;
}
