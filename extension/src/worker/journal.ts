// The journal: a log of everything that has happened to the open flow since it was saved. The host turns it into steps.
// A new host is sent the whole log again, so recorded steps and edits survive a restart of the host or of this worker.

import type { DraftView } from "../generated";
import type { Failure, JournalEntry } from "../protocol";
import { type Host, withHost } from "./host";
import { failureOf } from "./problem";
import { state, update } from "./state";

interface Line {
  /** Identifies duplicates. A document resends an observation if it received no confirmation. */
  key: string;
  time: number;
  entry: JournalEntry;
}

const PREFIX = "journal ";

/** Session storage holds 10 MiB, and the state needs some of that. */
export const LARGEST_JOURNAL_MIB = 8;

/**
 * Events arrive by several routes and can be out of order by up to this long. A larger gap means that the clock was set
 * back.
 */
const LONGEST_DELAY_MS = 30_000;

let lines: Line[] = [];
let stored = 0;
let bytes = 0;
let sent: { host: Host; count: number; last: Line | undefined } | undefined;
let draftFailure: Failure | undefined;

export async function restoreJournal(): Promise<void> {
  const all = Object.entries(await chrome.storage.session.get(null)).filter(([key]) => key.startsWith(PREFIX));
  const numbered = all.map(([key, text]) => ({ index: Number(key.slice(PREFIX.length)), text: String(text) }));
  for (const { index, text } of numbered.sort((a, b) => a.index - b.index)) {
    insert(JSON.parse(text), text);
    stored = index + 1;
  }
}

export async function clearJournal(): Promise<void> {
  const keys = Array.from({ length: stored }, (_, index) => PREFIX + index);
  lines = [];
  stored = bytes = 0;
  sent = undefined;
  await chrome.storage.session.remove(keys);
}

export async function append(entry: JournalEntry, time = Date.now(), key: string = crypto.randomUUID()): Promise<void> {
  if (lines.some((line) => line.key === key)) return;
  const line = { key, time, entry };
  const text = JSON.stringify(line);
  insert(line, text);
  // One huge event can exceed the storage quota. It is still kept in memory, and the full journal stops the recording.
  await chrome.storage.session.set({ [PREFIX + stored++]: text }).catch((error) => isFull() || Promise.reject(error));
}

/** Whether so much of the journal is used that it had better begin anew. */
export function isHalfFull(): boolean {
  return 2 * bytes > LARGEST_JOURNAL_MIB * 2 ** 20;
}

export function isFull(): boolean {
  return bytes > LARGEST_JOURNAL_MIB * 2 ** 20;
}

/** Sends the host the journal entries that it lacks, and then runs `work` with the host and the resulting flow. */
export function withDraft<Result>(work: (host: Host, flow: DraftView) => Promise<Result>): Promise<Result> {
  return withHost(async (host) => work(host, await send(host)));
}

/**
 * Has the host rebuild the flow from the journal, and shows it. If the host is down, the journal still grows and
 * nothing is lost.
 */
export async function showFlow(): Promise<void> {
  const shown = lines;
  if (shown.length === 0) return;
  try {
    const flow = await withHost(send);
    if (lines === shown) update({ flow, problem: state.problem === draftFailure ? null : state.problem });
  } catch (error) {
    draftFailure = failureOf(error);
    update({ problem: draftFailure });
  }
}

function send(to: Host): Promise<DraftView> {
  const known = sent?.host === to && lines[sent.count - 1] === sent.last ? sent.count : 0;
  sent = { host: to, count: lines.length, last: lines.at(-1) };
  const entries = lines.slice(known).map(({ entry }) => entry);
  return to.request("draft", { journal: lines[0]?.key ?? "", restart: known === 0, entries });
}

function insert(line: Line, text: string): void {
  // Only browser events ("happened") can arrive late, so only they are sorted by time. They never move before the start
  // of their recording.
  const comesBefore = ({ time, entry }: Line) =>
    line.entry.type !== "happened" ||
    entry.type === "began" ||
    time <= line.time ||
    time > line.time + LONGEST_DELAY_MS;
  lines.splice(lines.findLastIndex(comesBefore) + 1, 0, line);
  bytes += new Blob([text]).size;
}
