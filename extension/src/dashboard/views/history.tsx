// Past runs, newest first.

import type { RunSummary } from "../../generated";
import { Awaited } from "../../shared/awaited";
import { duration, fileName, Prose } from "../../shared/text";
import { link, type Query, withQuery } from "../address";
import { Filters, isFiltered, useNames } from "../filters";
import { Badge, Empty, Heading, Pager } from "../parts";
import { OFTEN, useServer } from "../polling";
import { API } from "../server";
import type { Page } from "../shapes";
import { Table } from "../table";
import { startOf, Time } from "../time";

export function HistoryView({ query }: { query: Query }) {
  const { status, flow, file, worker, schedule, from, to, cursor } = query;
  const filter = { status, flow, file, worker, schedule, since: startOf(from), until: startOf(to, 1), cursor };
  const [page] = useServer<Page<RunSummary>>(withQuery(`${API}/runs`, filter), 3 * OFTEN);
  return (
    <>
      <Heading title={file ? `History of ${fileName(file)}` : "History"} />
      <Filters
        view="runs"
        query={query}
        filters={[
          { name: "flow", label: "Flow", type: "search" },
          { name: "status", label: "Status", choices: ["passed", "healed", "failed"] },
          { name: "worker", label: "Worker", choices: useNames("workers") },
          { name: "schedule", label: "Schedule", choices: useNames("schedules") },
          { name: "from", label: "From", type: "date" },
          { name: "to", label: "To", type: "date" },
        ]}
      />
      <Awaited answer={page}>
        {({ items, next }) => (
          <>
            {items.length > 0 ? (
              <Runs runs={items} />
            ) : isFiltered(query) || cursor ? (
              <Empty title="No runs match">Change the filters, or clear them.</Empty>
            ) : (
              <Empty title="No runs yet">
                Each run of `surefoot run FLOW` or `surefoot queue add FLOW` is listed here.
              </Empty>
            )}
            <Pager view="runs" query={query} next={next} />
          </>
        )}
      </Awaited>
    </>
  );
}

function Runs({ runs }: { runs: RunSummary[] }) {
  return (
    <Table
      label="Runs"
      rows={runs}
      keyOf={({ id }) => id}
      columns={{
        Flow: ({ id, flow, reason }) => (
          <>
            <a href={link(`runs/${id}`)}>{flow}</a>
            {reason && (
              <small class="reason">
                <Prose text={reason} />
              </small>
            )}
          </>
        ),
        Status: ({ status, isVoid }) => (
          <>
            <Badge status={status} />
            {isVoid && <small>retried or cancelled</small>}
          </>
        ),
        Started: ({ startedMs }) => <Time ms={startedMs} />,
        Took: ({ durationMs }) => duration(durationMs),
        Worker: ({ worker }) => worker,
        Schedule: ({ schedule }) => schedule,
      }}
    />
  );
}
