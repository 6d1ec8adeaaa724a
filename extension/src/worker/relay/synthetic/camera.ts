// Takes screenshots with `captureVisibleTab`, which captures whichever tab is active and allows two calls a second.
import { messageOf, withTimeout } from "../../problem";
import { Listeners } from "../listeners";
import { cannot } from "../protocol";
import type { Params } from "../types";
import { captureFromDesktop } from "./desktop";

const INTERVAL_MS = 520;
const TIMEOUT_MS = 5000;

let nextTurn = 0;

export async function capture(tabId: number, { format, quality }: Params): Promise<object> {
  const wait = Math.max(0, nextTurn - performance.now());
  nextTurn = performance.now() + wait + INTERVAL_MS;
  await new Promise((resolve) => setTimeout(resolve, wait));

  // Watch for tab switches, because a screenshot of another tab must never reach a report or a model.
  const listeners = new Listeners();
  const switched = new Set<number>();
  listeners.add(chrome.tabs.onActivated, (now) => void (now.tabId !== tabId && switched.add(now.windowId)));
  try {
    const { active, windowId } = await chrome.tabs.get(tabId);
    const fromDesktop = (refusal: unknown) =>
      captureFromDesktop(tabId, format === "png").catch((error) => {
        throw new Error(`${messageOf(refusal).replace(/\.$/, "")}. ${messageOf(error)}`);
      });
    const taken = active && chrome.tabs.captureVisibleTab(windowId, { format, quality }).catch(fromDesktop);
    const url = taken && (await withTimeout(TIMEOUT_MS, taken));
    const after = await chrome.tabs.get(tabId);
    if (!url || !after.active || after.windowId !== windowId || switched.has(windowId)) {
      throw new Error("The tab is not in front");
    }
    return { data: url.slice(url.indexOf(",") + 1) };
  } catch (error) {
    throw cannot(`take this picture. ${messageOf(error).replace(/\.$/, "")}`);
  } finally {
    listeners.removeAll();
  }
}
