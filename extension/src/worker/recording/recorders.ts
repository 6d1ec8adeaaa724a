// Puts the recorder into the recorded tabs' documents, and logs what they report.
import { type FromRecorder, RECORDER_PORT, type RecorderOptions, type ToRecorder } from "../../messages";
import type { Failure } from "../../protocol";
import { trackFrames } from "../frames";
import { call, type Document, documentsOf, injectCore } from "../inject";
import { withTimeout } from "../problem";
import { restored } from "../restore";
import { recordingIn, report, update } from "../state";
import { refusedScript, topDocument } from "../tabs";
import { keepIfFile, log, withoutPictures } from "./log";
import { takeIfShown } from "./pictures";

const START_MS = 20_000;
const STOP_MS = 3000;

/** Maps each recorded document's port to a promise that resolves once it has closed and its events are logged. */
const recorders = new Map<chrome.runtime.Port, Promise<void>>();

/** Returns once the top document is being recorded. A frame that is stuck must not hold that up. */
export async function startInTab(tabId: number, options: RecorderOptions): Promise<void> {
  const starts = (await documentsOf(tabId)).map((document) => ({ ...document, done: startIn(document, options) }));
  await starts.find(({ depth }) => depth === 0)?.done;
}

/** Starts the recorder in a document. It is safe to call for a document that is already being recorded. */
export async function startIn({ tabId, documentId }: Document, options: RecorderOptions): Promise<void> {
  const document = { tabId, documentId };
  const start = () => call(document, (options) => surefootRecorder.start(options), options);
  try {
    await withTimeout(START_MS, injectCore(document).then(start));
  } catch (error) {
    // Usually the document is already gone or is an ad's frame. Report the error only if the top document is affected.
    const top = await topDocument(tabId).catch(() => undefined);
    if (top?.documentId === documentId && recordingIn(tabId)) report(refusedScript(error));
  }
}

export async function stopRecorders(): Promise<void> {
  for (const port of recorders.keys()) tell(port, { type: "stop" });
  // Do not wait for a page that is stuck. It stops recording as soon as it runs again.
  await withTimeout(STOP_MS, Promise.all(recorders.values())).catch(() => {});
}

/** Handles a connection from a document's recorder. A recorder that is not part of this recording is told to stop. */
export function acceptRecorder(port: chrome.runtime.Port): void {
  const { tab: { id: tab = chrome.tabs.TAB_ID_NONE } = {}, documentId, frameId } = port.sender ?? {};
  const wanted = async () => {
    await restored;
    const recording = recordingIn(tab);
    return port.name === `${RECORDER_PORT} ${recording?.options.salt}` ? recording : undefined;
  };
  const tracker = wanted().then((recording) => {
    if (!recording) tell(port, { type: "stop" });
    if (!recording || !documentId || frameId === 0) return undefined;
    return trackFrames({ tabId: tab, documentId }, recording.options);
  });

  let queue = Promise.resolve();
  port.onMessage.addListener((message: FromRecorder) => {
    if (message.type === "entered") {
      void tracker.then((frames) => frames?.refresh());
      return;
    }
    const { number, time, observation } = message;
    if (documentId && takeIfShown({ tabId: tab, documentId }, observation)) return;
    const framesThen = tracker.then((frames) => frames?.current() ?? []);
    const keep = async () => {
      const frames = await framesThen;
      if (!(await wanted())) return;
      if (!frames) update({ problem: UNKNOWN_FRAME });
      else if (!(await keepIfFile(observation))) {
        const event = { type: "observed", tab, frames, observation: await withoutPictures(observation) } as const;
        await log(time, event, `${documentId} ${number}`);
      }
      tell(port, { type: "kept", number });
    };
    queue = queue.then(keep).catch(report);
  });

  const drained = new Promise<void>((resolve) => {
    port.onDisconnect.addListener(() => {
      void chrome.runtime.lastError;
      resolve(queue);
    });
  });
  recorders.set(port, drained);
  void drained.then(() => recorders.delete(port));
}

function tell(port: chrome.runtime.Port, message: ToRecorder): void {
  try {
    port.postMessage(message);
  } catch {
    // The document has unloaded.
  }
}

const UNKNOWN_FRAME: Failure = {
  message: "An action was not recorded, because its frame could not be told from the others on the page.",
  remedy: "Give the frame a `name` attribute, or reload the page and record again.",
};
