import type { State } from "../messages";
import { Alert } from "./failure";
import { FlowScreen } from "./flow";
import { LibraryScreen } from "./library";
import { send, useWorkerState } from "./worker";

export function App() {
  const state = useWorkerState();
  const alerts = state && <Alerts state={state} />;
  if (state?.flow) return <FlowScreen flow={state.flow} state={state} alerts={alerts} />;
  return <LibraryScreen library={state?.library ?? { type: "loading" }} alerts={alerts} />;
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
