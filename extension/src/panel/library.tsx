// The first screen: start a recording, or open a saved flow.
import type { ComponentChildren } from "preact";
import type { State } from "../messages";
import type { Library } from "../protocol";
import { useInheritedFocus } from "./focus";
import { Icon } from "./icon";
import { count, Path } from "./text";
import { activeTab, send } from "./worker";

export function LibraryScreen({ library, alerts }: { library: State["library"]; alerts: ComponentChildren }) {
  const recordButton = useInheritedFocus<HTMLButtonElement>();
  const record = async () => send({ type: "record", tabId: await activeTab() });
  return (
    <>
      <header>
        <h1>Flows</h1>
        <button type="button" class="primary" ref={recordButton} disabled={library.type !== "ready"} onClick={record}>
          <Icon name="record" /> Record
        </button>
      </header>
      <main>
        {alerts}
        {library.type === "loading" && (
          <p class="empty" role="status">
            <span class="spinner" /> Starting the Surefoot host…
          </p>
        )}
        {library.type === "ready" && <Flows library={library.library} />}
      </main>
      {library.type === "ready" && (
        <footer>
          <Path label="Folder" path={library.library.folder} />
        </footer>
      )}
    </>
  );
}

function Flows({ library: { flows, truncated } }: { library: Library }) {
  if (flows.length === 0) {
    return (
      <div class="empty">
        <img src="icon.svg" alt="" width="56" height="56" />
        <h2>No flows yet</h2>
        <p>Open your application in this tab, press Record, and use it as you normally would.</p>
      </div>
    );
  }
  return (
    <>
      <ul class="flows" aria-label="Saved flows">
        {flows.map(({ file, name, steps }) => (
          <li key={file}>
            <button type="button" title={file} onClick={() => send({ type: "open", file })}>
              <span class="name">{name}</span>
              {steps === null ? <small class="failed">Cannot be read</small> : <small>{count(steps, "step")}</small>}
              <Icon name="next" />
            </button>
          </li>
        ))}
      </ul>
      {truncated && <p class="hint">Only the first {flows.length} flows in the folder are listed.</p>}
    </>
  );
}
