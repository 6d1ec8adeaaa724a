// Past runs, newest first.

import type { RunSummary } from "../../generated";
import { Awaited } from "../../shared/awaited";
import { duration, Prose } from "../../shared/text";
import { link, type Query, withQuery } from "../address";
import { Filters, isFiltered, useNames } from "../filters";
import { usePathOf } from "../folder";
import { Empty, Heading, Pager, RunBadge } from "../parts";
import { OFTEN, useServer } from "../polling";
import { API } from "../server";
import type { Page } from "../shapes";
import { Table } from "../table";
import { startOf, Time } from "../time";

const VOID = "retried or cancelled";

export function HistoryView({ query }: { query: Query }) {
  const { status, flow, file, worker, schedule, from, to, cursor } = query;
  const pathOf = usePathOf();
  // An attempt that was retried or cancelled is stored as failed. It is listed apart, as the overview does not count it.
  const outcome = status === VOID ? { isVoid: "true" } : { status, isVoid: status && "false" };
  const filter = { ...outcome, flow, file, worker, schedule, since: startOf(from), until: startOf(to, 1), cursor };
  const [page] = useServer<Page<RunSummary>>(withQuery(`${API}/runs`, filter), 3 * OFTEN);
  return (
    <>
      <Heading title={file ? `History of ${pathOf(file)}` : "History"} />
      <Filters
        view="runs"
        query={query}
        filters={[
          { name: "flow", label: "Flow", type: "search" },
          { name: "status", label: "Status", choices: ["passed", "healed", "failed", VOID] },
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
  const pathOf = usePathOf();
  return (
    <Table
      label="Runs"
      rows={runs}
      keyOf={({ id }) => id}
      columns={{
        Flow: ({ id, flow, file, reason }) => (
          <>
            <a href={link(`runs/${id}`)}>{flow}</a>
            {file && <small>{pathOf(file)}</small>}
            {reason && (
              <small class="reason">
                <Prose text={reason} />
              </small>
            )}
          </>
        ),
        Status: (run) => <RunBadge run={run} />,
        Started: ({ startedMs }) => <Time ms={startedMs} />,
        Took: ({ durationMs }) => duration(durationMs),
        Worker: ({ worker }) => worker,
        Schedule: ({ schedule }) => schedule,
      }}
    />
  );
}
