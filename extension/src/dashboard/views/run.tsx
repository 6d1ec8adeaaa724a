// One past run, step by step.
import { useRef, useState } from "preact/hooks";
import type { RunPage } from "../../generated";
import { Awaited } from "../../shared/awaited";
import { Confirm } from "../../shared/confirm";
import { Alert } from "../../shared/failure";
import { FinishedStep } from "../../shared/result";
import { duration, Fact } from "../../shared/text";
import { useAction } from "../action";
import { link } from "../address";
import { usePathOf } from "../folder";
import { Heading, RunBadge, RunsOf } from "../parts";
import { ONCE, useServer } from "../polling";
import { API, ask, downloadZip } from "../server";
import { useMe } from "../session";
import { Time } from "../time";
import { healIds } from "./heals";

export function RunView({ id }: { id: string }) {
  const [answer] = useServer<RunPage>(`dashboard/runs/${id}`, ONCE);
  return <Awaited answer={answer}>{(details) => <PastRun {...details} />}</Awaited>;
}

function PastRun({ summary, run: { id, steps, failure, usage } }: RunPage) {
  const pathOf = usePathOf();
  const { isAdmin } = useMe();
  const { act, errorAlert } = useAction();
  const [isDeleting, setDeleting] = useState(false);
  const list = useRef<HTMLOListElement>(null);
  const { flow, file, startedMs, durationMs, worker, schedule, job, isVoid, isCancelled } = summary;
  const failed = steps.findIndex((step) => step.status === "failed");
  const download = () => act(() => downloadZip(`${API}/runs/${id}/trace`, `${id}.zip`));
  // Replace the history entry, so that Back does not lead to the deleted run.
  const remove = () =>
    act(
      () => ask("DELETE", `${API}/runs/${id}`),
      () => location.replace(link("runs")),
    );
  return (
    <>
      <Heading title={flow}>
        <RunBadge run={summary} />
      </Heading>
      <div class="detail">
        <aside>
          <dl class="facts">
            <Fact label="Started">
              <Time ms={startedMs} />
            </Fact>
            <Fact label="Took">{duration(durationMs)}</Fact>
            <Fact label="File">
              {file && (
                <a href={link("runs", { file })} title={file}>
                  {pathOf(file)}
                </a>
              )}
            </Fact>
            <Fact label="Worker">{worker && <RunsOf filter="worker" name={worker} />}</Fact>
            <Fact label="Schedule">{schedule && <RunsOf filter="schedule" name={schedule} />}</Fact>
            <Fact label="Job">{job && <a href={link(`jobs/${job}`)}>Timeline</a>}</Fact>
            <Fact label="Heals">
              {steps.some((step) => healIds(step).length > 0) ? <a href={link("heals", { run: id })}>Review</a> : null}
            </Fact>
            <Fact label="Models">{usage}</Fact>
          </dl>
          {isVoid && (
            <p class="hint">
              Its job was {isCancelled ? "cancelled" : "tried again"}, so the overview does not count it.
            </p>
          )}
          <div class="actions">
            {failed >= 0 && (
              <button type="button" onClick={() => list.current?.children[failed]?.scrollIntoView()}>
                Go to the failed step
              </button>
            )}
            <button type="button" onClick={download}>
              Download trace
            </button>
            {isAdmin && (
              <button type="button" onClick={() => setDeleting(true)}>
                Delete…
              </button>
            )}
          </div>
          {isDeleting && (
            <Confirm action="Delete" onConfirm={remove} onCancel={() => setDeleting(false)}>
              Delete this run and its screenshots? This cannot be undone. Its heals keep their pictures, and what it
              cost stays under Spend.
            </Confirm>
          )}
        </aside>
        <div>
          {failure && !isCancelled && <Alert failure={failure} />}
          <ol class="steps" aria-label="Steps" ref={list}>
            {steps.map((step) => (
              <FinishedStep key={step.number} run={id} result={step} isWide />
            ))}
          </ol>
        </div>
      </div>
      {errorAlert}
    </>
  );
}
