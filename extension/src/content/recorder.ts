// Sends the page core's observations to the service worker, and keeps each one until the worker confirms storing it.
import { type FromRecorder, RECORDER_PORT, type RecorderOptions, type ToRecorder } from "../messages";
import type { Observation } from "../protocol";

const RECONNECT_MS = 100;

let recording: { salt: number; listeners: AbortController } | null = null;
let port: chrome.runtime.Port | null = null;
let unconfirmed: (FromRecorder & { type: "observed" })[] = [];
let count = 0;

export function start(options: RecorderOptions): void {
  if (recording?.salt !== options.salt) {
    stop();
    recording = { salt: options.salt, listeners: new AbortController() };
    listen(recording.listeners.signal);
    connect();
    surefoot.startRecording(options, emit);
  }
}

function stop(): void {
  if (!recording) return;
  surefoot.stopRecording();
  recording.listeners.abort();
  recording = null;
  unconfirmed = [];
  disconnect();
}

function listen(signal: AbortSignal): void {
  // Chrome closes the ports of a page in the back-forward cache without telling it.
  const onShow = (event: PageTransitionEvent) => {
    if (!event.isTrusted || !event.persisted) return;
    disconnect();
    connect();
  };
  addEventListener("pageshow", onShow, { signal });
  if (window === top) return;

  const onEnter = (event: FocusEvent | PointerEvent) => {
    if (event.isTrusted && !event.relatedTarget) post({ type: "entered" });
  };
  addEventListener("pointerover", onEnter, { signal, capture: true });
  addEventListener("focus", onEnter, { signal });
}

function emit(observation: Observation): void {
  const message = { type: "observed", number: ++count, time: Date.now(), observation } as const;
  unconfirmed.push(message);
  // Send immediately, because the click being reported may unload the page.
  post(message);
  connect();
}

function post(message: FromRecorder): void {
  try {
    port?.postMessage(message);
  } catch {
    port = null;
  }
}

/** Connects to the service worker, which wakes it if needed, and resends the unconfirmed observations. */
function connect(): void {
  if (port || !recording) return;
  // The extension was reloaded or removed. The page core cannot be stopped from inside its own callback.
  if (!chrome.runtime?.id) return void setTimeout(stop);
  port = chrome.runtime.connect({ name: `${RECORDER_PORT} ${recording.salt}` });
  port.onMessage.addListener((message: ToRecorder) => {
    if (message.type === "stop") stop();
    else unconfirmed = unconfirmed.filter(({ number }) => number > message.number);
  });
  port.onDisconnect.addListener((closed) => {
    void chrome.runtime?.lastError;
    if (closed !== port) return;
    port = null;
    setTimeout(connect, RECONNECT_MS);
  });
  unconfirmed.forEach(post);
}

function disconnect(): void {
  if (chrome.runtime?.id) port?.disconnect();
  port = null;
}
