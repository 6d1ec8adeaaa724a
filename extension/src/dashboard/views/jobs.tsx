// The job queue, with the result of each job and of each time that a schedule was due.

import type { ComponentChildren } from "preact";
import type { Job } from "../../generated";
import { Awaited } from "../../shared/awaited";
import { Prose } from "../../shared/text";
import { link, type Query, withQuery } from "../address";
import { Filters, isFiltered, useNames } from "../filters";
import { Badge, Empty, Heading, Pager } from "../parts";
import { OFTEN, useServer } from "../polling";
import { NoWorkerHint, usePools } from "../pools";
import { API } from "../server";
import { JOB_STATUSES, type Page } from "../shapes";
import { Table } from "../table";
import { Time } from "../time";

export function JobsView({ query }: { query: Query }) {
  const { status, schedule, cursor } = query;
  const [page] = useServer<Page<Job>>(withQuery(`${API}/jobs`, { status, schedule, cursor }), OFTEN);
  const { isStuck } = usePools();
  const pool = (job: Job) => (
    <>
      {job.pool}
      {isStuck(job) && <NoWorkerHint />}
    </>
  );
  return (
    <>
      <Heading title="Jobs" />
      <Filters
        view="jobs"
        query={query}
        filters={[
          { name: "status", label: "Status", choices: JOB_STATUSES },
          { name: "schedule", label: "Schedule", choices: useNames("schedules") },
        ]}
      />
      <Awaited answer={page}>
        {({ items, next }) => (
          <>
            {items.length > 0 ? (
              <Table label="Jobs" rows={items} keyOf={({ id }) => id} columns={columnsWith(pool)} />
            ) : isFiltered(query) || cursor ? (
              <Empty title="No jobs match">Change the filters, or clear them.</Empty>
            ) : (
              <Empty title="No jobs yet">Press Run under Flows, or run `surefoot queue add FLOW`.</Empty>
            )}
            <Pager view="jobs" query={query} next={next} />
          </>
        )}
      </Awaited>
    </>
  );
}

export function JobBadge({ job: { status, question } }: { job: Job }) {
  return <Badge status={question ? "waiting" : status} />;
}

/**
 * Returns when the job was due. A missed scheduled job is only created once a server is running again, so its creation
 * time would be misleading.
 */
export function timeOf({ firedMs, createdMs }: Job): number {
  return firedMs ?? createdMs;
}

const columnsWith = (pool: (job: Job) => ComponentChildren) => ({
  Job: ({ id, name, failure, question }: Job) => (
    <>
      <a href={link(`jobs/${id}`)}>{name}</a>
      <small class="reason">
        <Prose text={question?.text ?? failure?.message ?? ""} />
      </small>
    </>
  ),
  Status: (job: Job) => (
    <>
      <JobBadge job={job} />
      {job.attempt > 1 && <small>attempt {job.attempt}</small>}
    </>
  ),
  Due: (job: Job) => <Time ms={timeOf(job)} />,
  Pool: pool,
  Worker: ({ worker }: Job) => worker,
  "Started by": ({ schedule, token }: Job) => schedule ?? token,
});
