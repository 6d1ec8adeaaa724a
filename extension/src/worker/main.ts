// The service worker. It alone talks to the host, and it takes commands from the extension's own panel only.
import { type Command, PANEL_PORT, RECORDER_PORT } from "../messages";
import { carryOut, refresh } from "./commands";
import { closeHost } from "./host";
import { acceptRecorder, followTabs } from "./recording";
import { endOrphanedReplay } from "./replay";
import { restored } from "./restore";
import { report, state, watch } from "./state";

const panels = new Set<chrome.runtime.Port>();
let queue: Promise<unknown> = restored;

// The event that woke the worker reaches only the listeners that are added before the first `await`.
followTabs(true);
chrome.runtime.onConnect.addListener((port) => {
  if (port.name === PANEL_PORT && port.sender?.origin === location.origin) acceptPanel(port);
  else if (port.name.startsWith(RECORDER_PORT)) acceptRecorder(port);
  else port.disconnect();
});
void chrome.sidePanel.setPanelBehavior({ openPanelOnActionClick: true });

watch(() => {
  panels.forEach(draw);
  if (panels.size === 0) enqueue(rest);
});

enqueue(async () => {
  followTabs(state.activity.type === "recording");
  if (state.activity.type === "replaying") await endOrphanedReplay(state.activity.tabId);
});

function acceptPanel(port: chrome.runtime.Port): void {
  panels.add(port);
  port.onMessage.addListener((command: Command) => enqueue(() => carryOut(command)));
  port.onDisconnect.addListener(() => {
    panels.delete(port);
    enqueue(rest);
  });
  void restored.then(() => draw(port));
  enqueue(refresh);
}

function draw(panel: chrome.runtime.Port): void {
  try {
    panel.postMessage(state);
  } catch {
    panels.delete(panel);
  }
}

/** An open native port keeps both the host and this worker running. */
function rest(): void {
  if (panels.size === 0 && state.activity.type === "idle") closeHost();
}

function enqueue(task: () => unknown): void {
  queue = queue.then(task).catch(report);
}
