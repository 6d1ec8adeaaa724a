// The saved flows, each with its last result.
import { useState } from "preact/hooks";
import type { Library, UnsavedSummary } from "../generated";
import type { State } from "../messages";
import { Loading } from "../shared/awaited";
import { Confirm } from "../shared/confirm";
import { ago, count } from "../shared/text";
import { Row, resultOf, toneOf } from "./row";
import { send } from "./worker";

/** A list longer than this gets a search field. */
const SEARCH_THRESHOLD = 8;

export function LibraryView({ library }: { library: State["library"] }) {
  if (library.type === "loading") return <Loading>Starting the Surefoot host…</Loading>;
  return library.type === "ready" ? (
    <>
      {library.library.unsaved.map((draft) => (
        <Unsaved key={draft.id} draft={draft} />
      ))}
      <Flows library={library.library} />
    </>
  ) : null;
}

function Unsaved({ draft: { id, name, steps, changedMs } }: { draft: UnsavedSummary }) {
  const [isDiscarding, setDiscarding] = useState(false);
  const what = name === null ? `A recording of ${count(steps, "step")} was` : `Changes to "${name}" were`;
  return isDiscarding ? (
    <Confirm
      action="Discard"
      onConfirm={() => send({ type: "abandon", draft: id })}
      onCancel={() => setDiscarding(false)}
    >
      {what} never saved. Discard that for good?
    </Confirm>
  ) : (
    <div class="card healed" role="status">
      <p>
        {what} left unsaved {ago(changedMs)}.
      </p>
      <div class="actions">
        <button type="button" class="primary" onClick={() => send({ type: "recover", draft: id })}>
          Open it
        </button>
        <button type="button" onClick={() => setDiscarding(true)}>
          Discard
        </button>
      </div>
    </div>
  );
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
  const shown = flows.filter(({ name, place }) =>
    `${name} ${place}`.toLowerCase().includes(sought.trim().toLowerCase()),
  );
  const isAmbiguous = (name: string) => flows.filter((flow) => flow.name === name).length > 1;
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
        {shown.map(({ file, place, name, steps, lastRun, isChangedSince }) => (
          <Row
            key={file}
            name={name}
            title={file}
            status={lastRun && !isChangedSince ? toneOf(lastRun) : undefined}
            onOpen={() => send({ type: "open", file })}
          >
            {(place.includes("/") || isAmbiguous(name)) && `${place} · `}
            {steps === null ? "Cannot be read" : count(steps, "step")}
            {" · "}
            {lastRun ? (isChangedSince ? "changed since its last run" : resultOf(lastRun)) : "never run"}
          </Row>
        ))}
      </ul>
      {shown.length === 0 && <p class="hint">No flow has that in its name.</p>}
      {truncated && <p class="hint">Only the first {flows.length} flows in the folder are listed.</p>}
    </>
  );
}
