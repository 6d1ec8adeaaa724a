// The service worker. It alone talks to the host, and it takes commands from the extension's own panel only.
import { type Answer, type Command, PANEL_PORT, type Picked, type Query, RECORDER_PORT } from "../messages";
import { answer, carryOut } from "./commands";
import { watchFailures } from "./failures";
import { highlight, removeHighlight } from "./highlight";
import { closeHost } from "./host";
import { refresh } from "./library";
import { onPicked, stopPicking } from "./picking";
import { failureOf } from "./problem";
import { acceptRecorder, follow, stopIfFull, takeOverRecording } from "./recording";
import { endOrphanedReplay } from "./replay";
import { restored } from "./restore";
import { report, state, watch } from "./state";

const panels = new Set<chrome.runtime.Port>();
let queue: Promise<unknown> = restored;

// The event that woke the worker reaches only the listeners that are added before the first `await`.
follow(true);
watchFailures();
chrome.runtime.onConnect.addListener((port) => {
  if (port.name === PANEL_PORT && port.sender?.origin === location.origin) acceptPanel(port);
  else if (port.name.startsWith(RECORDER_PORT)) acceptRecorder(port);
  else port.disconnect();
});
chrome.runtime.onMessage.addListener((message: Query | Picked, sender, respond: (answer: Answer<unknown>) => void) => {
  if (message.type === "picked") enqueue(() => onPicked(message, sender));
  if (message.type === "picked" || sender.origin !== location.origin) return false;
  const serve = () =>
    answer(message).then(
      (result) => respond({ result: result ?? null }),
      (error) => respond({ failure: failureOf(error) }),
    );
  // Queries that change the flow share the command queue, so that they run in order.
  if (message.type === "edit" || message.type === "decide") enqueue(serve);
  else void restored.then(serve);
  return true;
});
void chrome.sidePanel.setPanelBehavior({ openPanelOnActionClick: true });

watch(() => {
  panels.forEach(sendState);
  stopIfFull();
  if (panels.size === 0) enqueue(closeHostIfIdle);
});

enqueue(async () => {
  await takeOverRecording();
  if (state.activity.type === "replaying") await endOrphanedReplay(state.activity.tabId);
});

function acceptPanel(port: chrome.runtime.Port): void {
  panels.add(port);
  port.onMessage.addListener((command: Command) => {
    if (command.type === "highlight") void restored.then(() => highlight(command.tabId, command.step));
    else enqueue(() => carryOut(command));
  });
  port.onDisconnect.addListener(() => {
    panels.delete(port);
    // Stop picking when a panel closes. Otherwise the page would ignore clicks with nothing to explain why.
    enqueue(() => Promise.all([stopPicking(), removeHighlight()]));
    enqueue(closeHostIfIdle);
  });
  void restored.then(() => sendState(port));
  enqueue(refresh);
}

function sendState(panel: chrome.runtime.Port): void {
  try {
    panel.postMessage(state);
  } catch {
    panels.delete(panel);
  }
}

/** Closes the host when nothing needs it, because an open native port keeps both it and this worker running. */
function closeHostIfIdle(): void {
  if (panels.size === 0 && state.activity.type === "idle") closeHost();
}

function enqueue(task: () => unknown): void {
  queue = queue.then(task).catch(report);
}
