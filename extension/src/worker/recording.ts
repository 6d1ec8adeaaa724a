// Records one tab: follows its navigations, puts the recorder into each of its documents, and logs what they report.
import { type FromRecorder, RECORDER_PORT, type RecorderOptions, type ToRecorder } from "../messages";
import type { Failure } from "../protocol";
import { append, clearLog, type Entry, fold, isLogFull, LARGEST_LOG_MIB } from "./event-log";
import { trackFrames } from "./frames";
import { host } from "./host";
import { startRecorder } from "./inject";
import { type Arrival, causeOf, type Frame, isTop } from "./navigation";
import { failureOf, within } from "./problem";
import { restored } from "./restore";
import { report, state, update } from "./state";
import { refusedScript, topDocument } from "./tabs";

const START_MS = 20_000;
const STOP_MS = 3000;

/** Each recorded document, and when all that it will ever send is in the log. */
const recorders = new Map<chrome.runtime.Port, Promise<void>>();

/** When the top frame's pending navigation began. */
let began: number | undefined;
let foldFailure: Failure | undefined;

export async function startRecording(tabId: number): Promise<void> {
  const { testIdAttributes } = await host().request("list", {});
  const { url, documentId } = await topDocument(tabId);
  const { width = 0, height = 0 } = await chrome.tabs.get(tabId);
  const [salt = 0] = crypto.getRandomValues(new Uint32Array(1));
  const options = { testIdAttributes, salt };
  await clearLog();

  const time = Date.now();
  update({ activity: { type: "recording", tabId, options }, run: null });
  followTabs(true);
  let viewport = { width, height };
  try {
    if (documentId) viewport = await within(START_MS, startRecorder({ tabId, documentId }, options));
  } catch (error) {
    await stopRecording();
    throw refusedScript(error);
  }
  update({ flow: { name: "", file: null, steps: [], missingSecrets: [] } });
  await log({ key: "start", time, event: { type: "started", url, viewport } });
  for (const frame of (await chrome.webNavigation.getAllFrames({ tabId })) ?? []) {
    if (!isTop(frame)) void startIn(tabId, frame, options);
  }
}

export async function stopRecording(): Promise<void> {
  for (const port of recorders.keys()) tell(port, { type: "stop" });
  // A page that is stuck stops when it next runs.
  await within(STOP_MS, Promise.all(recorders.values())).catch(() => {});
  followTabs(false);
  await showSteps();
  update({ activity: { type: "idle" } });
}

/** While these listeners are off, browsing does not even wake the worker. */
export function followTabs(isOn: boolean): void {
  const change = isOn ? "addListener" : "removeListener";
  chrome.webNavigation.onBeforeNavigate[change](onBeforeNavigate);
  chrome.webNavigation.onCommitted[change](onCommitted);
  chrome.webNavigation.onHistoryStateUpdated[change](onSameDocument);
  chrome.webNavigation.onReferenceFragmentUpdated[change](onSameDocument);
  chrome.tabs.onRemoved[change](onTabClosed);
}

/** Serves a document that has connected. One that is not part of this recording is told to stop. */
export function acceptRecorder(port: chrome.runtime.Port): void {
  const { tab, documentId, frameId } = port.sender ?? {};
  const isWanted = async () => {
    const recording = await recordingIn(tab?.id);
    return recording && port.name === `${RECORDER_PORT} ${recording.options.salt}` ? recording : undefined;
  };
  const tracker = isWanted().then((recording) => {
    if (!recording) tell(port, { type: "stop" });
    if (!recording || !documentId || frameId === 0) return undefined;
    return trackFrames({ tabId: recording.tabId, documentId }, recording.options);
  });

  let queue = Promise.resolve();
  port.onMessage.addListener((message: FromRecorder) => {
    if (message.type === "entered") {
      void tracker.then((frames) => frames?.refresh());
      return;
    }
    const { number, time, observation } = message;
    const framesThen = tracker.then((frames) => frames?.current() ?? []);
    const keep = async () => {
      const frames = await framesThen;
      if (!(await isWanted())) return;
      if (frames) await log({ key: `${documentId} ${number}`, time, event: { type: "observed", frames, observation } });
      else update({ problem: UNKNOWN_FRAME });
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

/** Shows the steps as the host now has them. Without a host, the log still grows and nothing is lost. */
export async function showSteps(): Promise<void> {
  if (state.flow?.file !== null) return;
  try {
    const flow = await fold();
    if (state.flow?.file === null) update({ flow, problem: state.problem === foldFailure ? null : state.problem });
  } catch (error) {
    foldFailure = failureOf(error);
    update({ problem: foldFailure });
  }
}

async function log(entry: Entry): Promise<void> {
  const wasFull = isLogFull();
  await append(entry);
  void showSteps();
  if (isLogFull() && !wasFull) void stopRecording().then(() => update({ problem: LOG_FULL }));
}

async function recordingIn(tabId: number | undefined) {
  await restored;
  return state.activity.type === "recording" && state.activity.tabId === tabId ? state.activity : undefined;
}

async function onBeforeNavigate(details: chrome.webNavigation.WebNavigationBaseCallbackDetails): Promise<void> {
  if ((await recordingIn(details.tabId)) && isTop(details)) began = details.timeStamp;
}

async function onCommitted(arrival: Arrival): Promise<void> {
  const recording = await recordingIn(arrival.tabId);
  if (!recording) return;
  void startIn(arrival.tabId, arrival, recording.options);
  if (!isTop(arrival)) return;
  const time = began ?? arrival.timeStamp;
  began = undefined;
  await logNavigation(arrival, time);
}

async function onSameDocument(arrival: Arrival): Promise<void> {
  if ((await recordingIn(arrival.tabId)) && isTop(arrival)) await logNavigation(arrival, arrival.timeStamp);
}

async function onTabClosed(tabId: number): Promise<void> {
  if (await recordingIn(tabId)) await stopRecording();
}

function logNavigation(arrival: Arrival, time: number): Promise<void> {
  const event = { type: "navigated", url: arrival.url, cause: causeOf(arrival), time } as const;
  return log({ key: crypto.randomUUID(), time: arrival.timeStamp, event }).catch(report);
}

async function startIn(tabId: number, frame: Frame, options: RecorderOptions): Promise<void> {
  if (frame.documentLifecycle !== "active") return;
  try {
    await startRecorder({ tabId, documentId: frame.documentId }, options);
  } catch (error) {
    // Mostly the document is gone already, or is an advertisement's. A whole page going unrecorded must be told.
    const top = await topDocument(tabId).catch(() => undefined);
    if (top?.documentId === frame.documentId) report(refusedScript(error));
  }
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

const LOG_FULL: Failure = {
  message: `Recording stopped at its limit of ${LARGEST_LOG_MIB} MiB of events. The steps so far are kept.`,
  remedy: "Save this flow, and record the rest as another.",
};
