// The checks and steps that can be added by hand.

import type { DraftView, PickKind } from "../generated";
import type { Command, State } from "../messages";
import { sendForTab } from "./worker";

type Insert = Command & { type: "insert" };
type Choice = [label: string, command: (tabId: number) => Command];

interface Props {
  flow: DraftView;
  library: State["library"];
  /** The step to insert after. If null, the new step goes last, or after the most recently recorded step. */
  after: string | null;
  onClose(): void;
}

export function AddMenu({ flow, library, after, onClose }: Props) {
  const pick =
    (kind: PickKind, type: "check" | "looks" | "click" | "hover" | "fill" = "check"): Choice[1] =>
    (tabId) => ({ type: "pick", tabId, kind, purpose: { type, after } });
  const insert =
    (what: Insert["what"]): Choice[1] =>
    (tabId) => ({ type: "insert", tabId, after, what });
  const { flows = [], folder = "" } = library.type === "ready" ? library.library : {};
  const others = flows.filter(({ file, steps }) => file !== flow.file && steps !== null);
  const groups: Record<string, Choice[]> = {
    Check: [
      ["Text", pick("text")],
      ["Value", pick("value")],
      ["Checked", pick("checked")],
      ["Visible", pick("visible")],
      ["Absent", pick("absent")],
      ["Count", pick("count")],
      ["Looks", pick("store", "looks")],
      ["URL", insert("url")],
      ["Title", insert("title")],
    ],
    Step: [
      ["Store text", pick("store")],
      ["Click", pick("control", "click")],
      ["Hover", pick("control", "hover")],
      ["Fill", pick("control", "fill")],
      ["Press a key", insert({ type: "press" })],
      ["Open a URL", insert("navigate")],
      ["Reload", insert({ type: "reload" })],
      ["Sentence", insert({ type: "sentence" })],
    ],
    "Run another flow": others.map(({ name, file }) => [name, insert({ type: "call", file, library: folder })]),
  };
  const choose = (command: Choice[1]) => {
    onClose();
    void sendForTab(command);
  };
  const position = flow.steps.findIndex(({ id }) => id === after) + 1;
  return (
    <fieldset class="card add" aria-label="Add" onKeyDown={(event) => event.key === "Escape" && onClose()}>
      {position > 0 && <p class="hint">It goes after step {position}.</p>}
      {Object.entries(groups).map(
        ([title, choices]) =>
          choices.length > 0 && (
            <fieldset key={title} class="choices">
              <legend>{title}</legend>
              {choices.map(([label, command]) => (
                <button key={label} type="button" class="small" onClick={() => choose(command)}>
                  {label}
                </button>
              ))}
            </fieldset>
          ),
      )}
    </fieldset>
  );
}
