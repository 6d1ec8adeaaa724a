// The editor for one step: its actions and its fields.
import type { StepView } from "../generated";
import { Awaited } from "../shared/awaited";
import { Form } from "../shared/form";
import { useAnswer } from "./query";
import { ask, sendForTab } from "./worker";

export type Mode = "idle" | "recording" | "replaying";

interface Props {
  step: StepView;
  mode: Mode;
  onMove(by: number): void;
  onDelete(): void;
  onRunTo(step: string): void;
  onClose(): void;
}

export function StepEditor({ step, mode, onMove, onDelete, onRunTo, onClose }: Props) {
  const { id, pick: kind } = step;
  const repick = (isDrop: boolean) => () =>
    kind && sendForTab((tabId) => ({ type: "pick", tabId, kind, purpose: { type: "retarget", step: id, isDrop } }));
  const actions = [
    ["Move up", () => onMove(-1), true],
    ["Move down", () => onMove(1), true],
    ["Pick again", repick(false), kind !== null],
    ["Pick where it drops", repick(true), step.isDrag],
    ["Run to here, then record", () => onRunTo(id), mode === "idle"],
    ["Record from here", () => sendForTab((tabId) => ({ type: "record", tabId, after: id })), mode === "idle"],
    ["Delete", onDelete, true],
  ] as const;
  return (
    <fieldset
      class="card editor"
      aria-label={`Edit: ${step.title}`}
      onKeyDown={(event) => event.key === "Escape" && onClose()}
    >
      <div class="choices">
        {actions.map(
          ([label, act, isOffered]) =>
            isOffered && (
              <button key={label} type="button" class="small" onClick={act}>
                {label}
              </button>
            ),
        )}
      </div>
      <Fields key={JSON.stringify(step)} step={id} onClose={onClose} />
    </fieldset>
  );
}

function Fields({ step, onClose }: { step: string; onClose(): void }) {
  const change = (values: Record<string, string>) => ask("edit", { edit: { type: "change", step, values } });
  return (
    <Awaited answer={useAnswer("fields", { step })}>
      {(fields) => (
        <Form fields={fields} action="Apply" onSubmit={change} onDone={onClose}>
          <button type="button" onClick={onClose}>
            Cancel
          </button>
        </Form>
      )}
    </Awaited>
  );
}
