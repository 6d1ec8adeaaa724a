// Notices about the current recording or replay.
import { useEffect, useState } from "preact/hooks";
import type { PickKind } from "../generated";
import type { Picking, State } from "../messages";
import { send } from "./worker";

const PROMPTS: Record<PickKind, string> = {
  text: "Click the text to check.",
  value: "Click the field whose value is to be checked.",
  checked: "Click the checkbox or radio button to check.",
  visible: "Click the element that must be visible.",
  absent: "Click the element that must go. In a recording, then do what makes it go.",
  count: "Click one of the rows or items to count.",
  store: "Click the text to keep for later steps.",
  control: "Click the control in the page.",
  calendar: "Click any day in the calendar.",
};

export function Notices({ state: { activity, picking, run } }: { state: State }) {
  const tab = useActiveTab();
  const recording = activity.type === "recording" && !activity.pausedAt ? activity : undefined;
  return (
    <>
      {picking && <PickNotice picking={picking} />}
      {recording && tab !== undefined && !recording.tabIds.includes(tab) && (
        <Notice action="Record it too" onAct={() => send({ type: "recordTab", tabId: tab })}>
          This tab is not being recorded.
        </Notice>
      )}
      {recording?.dialogTrouble && (
        <Notice>{`Answers to the browser's own dialogs are not being recorded, and neither are the page's requests. ${recording.dialogTrouble}`}</Notice>
      )}
      {typeof run?.synthetic === "string" && (
        <Notice>{`The debugger is blocked, so this replay's events are synthetic. The browser says: ${run.synthetic}`}</Notice>
      )}
    </>
  );
}

function PickNotice({ picking }: { picking: Picking }) {
  const cancel = () => send({ type: "cancelPick" });
  useEffect(() => {
    const onKey = (event: KeyboardEvent) => event.key === "Escape" && cancel();
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
  return (
    <Notice action="Cancel" onAct={cancel}>
      {picking.purpose.type === "looks" ? "Click the element that must keep its looks." : PROMPTS[picking.kind]}
    </Notice>
  );
}

function Notice({ children, action, onAct }: { children: string; action?: string; onAct?(): void }) {
  return (
    <div class="card running notice" role="status">
      <p>{children}</p>
      {action && (
        <button type="button" class="small" onClick={onAct}>
          {action}
        </button>
      )}
    </div>
  );
}

function useActiveTab(): number | undefined {
  const [tab, setTab] = useState<number>();
  useEffect(() => {
    const look = () => void chrome.tabs.query({ active: true, currentWindow: true }).then(([now]) => setTab(now?.id));
    look();
    chrome.tabs.onActivated.addListener(look);
    return () => chrome.tabs.onActivated.removeListener(look);
  }, []);
  return tab;
}
