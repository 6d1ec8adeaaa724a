// The saved flows, each with its last result.
import { useState } from "preact/hooks";
import type { Library } from "../generated";
import type { State } from "../messages";
import { Loading } from "../shared/awaited";
import { ago, count } from "../shared/text";
import { Row } from "./row";
import { send } from "./worker";

/** A list longer than this gets a search field. */
const SEARCH_THRESHOLD = 8;

export function LibraryView({ library }: { library: State["library"] }) {
  if (library.type === "loading") return <Loading>Starting the Surefoot host…</Loading>;
  return library.type === "ready" ? <Flows library={library.library} /> : null;
}

function Flows({ library: { flows, truncated } }: { library: Library }) {
  const [sought, setSought] = useState("");
  if (flows.length === 0) {
    return (
      <div class="empty">
        <img src="icon.svg" alt="" width="56" height="56" />
        <h2>No flows yet</h2>
        <p>Open your application in this tab, press Record, and use it as you normally would.</p>
      </div>
    );
  }
  const shown = flows.filter(({ name }) => name.toLowerCase().includes(sought.trim().toLowerCase()));
  return (
    <>
      {flows.length > SEARCH_THRESHOLD && (
        <input
          type="search"
          aria-label="Find a flow"
          placeholder="Find a flow"
          onInput={(event) => setSought(event.currentTarget.value)}
        />
      )}
      <ul class="rows" aria-label="Saved flows">
        {shown.map(({ file, name, steps, lastRun }) => (
          <Row key={file} name={name} title={file} status={lastRun?.status} onOpen={() => send({ type: "open", file })}>
            {steps === null ? "Cannot be read" : count(steps, "step")}
            {" · "}
            {lastRun ? `${lastRun.status} ${ago(lastRun.startedMs)}` : "never run"}
          </Row>
        ))}
      </ul>
      {shown.length === 0 && <p class="hint">No flow has that in its name.</p>}
      {truncated && <p class="hint">Only the first {flows.length} flows in the folder are listed.</p>}
    </>
  );
}
