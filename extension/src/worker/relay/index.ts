// Lets the host's engine drive the user's tab.
import { messageOf, within } from "../problem";
import { refusedDebugger, topDocument } from "../tabs";
import type { OnEnd, OnMessage, Relay } from "./types";

export type { Relay } from "./types";

const BLANK_PAGE_MS = 10_000;

/** Throws a `Problem` if the tab cannot be driven at all. */
export async function openRelay(tabId: number, onMessage: OnMessage, onEnd: OnEnd): Promise<Relay> {
  if ((await topDocument(tabId)).isNewTab) await within(BLANK_PAGE_MS, showBlankPage(tabId));
  await chrome.debugger.attach({ tabId }, "1.3").catch((error) => Promise.reject(refusedDebugger(error)));
  const onEvent = (source: chrome.debugger.DebuggerSession, method: string, params: object = {}) => {
    if (source.tabId === tabId) onMessage({ method, params, sessionId: source.sessionId });
  };
  const onDetach = (source: chrome.debugger.Debuggee, reason: string) => {
    // The user can press Cancel on the bar that Chrome shows while a tab is debugged.
    if (source.tabId === tabId) onEnd(reason === "canceled_by_user" ? "stop" : "tabGone");
  };
  chrome.debugger.onEvent.addListener(onEvent);
  chrome.debugger.onDetach.addListener(onDetach);
  return {
    isSynthetic: false,
    reason: null,
    tabIds: () => [tabId],
    send({ id, method, params, sessionId }) {
      chrome.debugger
        .sendCommand({ tabId, sessionId }, method, params ?? {})
        .then((result = {}) => onMessage({ id, result }))
        .catch((error) => onMessage({ id, error: protocolError(messageOf(error)) }));
    },
    close() {
      chrome.debugger.onEvent.removeListener(onEvent);
      chrome.debugger.onDetach.removeListener(onDetach);
      return releaseOrphanedTabs(tabId);
    },
  };
}

/** Lets go of what a relay that began in this tab still held when the browser stopped the worker. */
export async function releaseOrphanedTabs(tabId: number): Promise<void> {
  // This fails only where the tab is closed or already detached.
  await chrome.debugger.detach({ tabId }).catch(() => {});
}

/** Chrome passes on the protocol's own errors as JSON text. */
function protocolError(text: string): object {
  try {
    return { message: text, ...JSON.parse(text) };
  } catch {
    return { message: text };
  }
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
