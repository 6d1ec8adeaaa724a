import { useEffect, useRef } from "preact/hooks";
import type { Run } from "../messages";
import type { Flow, Heal, StepResult } from "../protocol";
import { Alert, FailureDetails } from "./failure";
import { Icon } from "./icon";
import { duration, Fact } from "./text";

export function Steps({ flow, run, isRecording }: { flow: Flow; run: Run | null; isRecording: boolean }) {
  if (flow.steps.length === 0) {
    return (
      <div class="empty">
        <h2>{isRecording ? "Waiting for the first step" : "No steps"}</h2>
        <p>{isRecording ? "Go to your application in this tab." : "Go back to the flows to record again."}</p>
      </div>
    );
  }
  const results = new Map(run?.steps.map((result) => [result.number, result]));
  const failed = run?.steps.find(({ status }) => status === "failed");
  const followed = isRecording ? flow.steps.length : (failed?.number ?? run?.current);
  const runFailure = run?.end !== "stopped" && run?.end?.failure;
  return (
    <>
      {runFailure && <Alert failure={runFailure} />}
      <ol class="steps" aria-label="Steps">
        {flow.steps.map(({ id, title }, index) => (
          <Step
            key={id}
            number={index + 1}
            title={title}
            result={results.get(index + 1)}
            isRunning={run?.current === index + 1}
            isFollowed={followed === index + 1}
          />
        ))}
      </ol>
    </>
  );
}

interface StepProps {
  number: number;
  title: string;
  result: StepResult | undefined;
  isRunning: boolean;
  /** Whether the list scrolls to keep it in view. */
  isFollowed: boolean;
}

function Step({ number, title, result, isRunning, isFollowed }: StepProps) {
  const item = useRef<HTMLLIElement>(null);
  const status = result?.status ?? (isRunning ? "running" : undefined);
  useEffect(() => {
    if (isFollowed) item.current?.scrollIntoView({ block: "nearest" });
  }, [isFollowed, status]);
  return (
    <li ref={item} class={status} aria-current={status === "running" ? "step" : undefined}>
      <span class="mark">{result ? <Icon name={result.status} /> : isRunning ? <span class="spinner" /> : number}</span>
      <span class="title">{title}</span>
      {result && (
        <span class="outcome" title={duration(result.durationMs)}>
          {result.status}
        </span>
      )}
      {result?.heal && <HealDetails heal={result.heal} />}
      {result?.failure && (
        <div class="card failed">
          <FailureDetails failure={result.failure} />
        </div>
      )}
      {result?.warnings.map((warning) => (
        <p key={warning} class="hint">
          Warning: {warning}
        </p>
      ))}
    </li>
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
        by {rung} at {Math.round(point.x)}, {Math.round(point.y)} ({Math.round(confidence * 100)}% sure)
      </Fact>
      <Fact label="Why">{reasons.join("; ")}</Fact>
    </dl>
  );
}
