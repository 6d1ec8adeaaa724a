// The server's flows folder.
import { useState } from "preact/hooks";
import type { Flow, Flows, Queued } from "../../generated";
import { Awaited } from "../../shared/awaited";
import { Icon } from "../../shared/icon";
import { Prose } from "../../shared/text";
import { useAction } from "../action";
import { go, link, type Query } from "../address";
import { Filters } from "../filters";
import { Empty, Heading, RunBadge } from "../parts";
import { SELDOM, useServer } from "../polling";
import { NoWorker, usePools } from "../pools";
import { API, ask } from "../server";
import { useMe } from "../session";
import { DEFAULT_POOL } from "../shapes";
import { Table } from "../table";
import { Time } from "../time";

export function FlowsView({ query }: { query: Query }) {
  const { isAdmin } = useMe();
  const [flows] = useServer<Flows>(`${API}/flows`, SELDOM);
  const { names: pools, lacksWorker } = usePools();
  const [pool, setPool] = useState(DEFAULT_POOL);
  const [baseUrl, setBaseUrl] = useState("");
  const { act, errorAlert } = useAction();
  const run = ({ path }: Flow) => {
    const flows = { paths: [path], pool, options: { baseUrl: baseUrl.trim() || null } };
    return act(
      () => ask<Queued>("POST", `${API}/jobs`, { flows }),
      ({ jobs }) => go(jobs.length === 1 ? `jobs/${jobs[0]?.id}` : "jobs"),
    );
  };
  const sought = query.search?.toLowerCase() ?? "";
  const isSought = ({ name, path, tags }: Flow) => [name, path, ...tags].join(" ").toLowerCase().includes(sought);
  return (
    <>
      <Heading title="Flows">
        {isAdmin && (
          <label class="together">
            Base URL
            <input
              inputMode="url"
              placeholder="Each flow's own"
              value={baseUrl}
              onInput={(event) => setBaseUrl(event.currentTarget.value)}
            />
          </label>
        )}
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
      {lacksWorker(pool) && <NoWorker pool={pool} />}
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
                Save a flow into the folder named below, and it is listed here.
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
              <RunBadge run={lastRun} />
              <a href={link(`runs/${lastRun.id}`)}>
                <Time ms={lastRun.startedMs} />
              </a>
              {lastRun.status !== "passed" && <span class="hint">{lastRun.flow.match(/\((row \d+)\)$/)?.[1]}</span>}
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
