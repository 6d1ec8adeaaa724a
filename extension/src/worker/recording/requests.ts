// Tracks the recorded tabs' network requests. The host reduces each one to the parts that the journal may store.
import type { DebuggerEvent } from "../../protocol";
import { withHost } from "../host";
import { log } from "./log";

/** Deep enough to trace a request back through a framework's promises to the timer that caused it. */
const ASYNC_STACK_DEPTH = 8;
/** The browser buffers response bodies up to this many bytes. An API's error response is far smaller. */
const LONGEST_REPLY = 256 << 10;
const TYPES = ["Document", "XHR", "Fetch"];

interface NetworkEvent {
  requestId: string;
  type?: string;
  request?: { method: string };
}

/** Each tab's top frame, and the events of its requests that are under way. */
const tabs = new Map<number, { top: string; open: Map<string, DebuggerEvent[]> }>();

/** Starts tracking a tab's requests. The debugger must already be attached. */
export async function watchRequests(tabId: number): Promise<void> {
  const send = (method: string, params = {}) => chrome.debugger.sendCommand({ tabId }, method, params);
  const [tree] = await Promise.all([
    send("Page.getFrameTree"),
    send("Network.enable", { maxTotalBufferSize: 8 * LONGEST_REPLY, maxResourceBufferSize: LONGEST_REPLY }),
    send("Runtime.enable"),
    send("Debugger.setAsyncCallStackDepth", { maxDepth: ASYNC_STACK_DEPTH }),
  ]);
  const { id: top } = (tree as { frameTree: { frame: { id: string } } }).frameTree.frame;
  tabs.set(tabId, { top, open: tabs.get(tabId)?.open ?? new Map() });
}

export function unwatchRequests(tabId: number): void {
  tabs.delete(tabId);
}

export async function onNetworkEvent(tabId: number, event: DebuggerEvent): Promise<void> {
  const [method, params, time] = event;
  const { requestId, type } = params as NetworkEvent;
  const tab = tabs.get(tabId);
  const begins = method === "Network.requestWillBeSent";
  const ends = method === "Network.loadingFinished" || method === "Network.loadingFailed";
  if (begins && TYPES.includes(type ?? "") && !tab?.open.has(requestId)) tab?.open.set(requestId, []);
  const events = tab?.open.get(requestId);
  if (!tab || !events || !(begins || ends || method === "Network.responseReceived")) return;
  events.push(event);
  if (ends) tab.open.delete(requestId);
  // A request other than GET is logged before it ends, because it may never end, for example if the page is left.
  const sent = (events[0]?.[1] as NetworkEvent | undefined)?.request;
  if (!ends && sent?.method === "GET") return;
  const known = [...events];
  const hasContent = method === "Network.loadingFinished" && sent?.method !== "GET";
  const read = (hasContent ? readContent(tabId, requestId, time) : Promise.resolve([])).then((content) =>
    withHost((host) => host.request("readTraffic", { top: tab.top, events: [...known, ...content] })),
  );
  await log(
    time,
    read.then(
      (request) => request && ({ type: "requested", request } as const),
      () => null,
    ),
  );
}

/** Reads a response body, which the host checks for an error message. It is unavailable once the page is left. */
async function readContent(tabId: number, requestId: string, time: number): Promise<DebuggerEvent[]> {
  const reply = await chrome.debugger.sendCommand({ tabId }, "Network.getResponseBody", { requestId }).catch(() => {});
  return [["Network.contentRead", { requestId, content: (reply as { body?: string } | undefined)?.body }, time]];
}
