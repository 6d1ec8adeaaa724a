// The extension's state. Chrome may stop the service worker at any time, so a copy is kept in session storage, which
// lives in memory and which content scripts cannot read.
import type { Recording, State } from "../messages";
import { failureOf } from "./problem";

const KEY = "state";
const watchers: (() => void)[] = [];

export let state: Readonly<State> = {
  library: { type: "loading" },
  activity: { type: "idle" },
  picking: null,
  flow: null,
  run: null,
  repair: null,
  repaired: null,
  task: null,
  confirmations: [],
  clash: null,
  problem: null,
};

export async function restoreState(): Promise<void> {
  const { [KEY]: text } = await chrome.storage.session.get(KEY);
  if (typeof text === "string") state = JSON.parse(text);
}

export function update(change: Partial<State>): void {
  state = { ...state, ...change };
  chrome.storage.session.set({ [KEY]: JSON.stringify(state) }).catch(console.error);
  for (const watcher of watchers) watcher();
}

/** The recording under way, paused or not. */
export function recording(): Recording | undefined {
  return state.activity.type === "recording" ? state.activity : undefined;
}

/** Returns the recording if it includes this tab and is not paused. */
export function recordingIn(tabId: number | undefined): Recording | undefined {
  const found = recording();
  return found && !found.pausedAt && tabId !== undefined && found.tabIds.includes(tabId) ? found : undefined;
}

export function updateRecording(change: Partial<Recording>): void {
  const activity = recording();
  if (activity) update({ activity: { ...activity, ...change } });
}

export function report(error: unknown): void {
  update({ problem: failureOf(error) });
}

export function watch(watcher: () => void): void {
  watchers.push(watcher);
}
