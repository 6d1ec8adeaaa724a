// Replays in the user's tab. The host's engine does the work; this relays its DevTools commands.
import type { Run } from "../messages";
import type { CdpCommand, Notice, Signal } from "../protocol";
import { fold } from "./event-log";
import { host } from "./host";
import { failureOf, messageOf, within } from "./problem";
import { state, update } from "./state";
import { refusedDebugger, topDocument } from "./tabs";

const BLANK_PAGE_MS = 10_000;

let stop: (() => void) | undefined;

/** Returns once the replay is under way. */
export async function startReplay(tabId: number, file: string | null, secrets: Record<string, string>): Promise<void> {
  // The file may have been edited, or the host restarted.
  update({ flow: await (file === null ? fold() : host().request("open", { file })), run: null });
  if ((await topDocument(tabId)).isNewTab) await within(BLANK_PAGE_MS, showBlankPage(tabId));
  await chrome.debugger.attach({ tabId }, "1.3").catch((error) => Promise.reject(refusedDebugger(error)));
  update({ activity: { type: "replaying", tabId }, run: { current: null, steps: [], end: null } });
  void relay(tabId, file, secrets);
}

export function stopReplay(): void {
  stop?.();
}

/** The host went down with the last worker, and may have left the tab under the debugger. */
export async function endOrphanedReplay(tabId: number): Promise<void> {
  const problem = { message: "The replay ended because the browser stopped the extension.", remedy: "Replay again." };
  update({ problem });
  await finish(tabId, "stopped");
}

async function relay(tabId: number, file: string | null, secrets: Record<string, string>): Promise<void> {
  const { result, signal } = host().begin("replay", { file, secrets }, (notice): void =>
    onNotice(tabId, notice, signal),
  );
  const onEvent = (source: chrome.debugger.DebuggerSession, method: string, params: object = {}) => {
    if (source.tabId === tabId) signal({ type: "cdp", message: { method, params, sessionId: source.sessionId } });
  };
  const onDetach = (source: chrome.debugger.Debuggee, reason: string) => {
    // The user can press Cancel on the bar that Chrome shows while a tab is debugged.
    if (source.tabId === tabId) signal({ type: reason === "canceled_by_user" ? "stop" : "tabGone" });
  };
  chrome.debugger.onEvent.addListener(onEvent);
  chrome.debugger.onDetach.addListener(onDetach);
  stop = () => signal({ type: "stop" });

  const end = await result.catch((error) => update({ problem: failureOf(error) }));
  chrome.debugger.onEvent.removeListener(onEvent);
  chrome.debugger.onDetach.removeListener(onDetach);
  stop = undefined;
  await finish(tabId, end ?? "stopped");
}

function onNotice(tabId: number, notice: Notice, signal: (signal: Signal) => void): void {
  const { run } = state;
  if (notice.type === "cdp") sendCommand(tabId, notice.message, signal);
  else if (run && notice.type === "stepStarted") update({ run: { ...run, current: notice.number } });
  else if (run && notice.type === "stepFinished") update({ run: { ...run, steps: [...run.steps, notice.step] } });
}

function sendCommand(tabId: number, { id, method, params, sessionId }: CdpCommand, signal: (signal: Signal) => void) {
  chrome.debugger
    .sendCommand({ tabId, sessionId }, method, params ?? {})
    .then((result = {}) => signal({ type: "cdp", message: { id, result } }))
    .catch((error) => signal({ type: "cdp", message: { id, error: protocolError(messageOf(error)) } }));
}

/** Chrome passes on the protocol's own errors as JSON text. */
function protocolError(text: string): object {
  try {
    return { message: text, ...JSON.parse(text) };
  } catch {
    return { message: text };
  }
}

async function finish(tabId: number, end: NonNullable<Run["end"]>): Promise<void> {
  // This fails only where the tab is closed or already detached.
  await chrome.debugger.detach({ tabId }).catch(() => {});
  const steps = end === "stopped" ? (state.run?.steps ?? []) : end.steps;
  update({ activity: { type: "idle" }, run: { current: null, steps, end } });
}

/** The debugger is refused on the browser's new-tab page, but not on a blank one. */
function showBlankPage(tabId: number): Promise<void> {
  return new Promise((resolve, reject) => {
    const onCommitted = (details: { tabId: number; url: string }) => {
      if (details.tabId !== tabId || details.url !== "about:blank") return;
      chrome.webNavigation.onCommitted.removeListener(onCommitted);
      resolve();
    };
    chrome.webNavigation.onCommitted.addListener(onCommitted);
    chrome.tabs.update(tabId, { url: "about:blank" }).catch(reject);
  });
}
