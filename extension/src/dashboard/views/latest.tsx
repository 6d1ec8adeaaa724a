// The overview's two short lists: what is under way, and what went wrong last.

import type { Job, JobStatus, RunSummary } from "../../generated";
import { Awaited } from "../../shared/awaited";
import { Prose } from "../../shared/text";
import { link, withQuery } from "../address";
import { Badge, Section } from "../parts";
import { itemsOf, OFTEN, useServer } from "../polling";
import { NoWorkerHint, usePools } from "../pools";
import { API } from "../server";
import type { Page } from "../shapes";
import { Time } from "../time";
import { JobBadge, timeOf } from "./jobs";

const MOST_SHOWN = 6;
const LARGEST_PAGE = 200;

function useJobs(status: JobStatus, limit: number, everyMs: number) {
  return useServer<Page<Job>>(withQuery(`${API}/jobs`, { status, limit }), everyMs)[0];
}

export function UnderWay() {
  const [running, queued] = [useJobs("running", LARGEST_PAGE, OFTEN), useJobs("queued", LARGEST_PAGE, OFTEN)];
  const { isStuck } = usePools();
  // Jobs with an open question come first, because they wait for a person. A job that has just started can be in both
  // lists, so duplicates are removed.
  const all = [...itemsOf(running), ...itemsOf(queued).toReversed()];
  const jobs = all
    .filter((job, index) => all.findIndex(({ id }) => id === job.id) === index)
    .toSorted((one, other) => Number(other.question !== null) - Number(one.question !== null));
  const tally = (status: JobStatus, { length }: Job[]) => (
    <a href={link("jobs", { status })}>
      {length < LARGEST_PAGE ? length : `${length}+`} {status}
    </a>
  );
  const tallies = (
    <>
      {tally("running", itemsOf(running))} {tally("queued", itemsOf(queued))}
    </>
  );
  return (
    <Section title="Now" more={jobs.length > 0 && tallies}>
      <Awaited answer={running && queued}>
        {() =>
          jobs.length > 0 ? (
            <ul class="entries">
              {jobs.slice(0, MOST_SHOWN).map((job) => (
                <li key={job.id}>
                  <span class="name">
                    <a href={link(`jobs/${job.id}`)}>{job.name}</a>
                    <small>{job.status === "running" ? `on ${job.worker}` : `for the pool ${job.pool}`}</small>
                    {isStuck(job) && <NoWorkerHint />}
                  </span>
                  <JobBadge job={job} />
                </li>
              ))}
            </ul>
          ) : (
            <p class="hint">Nothing is running or queued.</p>
          )
        }
      </Awaited>
    </Section>
  );
}

export function LatestFailures() {
  const pause = 3 * OFTEN;
  const [runs] = useServer<Page<RunSummary>>(`${API}/runs?status=failed&isVoid=false`, pause);
  // Jobs are fetched too, because a scheduled job that was missed, or whose flows could not be read, has no run.
  const jobs = [useJobs("failed", MOST_SHOWN, pause), useJobs("missed", 2, pause), useJobs("skipped", 2, pause)];
  const failures = [
    ...itemsOf(runs).map((run) => ({ ...run, path: `runs/${run.id}`, name: run.flow, ms: run.startedMs })),
    ...jobs
      .flatMap(itemsOf)
      .filter(({ startedMs }) => startedMs === null)
      .map((job) => ({ ...job, path: `jobs/${job.id}`, ms: timeOf(job), reason: job.failure?.message })),
  ].toSorted((one, other) => other.ms - one.ms);
  return (
    <Section
      title="Latest failures"
      more={failures.length > 0 && <a href={link("runs", { status: "failed" })}>All failed runs</a>}
    >
      <Awaited answer={runs}>
        {() =>
          failures.length > 0 ? (
            <ul class="entries">
              {failures.slice(0, MOST_SHOWN).map(({ path, name, ms, status, worker, reason }) => (
                <li key={path}>
                  <span class="name">
                    <a href={link(path)}>{name}</a>
                    <small>
                      <Time ms={ms} /> {worker && `on ${worker}`}
                    </small>
                    <small class="reason">
                      <Prose text={reason ?? ""} />
                    </small>
                  </span>
                  <Badge status={status} />
                </li>
              ))}
            </ul>
          ) : (
            <p class="hint">Nothing has failed.</p>
          )
        }
      </Awaited>
    </Section>
  );
}
