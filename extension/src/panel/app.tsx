import { useState } from "preact/hooks";
import type { State } from "../messages";
import { ConfirmationCard } from "../shared/confirmation";
import { Alert } from "../shared/failure";
import { useInheritedFocus } from "../shared/focus";
import { Icon } from "../shared/icon";
import { Path } from "../shared/text";
import { AgentView } from "./agent";
import { FlowScreen } from "./flow";
import { Heals } from "./heals";
import { History } from "./history";
import { LibraryView } from "./library";
import { SettingsView } from "./settings";
import { ImportButton } from "./transfer";
import { Views } from "./views";
import { send, sendForTab, useWorkerState } from "./worker";

export function App() {
  const state = useWorkerState();
  const [confirmation] = state?.confirmations ?? [];
  return (
    <>
      {state?.flow ? (
        <FlowScreen flow={state.flow} state={state} alerts={<Alerts state={state} />} />
      ) : (
        <Home state={state} />
      )}
      {confirmation && (
        <footer>
          <ConfirmationCard confirmation={confirmation} onAnswer={(answer) => send({ type: "answer", answer })} />
        </footer>
      )}
    </>
  );
}

const VIEWS = ["Flows", "Agent", "Heals", "History", "Settings"] as const;

function Home({ state }: { state: State | undefined }) {
  const [chosen, setView] = useState<(typeof VIEWS)[number]>();
  // Stay on the Agent view while a task runs, because the agent may ask a question.
  const isWorking = state?.activity.type === "replaying";
  const view = isWorking ? "Agent" : (chosen ?? (state?.task ? "Agent" : "Flows"));
  const recordButton = useInheritedFocus<HTMLButtonElement>();
  const library = state?.library ?? { type: "loading" };
  const record = () => sendForTab((tabId) => ({ type: "record", tabId, after: null }));
  return (
    <>
      <header>
        <h1>Surefoot</h1>
        <button
          type="button"
          class="primary"
          ref={recordButton}
          disabled={library.type !== "ready" || isWorking}
          onClick={record}
        >
          <Icon name="record" /> Record
        </button>
      </header>
      <Views names={VIEWS} current={view} onChange={setView} />
      <main>
        {state && <Alerts state={state} />}
        {view === "Flows" && <LibraryView library={library} />}
        {view === "Flows" && library.type === "ready" && <ImportButton flows={library.library.flows.length} />}
        {view === "Agent" && state && <AgentView state={state} />}
        {view === "Heals" && <Heals file={null} library={library} />}
        {view === "History" && <History file={null} />}
        {view === "Settings" && <SettingsView />}
      </main>
      {view === "Flows" && library.type === "ready" && (
        <footer>
          <Path label="Folder" path={library.library.folder} />
        </footer>
      )}
    </>
  );
}

function Alerts({ state: { library, problem } }: { state: State }) {
  if (library.type === "failed") {
    return (
      <Alert failure={library.failure}>
        <button type="button" onClick={() => send({ type: "retry" })}>
          Try again
        </button>
      </Alert>
    );
  }
  return (
    problem && (
      <Alert failure={problem}>
        <button type="button" onClick={() => send({ type: "dismiss" })}>
          Dismiss
        </button>
      </Alert>
    )
  );
}
