// Past runs, of one flow or of all.
import { useState } from "preact/hooks";
import type { RunSummary } from "../generated";
import { Awaited } from "../shared/awaited";
import { Alert } from "../shared/failure";
import { useInheritedFocus } from "../shared/focus";
import { Icon } from "../shared/icon";
import { FinishedStep } from "../shared/result";
import { duration, Path } from "../shared/text";
import { useAnswer } from "./query";
import { Row, resultOf, toneOf } from "./row";

export function History({ file }: { file: string | null }) {
  const answer = useAnswer("history", { file });
  const [opened, setOpened] = useState<RunSummary>();
  if (opened) return <PastRun summary={opened} onClose={() => setOpened(undefined)} />;
  const row = (run: RunSummary) => (
    <Row key={run.id} name={run.flow} status={toneOf(run)} onOpen={() => setOpened(run)}>
      {resultOf(run)} · {duration(run.durationMs)}
    </Row>
  );
  return (
    <Awaited answer={answer}>
      {(runs) =>
        runs.length > 0 ? (
          <ul class="rows" aria-label="Runs">
            {runs.map(row)}
          </ul>
        ) : (
          <div class="empty">
            <h2>No runs yet</h2>
            <p>Each replay, here or with the command line, is listed here.</p>
          </div>
        )
      }
    </Awaited>
  );
}

function PastRun({ summary: { id, flow, startedMs }, onClose }: { summary: RunSummary; onClose(): void }) {
  const back = useInheritedFocus<HTMLButtonElement>();
  return (
    <>
      <div class="subhead">
        <button type="button" class="quiet square" ref={back} aria-label="All runs" title="All runs" onClick={onClose}>
          <Icon name="back" />
        </button>
        <h2>
          {flow} <small>{new Date(startedMs).toLocaleString()}</small>
        </h2>
      </div>
      <RunSteps id={id} />
    </>
  );
}

export function RunSteps({ id }: { id: string }) {
  const answer = useAnswer("run", { run: id });
  return (
    <Awaited answer={answer}>
      {({ failure, steps, report }) => (
        <>
          {failure && <Alert failure={failure} />}
          <ol class="steps" aria-label="Steps">
            {steps.map((step) => (
              <FinishedStep key={step.number} run={id} result={step} />
            ))}
          </ol>
          {report && <Path label="Report" path={report} />}
        </>
      )}
    </Awaited>
  );
}
