// The toolbar above the steps: Record, Add, Repair, Undo and Redo.
import { useRef, useState } from "preact/hooks";
import type { DraftView } from "../generated";
import type { State } from "../messages";
import { Icon } from "../shared/icon";
import { AddMenu } from "./add";
import { send, sendForTab } from "./worker";

interface Props {
  flow: DraftView;
  state: State;
  selected: string | null;
  onRepair(): void;
}

export function Toolbar({ flow, state, selected, onRepair }: Props) {
  const { activity, library } = state;
  const [isAdding, setAdding] = useState(false);
  const addButton = useRef<HTMLButtonElement>(null);
  const recording = activity.type === "recording" ? activity : undefined;
  const isBusy = activity.type === "replaying";
  const closeMenu = () => {
    addButton.current?.focus();
    setAdding(false);
  };
  const toggle = () => {
    if (recording) send({ type: recording.pausedAt ? "resume" : "pause" });
    else void sendForTab((tabId) => ({ type: "record", tabId, after: null }));
  };
  const historyButton = (type: "undo" | "redo", label: string, isPossible: boolean) => (
    <button
      type="button"
      class="quiet square"
      aria-label={label}
      title={label}
      disabled={isBusy || !isPossible}
      onClick={() => send({ type })}
    >
      <Icon name={type} />
    </button>
  );
  return (
    <div class="toolbar">
      <button type="button" class="quiet" disabled={isBusy} onClick={toggle}>
        <Icon name={recording && !recording.pausedAt ? "pause" : "record"} />
        {recording ? (recording.pausedAt ? "Resume" : "Pause") : "Record"}
      </button>
      <button
        type="button"
        class="quiet"
        ref={addButton}
        disabled={isBusy}
        aria-expanded={isAdding}
        onClick={() => setAdding(!isAdding)}
      >
        <Icon name="add" /> Add
      </button>
      {isAdding && !isBusy && (
        <AddMenu flow={flow} library={library} after={recording ? null : selected} onClose={closeMenu} />
      )}
      {flow.file && (
        <button type="button" class="quiet" disabled={activity.type !== "idle"} onClick={onRepair}>
          <Icon name="healed" /> Repair
        </button>
      )}
      <span />
      {historyButton("undo", "Undo", flow.canUndo)}
      {historyButton("redo", "Redo", flow.canRedo)}
    </div>
  );
}
