// Past runs, of one flow or of all.
import { useState } from "preact/hooks";
import type { RunSummary } from "../protocol";
import { Alert } from "./failure";
import { useInheritedFocus } from "./focus";
import { Icon } from "./icon";
import { Awaited, useAnswer } from "./query";
import { Mark, Outcome, ResultDetails } from "./result";
import { Row } from "./row";
import { ago, duration, Path } from "./text";

export function History({ file }: { file: string | null }) {
  const answer = useAnswer("history", { file });
  const [opened, setOpened] = useState<RunSummary>();
  if (opened) return <PastRun summary={opened} onClose={() => setOpened(undefined)} />;
  const row = (run: RunSummary) => (
    <Row key={run.id} name={run.flow} status={run.status} onOpen={() => setOpened(run)}>
      {run.status} {ago(run.startedMs)} · {duration(run.durationMs)}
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
  const answer = useAnswer("run", { run: id });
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
      <Awaited answer={answer}>
        {({ failure, steps, report }) => (
          <>
            {failure && <Alert failure={failure} />}
            <ol class="steps" aria-label="Steps">
              {steps.map((step) => (
                <li key={step.id} class={step.status}>
                  <div class="line">
                    <Mark number={step.number} status={step.status} />
                    <span class="title">{step.title}</span>
                    <Outcome status={step.status} />
                  </div>
                  <ResultDetails run={id} result={step} />
                </li>
              ))}
            </ol>
            {report && <Path label="Report" path={report} />}
          </>
        )}
      </Awaited>
    </>
  );
}
