// Records dialogs, their answers and network requests. Only the debugger can report these without changing the page.
import { messageOf, withTimeout } from "../problem";
import { restored } from "../restore";
import { recordingIn, updateRecording } from "../state";
import { log, scrubAnswer } from "./log";
import { onNetworkEvent, unwatchRequests, watchRequests } from "./requests";

const ENABLE_MS = 3000;

export async function watchDialogs(tabId: number): Promise<void> {
  // Attaching fails if the debugger is still attached from before the worker restarted. The commands below still work.
  const refusal = await chrome.debugger.attach({ tabId }, "1.3").then(() => null, messageOf);
  const enabled = chrome.debugger
    .sendCommand({ tabId }, "Page.enable")
    .then(() => watchRequests(tabId))
    .catch(async (error) => {
      const isOpen = await chrome.tabs.get(tabId).then(Boolean, () => false);
      if (isOpen && recordingIn(tabId)) updateRecording({ dialogTrouble: refusal ?? messageOf(error) });
    });
  // Do not wait long, because a busy page replies late.
  await withTimeout(ENABLE_MS, enabled).catch(() => {});
  if (!recordingIn(tabId)) await unwatchDialogs(tabId);
}

export function unwatchDialogs(tabId: number): Promise<void> {
  unwatchRequests(tabId);
  return chrome.debugger.detach({ tabId }).catch(() => {});
}

export async function onDebuggerEvent(
  { tabId: tab }: chrome.debugger.DebuggerSession,
  method: string,
  params?: object,
) {
  const now = Date.now();
  await restored;
  const questions = recordingIn(tab)?.questions;
  if (!questions || tab === undefined) return;
  const question = questions[tab];
  if (method.startsWith("Network.")) {
    await onNetworkEvent(tab, [method, params ?? {}, now]);
  } else if (method === "Page.downloadProgress") {
    const { state, receivedBytes } = params as { state: string; receivedBytes: number };
    if (state === "completed" && receivedBytes === 0) await log(now, { type: "downloadWasEmpty" });
  } else if (method === "Page.downloadWillBegin") {
    await log(now, { type: "download", name: (params as { suggestedFilename: string }).suggestedFilename, time: now });
  } else if (method === "Page.javascriptDialogOpening") {
    const { type: kind, message } = params as { type: string; message: string };
    updateRecording({ questions: { ...questions, [tab]: { kind, message, opened: now } } });
  } else if (method === "Page.javascriptDialogClosed" && question) {
    const { result: accept, userInput } = params as { result: boolean; userInput: string };
    updateRecording({ questions: { ...questions, [tab]: undefined } });
    const answered = (text: string) => ({ type: "answered", tab, ...question, accept, text, closed: now }) as const;
    await log(now, scrubAnswer(question.message, userInput).then(answered));
  }
}

export async function onDebuggerDetached({ tabId }: chrome.debugger.Debuggee, reason: string): Promise<void> {
  await restored;
  if (tabId === undefined || !recordingIn(tabId)) return;
  if (reason === "canceled_by_user") updateRecording({ dialogTrouble: "The debugger was cancelled." });
  // The tab has closed, or shows a page on which the debugger is not allowed. Attaching again reveals which.
  else await watchDialogs(tabId);
}
