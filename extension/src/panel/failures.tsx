// The page that a notification opens. It lists the unattended jobs that failed or did not run since a given time.
import { useState } from "preact/hooks";
import type { UnsuccessfulJob } from "../generated";
import { Awaited } from "../shared/awaited";
import { Prose } from "../shared/text";
import { RunSteps } from "./history";
import { useAnswer } from "./query";
import { useWorkerState } from "./worker";

export function FailuresPage({ since }: { since: number }) {
  // Connect as a panel does, because the service worker closes the host when no panel is connected.
  useWorkerState();
  return (
    <main class="failures">
      <h1>Unattended jobs that failed or did not run</h1>
      <Awaited answer={useAnswer("failures", { since })}>
        {({ jobs }) =>
          jobs.length > 0 ? (
            jobs.map((job) => <FailedJob key={job.id} job={job} isAlone={jobs.length === 1} />)
          ) : (
            <p>They are no longer in the history.</p>
          )
        }
      </Awaited>
    </main>
  );
}

function FailedJob({
  job: { name, status, worker, reason, run },
  isAlone,
}: {
  job: UnsuccessfulJob;
  isAlone: boolean;
}) {
  const [isOpen, setOpen] = useState(isAlone);
  return (
    <section class="card">
      <h2>
        {name} <small>{worker ? `${status} on ${worker}` : status}</small>
      </h2>
      <p>
        <Prose text={reason ?? ""} />
      </p>
      {run && (
        <div class="actions">
          <button type="button" class="small" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
            {isOpen ? "Hide the steps" : "Show the steps"}
          </button>
        </div>
      )}
      {run && isOpen && <RunSteps id={run} />}
    </section>
  );
}
