// The server's flows folder.
import { useState } from "preact/hooks";
import type { Flow, Flows, Queued, Worker } from "../../generated";
import { Awaited } from "../../shared/awaited";
import { Icon } from "../../shared/icon";
import { Prose } from "../../shared/text";
import { useAction } from "../action";
import { go, link, type Query } from "../address";
import { Filters } from "../filters";
import { Badge, Empty, Heading } from "../parts";
import { itemsOf, ONCE, SELDOM, useServer } from "../polling";
import { API, ask } from "../server";
import { DEFAULT_POOL, type List } from "../shapes";
import { Table } from "../table";
import { Time } from "../time";

export function FlowsView({ query }: { query: Query }) {
  const [flows] = useServer<Flows>(`${API}/flows`, SELDOM);
  const [workers] = useServer<List<Worker>>(`${API}/workers`, ONCE);
  const [pool, setPool] = useState(DEFAULT_POOL);
  const { act, errorAlert } = useAction();
  const pools = [...new Set([DEFAULT_POOL, ...itemsOf(workers).flatMap((worker) => worker.pools)])];
  const run = ({ path }: Flow) =>
    act(
      () => ask<Queued>("POST", `${API}/jobs`, { flows: { paths: [path], pool } }),
      ({ jobs }) => go(jobs.length === 1 ? `jobs/${jobs[0]?.id}` : "jobs"),
    );
  const sought = query.search?.toLowerCase() ?? "";
  const isSought = ({ name, path, tags }: Flow) => [name, path, ...tags].join(" ").toLowerCase().includes(sought);
  return (
    <>
      <Heading title="Flows">
        {pools.length > 1 && (
          <select aria-label="Pool" value={pool} onChange={(event) => setPool(event.currentTarget.value)}>
            {pools.map((name) => (
              <option key={name} value={name}>
                Run in the pool {name}
              </option>
            ))}
          </select>
        )}
      </Heading>
      <Awaited answer={flows}>
        {({ items, folder, truncated }) => (
          <>
            {items.length > 0 ? (
              <>
                <Filters
                  view="flows"
                  query={query}
                  filters={[{ name: "search", label: "Name, path or tag", type: "search" }]}
                />
                {items.some(isSought) ? (
                  <FlowTable flows={items.filter(isSought)} onRun={run} />
                ) : (
                  <Empty title="No flows match">Change the filter, or clear it.</Empty>
                )}
              </>
            ) : (
              <Empty title="No flows in this folder">
                Record one with `surefoot record URL --output FILE`, or start the server with `surefoot serve --flows
                FOLDER`.
              </Empty>
            )}
            <p class="hint">
              {truncated ? `The first ${items.length} flows of` : "From"} <code>{folder}</code>
            </p>
          </>
        )}
      </Awaited>
      {errorAlert}
    </>
  );
}

function FlowTable({ flows, onRun }: { flows: Flow[]; onRun(flow: Flow): void }) {
  return (
    <Table
      label="Flows"
      rows={flows}
      keyOf={({ path }) => path}
      columns={{
        Flow: ({ name, path, file, safeToRepeat, failure }) => (
          <>
            <a href={link("runs", { file })}>{name}</a>
            <small>
              {failure ? <Prose text={failure.message} /> : path + (safeToRepeat ? " · safe to repeat" : "")}
            </small>
          </>
        ),
        Tags: ({ tags }) => tags.join(", ") || null,
        Steps: ({ steps, failure }) => (failure ? "unreadable" : steps),
        "Last run": ({ lastRun }) =>
          lastRun && (
            <span class="together">
              <Badge status={lastRun.status} />
              <a href={link(`runs/${lastRun.id}`)}>
                <Time ms={lastRun.startedMs} />
              </a>
            </span>
          ),
        Actions: (flow) =>
          !flow.failure && (
            <button type="button" class="small" aria-label={`Run ${flow.name}`} onClick={() => onRun(flow)}>
              <Icon name="play" /> Run
            </button>
          ),
      }}
    />
  );
}
