// What the agent planned, what it did, and how its task ended.
import type { ComponentChildren } from "preact";
import type { AgentAction, TaskEnd, Usage } from "../generated";
import { FailureDetails } from "./failure";
import { Picture } from "./picture";
import { Mark } from "./result";
import { count, dollars, duration, Prose } from "./text";

const ENDINGS: Record<TaskEnd["status"], [word: string, tone: string]> = {
  completed: ["Completed", "passed"],
  failed: ["Failed", "failed"],
  aborted: ["Stopped", ""],
  max_steps_reached: ["Out of steps", "failed"],
};

export function Plan({ parts }: { parts: string[] }) {
  return (
    <ol class="card" aria-label="Plan">
      {parts.map((part, index) => (
        <li key={index}>
          {index + 1}. {part}
        </li>
      ))}
    </ol>
  );
}

export function StepCard({
  run,
  card: { number, title, reason, error, shot, usage },
}: {
  run: string | null;
  card: AgentAction;
}) {
  return (
    <li class={error ? "failed" : "passed"}>
      <div class="line">
        <Mark number={number} status={error ? "failed" : undefined} />
        <span class="title">{title}</span>
        {usage && <span class="hint">{costOf(usage)}</span>}
      </div>
      {reason && <p class="hint">{reason}</p>}
      {error && (
        <p class="card failed">
          <Prose text={error} />
        </p>
      )}
      {run && shot && <Picture run={run} shot={shot} title={title} />}
    </li>
  );
}

export function Ending({ end, steps, children }: { end: TaskEnd; steps: number; children?: ComponentChildren }) {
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
          Warning: <Prose text={warning} />
        </p>
      ))}
      {children}
    </div>
  );
}

function costOf({ cost, calls, inputTokens, outputTokens }: Usage): string {
  return cost === null && calls > 0 ? count(inputTokens + outputTokens, "token") : dollars(cost ?? 0);
}
