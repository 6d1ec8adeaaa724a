// The workers and servers that share the database.

import type { Job, Worker } from "../../generated";
import { Awaited } from "../../shared/awaited";
import { ago, count } from "../../shared/text";
import { link } from "../address";
import { Badge, Heading, RunsOf, type WorkerState } from "../parts";
import { itemsOf, OFTEN, useServer } from "../polling";
import { API } from "../server";
import type { List, Page } from "../shapes";
import { Table } from "../table";

export function WorkersView() {
  const [answer] = useServer<List<Worker>>(`${API}/workers`, OFTEN);
  const [running] = useServer<Page<Job>>(`${API}/jobs?status=running&limit=200`, OFTEN);
  const jobLink = (id: string) => (
    <li key={id}>
      <a href={link(`jobs/${id}`)}>{itemsOf(running).find((job) => job.id === id)?.name ?? id}</a>
    </li>
  );
  return (
    <>
      <Heading title="Workers" />
      <Awaited answer={answer}>
        {({ items }) => (
          <Table
            label="Workers"
            rows={items}
            keyOf={({ id }) => id}
            columns={{
              Worker: ({ name, host, version, schedules }) => (
                <>
                  <RunsOf filter="worker" name={name} />
                  <small>
                    {schedules ? "Server" : "Worker"} {version} on {host}
                  </small>
                </>
              ),
              State: ({ state, seenMs }) => (
                <>
                  <Badge status={state as WorkerState} />
                  {state !== "alive" && <small>last heard {ago(seenMs)}</small>}
                </>
              ),
              Pools: ({ pools }) => <span class="wraps">{pools.join(", ")}</span>,
              Takes: capacityOf,
              Running: ({ jobs }) => (jobs.length > 0 ? <ul class="wraps">{jobs.map(jobLink)}</ul> : "nothing"),
            }}
          />
        )}
      </Awaited>
      <p class="hint">
        To add a machine, give it the same database and run <code>surefoot worker</code> there.
      </p>
    </>
  );
}

function capacityOf({ concurrency, hasDesktop }: Worker): string {
  const kinds = [concurrency > 0 && count(concurrency, "browser job"), hasDesktop && "1 desktop job"];
  return kinds.filter(Boolean).join(", ") || "no jobs";
}
