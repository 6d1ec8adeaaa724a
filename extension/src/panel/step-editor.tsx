// The editor for one step: its actions and its fields.
import type { DraftView, StepView } from "../generated";
import { Awaited } from "../shared/awaited";
import { LiveForm } from "./live-form";
import { useAnswer } from "./query";
import { sendForTab } from "./worker";

export type Mode = "idle" | "recording" | "replaying";

interface Props {
  flow: DraftView;
  step: StepView;
  mode: Mode;
  onMove(by: number): void;
  onDelete(): void;
  onRunTo(step: string): void;
  onClose(): void;
}

export function StepEditor({ flow, step, mode, onMove, onDelete, onRunTo, onClose }: Props) {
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
      <Awaited answer={useAnswer("fields", { step: id }, flow)}>
        {(fields) => (
          <LiveForm fields={fields} editFor={(values) => ({ type: "change", step: id, values })}>
            <button type="button" onClick={onClose}>
              Close
            </button>
          </LiveForm>
        )}
      </Awaited>
    </fieldset>
  );
}
