// The panel's line to the service worker.
import { useEffect, useState } from "preact/hooks";
import { type Command, PANEL_PORT, type State } from "../messages";

const RECONNECT_MS = 200;

let port: chrome.runtime.Port | undefined;
let onState: (state: State) => void = () => {};

/** The worker's state, once it has been heard. */
export function useWorkerState(): State | undefined {
  const [state, setState] = useState<State>();
  useEffect(() => {
    onState = setState;
    connect();
  }, []);
  return state;
}

export function send(command: Command): void {
  connect().postMessage(command);
}

/** The tab beside this panel. */
export async function activeTab(): Promise<number> {
  const [tab] = await chrome.tabs.query({ active: true, currentWindow: true });
  return tab?.id ?? chrome.tabs.TAB_ID_NONE;
}

function connect(): chrome.runtime.Port {
  if (port) return port;
  port = chrome.runtime.connect({ name: PANEL_PORT });
  port.onMessage.addListener((state: State) => onState(state));
  port.onDisconnect.addListener(() => {
    void chrome.runtime.lastError;
    port = undefined;
    setTimeout(connect, RECONNECT_MS);
  });
  return port;
}
