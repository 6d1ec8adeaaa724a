// Everything that happened in the recording. The host folds it into steps, and a new host is sent
// all of it again, so the recording outlives both the host and this worker.
import type { Flow, RecordedEvent } from "../protocol";
import { type Host, HostGone, host } from "./host";

export interface Entry {
  /** A document sends an observation again if it heard no confirmation. */
  key: string;
  time: number;
  event: RecordedEvent;
}

const PREFIX = "event ";

/** Session storage holds 10 MiB, and the state needs some of that. */
export const LARGEST_LOG_MIB = 8;

/** Events come by several routes and may overtake each other. A longer gap is the clock being set back. */
const LONGEST_DELAY_MS = 30_000;

let entries: Entry[] = [];
let bytes = 0;
let sent: { host: Host; count: number; last: Entry | undefined } | undefined;

export async function restoreLog(): Promise<void> {
  const stored = await chrome.storage.session.get(null);
  for (let index = 0; ; index++) {
    const text = stored[PREFIX + index];
    if (typeof text !== "string") return;
    insert(JSON.parse(text), text);
  }
}

export async function clearLog(): Promise<void> {
  const keys = entries.map((_, index) => PREFIX + index);
  entries = [];
  bytes = 0;
  sent = undefined;
  await chrome.storage.session.remove(keys);
}

export async function append(entry: Entry): Promise<void> {
  if (entries.some(({ key }) => key === entry.key)) return;
  const text = JSON.stringify(entry);
  const key = PREFIX + entries.length;
  insert(entry, text);
  // One huge event can overshoot the quota. It is still held here, and the full log ends the recording.
  await chrome.storage.session.set({ [key]: text }).catch((error) => isLogFull() || Promise.reject(error));
}

export function isLogFull(): boolean {
  return bytes > LARGEST_LOG_MIB * 2 ** 20;
}

/** Brings the host's copy up to date, and returns the flow that it makes of it. */
export function fold(): Promise<Flow> {
  return send().catch((error) => (error instanceof HostGone ? send() : Promise.reject(error)));
}

function send(): Promise<Flow> {
  const to = host();
  const known = sent?.host === to && entries[sent.count - 1] === sent.last ? sent.count : 0;
  sent = { host: to, count: entries.length, last: entries.at(-1) };
  return to.request("record", { restart: known === 0, events: entries.slice(known).map(({ event }) => event) });
}

function insert(entry: Entry, text: string): void {
  const comesBefore = ({ time }: Entry) => time <= entry.time || time > entry.time + LONGEST_DELAY_MS;
  entries.splice(entries.findLastIndex(comesBefore) + 1, 0, entry);
  bytes += new Blob([text]).size;
}
