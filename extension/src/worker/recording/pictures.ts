// Takes the screenshots from which the host cuts the pictures of a recording's targets.
import type { Observation } from "../../protocol";
import { call, type Document } from "../inject";
import { withDraft } from "../journal";
import { withTimeout } from "../problem";
import { recordingIn } from "../state";
import { log } from "./log";

/** While this many screenshots are under way, the browser is busy and further elements get no picture. */
const MAX_UNDER_WAY = 3;
/** A tab in the background, or one that shows a dialog, draws nothing. */
const TIMEOUT_MS = 2000;

let underWay = 0;

/** If the observation says that its element is in view, starts to take its picture and returns true. */
export function takeIfShown(document: Document, observation: Observation): boolean {
  const { gesture } = observation;
  if (typeof gesture !== "object" || !("shows" in gesture)) return false;
  if (underWay < MAX_UNDER_WAY) {
    underWay++;
    // A step works without its picture, so there is nothing to report if the debugger is blocked or the page has gone.
    void withTimeout(TIMEOUT_MS, take(document, observation, gesture.shows))
      .catch(() => {})
      .finally(() => underWay--);
  }
  return true;
}

async function take(document: Document, shown: Observation, before: unknown): Promise<void> {
  const { tabId: tab } = document;
  const reply = await chrome.debugger.sendCommand({ tabId: tab }, "Page.captureScreenshot", {
    format: "jpeg",
    quality: 90,
  });
  const after = await call(document, (element) => surefoot.pictureArea(element), shown.element);
  if (!after || !reply || !("data" in reply)) return;
  const screenshot = { ...shown, gesture: { screenshot: { areas: [before, after], image: reply.data } } };
  const pictured = await withDraft((host) => host.request("picture", { observation: screenshot }));
  const observation = pictured as object as Observation | null;
  if (observation && recordingIn(tab)) await log(Date.now(), { type: "observed", tab, frames: [], observation });
}
