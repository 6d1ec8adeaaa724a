// Follows the recorded tabs' requests. The host cuts each down to what the journal may keep.
import type { DebuggerEvent } from "../../protocol";
import { withHost } from "../host";
import { log } from "./log";

/** Enough to get through a framework's promises to the timer behind them. */
const ASYNC_STACK_DEPTH = 8;
/** The browser keeps the content of responses up to this size. An API's report of an error is far smaller. */
const LONGEST_REPLY = 256 << 10;
const TYPES = ["Document", "XHR", "Fetch"];

interface NetworkEvent {
  requestId: string;
  type?: string;
  request?: { method: string };
}

/** Each tab's top frame, and the events of its requests that are under way. */
const tabs = new Map<number, { top: string; open: Map<string, DebuggerEvent[]> }>();

/** For a tab that the debugger is attached to. */
export async function hearRequests(tabId: number): Promise<void> {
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

export function ignoreRequests(tabId: number): void {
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
  // A write counts even if it never ends, as when its page is left.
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

/** The host looks in a write's reply for the report of an error. The content is gone if the page has been left. */
async function readContent(tabId: number, requestId: string, time: number): Promise<DebuggerEvent[]> {
  const reply = await chrome.debugger.sendCommand({ tabId }, "Network.getResponseBody", { requestId }).catch(() => {});
  return [["Network.contentRead", { requestId, content: (reply as { body?: string } | undefined)?.body }, time]];
}
