// The panel's connection to the service worker.
import { useEffect, useState } from "preact/hooks";
import { type Answer, type Command, PANEL_PORT, type Queries, type State } from "../messages";
import type { Edit } from "../protocol";
import { applyTyped } from "./typed-edits";

const RECONNECT_MS = 200;

let port: chrome.runtime.Port | undefined;
let sent = Promise.resolve();
let onState: (state: State) => void = () => {};

/** Returns the worker's state, or undefined until the first message arrives. */
export function useWorkerState(): State | undefined {
  const [state, setState] = useState<State>();
  useEffect(() => {
    onState = setState;
    connect();
  }, []);
  return state;
}

/** Sends the command after whatever has been typed. If that is refused, nothing is saved or run with the old value. */
export function send(command: Command): void {
  const needsTyped = ["save", "replay", "repair"].includes(command.type);
  sent = sent.then(async () => {
    const isApplied = command.type === "highlight" || (await applyTyped());
    if (isApplied || !needsTyped) connect().postMessage(command);
  });
}

/** Sends a command that needs the id of the active tab in this panel's window. */
export async function sendForTab(command: (tabId: number) => Command): Promise<void> {
  const [tab] = await chrome.tabs.query({ active: true, currentWindow: true });
  send(command(tab?.id ?? chrome.tabs.TAB_ID_NONE));
}

export function edit(edit: Edit): void {
  send({ type: "edit", edit });
}

export function ask<Type extends keyof Queries>(
  type: Type,
  fields: Queries[Type]["fields"],
): Promise<Answer<Queries[Type]["result"]>> {
  const failure = { message: "The extension did not answer.", remedy: "Try again." };
  return chrome.runtime.sendMessage({ type, fields }).catch(() => ({ failure }));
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
