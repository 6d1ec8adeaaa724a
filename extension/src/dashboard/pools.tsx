// Tells when no worker can take a job, which would otherwise wait for ever and look about to start.
import type { Job, Worker } from "../generated";
import { itemsOf, OFTEN, useServer } from "./polling";
import { API } from "./server";
import { DEFAULT_POOL, type List } from "./shapes";

/** `lacksWorker` is false for as long as the workers are not known. */
export function usePools() {
  const [answer] = useServer<List<Worker>>(`${API}/workers`, OFTEN);
  const workers = itemsOf(answer);
  const lacksWorker = (pool: string, lane: Job["lane"] = "browser") => {
    const takesIt = ({ state, pools, hasDesktop, concurrency }: Worker) =>
      state === "alive" && pools.includes(pool) && (lane === "desktop" ? hasDesktop : concurrency > 0);
    return answer !== undefined && "result" in answer && !workers.some(takesIt);
  };
  return {
    names: [...new Set([DEFAULT_POOL, ...workers.flatMap(({ pools }) => pools)])],
    lacksWorker,
    isStuck: ({ status, pool, lane }: Job) => status === "queued" && lacksWorker(pool, lane),
  };
}

export function NoWorker({ pool, lane = "browser" }: { pool: string; lane?: Job["lane"] }) {
  return (
    <div class="card healed">
      <p>
        No worker takes the {lane} jobs of the pool {pool}, so they wait. To start one, run{" "}
        <code>surefoot worker --pool {pool}</code> on a machine that shares the database.
      </p>
    </div>
  );
}

/** The short form, for a row of a list. */
export function NoWorkerHint() {
  return <small class="hint healed">no worker in this pool</small>;
}
