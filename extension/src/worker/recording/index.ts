// Starts, pauses and stops a recording.
import type { Failure, RecordedEvent } from "../../protocol";
import { call, enter } from "../inject";
import { append, clearJournal, isFull, LARGEST_JOURNAL_MIB, showFlow } from "../journal";
import { newOptions } from "../options";
import { within } from "../problem";
import { restored } from "../restore";
import { recording, report, update, updateRecording } from "../state";
import { refusedScript, topDocument, urlOf } from "../tabs";
import { addTab, followBrowser } from "./browser";
import { hearDialogs, ignoreDialogs } from "./dialogs";
import { allLogged, log, navigation, scrubUrl } from "./log";
import { startInTab, stopRecorders } from "./recorders";

export { acceptRecorder } from "./recorders";

const START_MS = 20_000;

let stopping: Promise<void> | undefined;

/** Begins a new flow on the page that the tab shows. */
export async function recordNewFlow(tabId: number): Promise<void> {
  const event = await started(tabId);
  await clearJournal();
  await append({ type: "began", after: null, tabs: [] });
  await append({ type: "happened", event }, 0);
  await begin([tabId]);
}

/** Records into the open flow, after a step or at its end, in tabs that are as its steps left them. */
export async function recordOn(tabIds: number[], after: string | null): Promise<void> {
  const describe = async (tab: number) => ({ tab, url: await scrubUrl((await topDocument(tab)).url) });
  await append({ type: "began", after, tabs: await Promise.all(tabIds.map(describe)) });
  await begin(tabIds);
}

/** Takes in a tab that the user opened. */
export async function recordTab(tabId: number): Promise<void> {
  const [{ url }, time] = [await topDocument(tabId), Date.now()];
  await Promise.all([addTab(tabId, true, time), log(time, navigation(tabId, url, "address", time))]);
}

export async function pauseRecording(): Promise<void> {
  const { tabIds = [], pausedAt = null } = recording() ?? {};
  if (pausedAt) return;
  await stopListening(tabIds);
  const addresses = tabIds.map(async (tabId) => [tabId, await scrubUrl(await urlOf(tabId))]);
  updateRecording({ pausedAt: Object.fromEntries(await Promise.all(addresses)), questions: {} });
}

export async function resumeRecording(): Promise<void> {
  const { tabIds = [], pausedAt } = recording() ?? {};
  if (!pausedAt) return;
  for (const tabId of tabIds) {
    // The steps that follow would not replay on the page that the pause began on.
    const [url, time] = [await scrubUrl(await urlOf(tabId)), Date.now()];
    if (url !== pausedAt[tabId]) await log(time, navigation(tabId, url, "address", time));
  }
  updateRecording({ pausedAt: null, dialogTrouble: null });
  await listen();
}

export function stopRecording(): Promise<void> {
  stopping ??= stop().finally(() => {
    stopping = undefined;
  });
  return stopping;
}

/** Call it on every change of the state. */
export function stopIfFull(): void {
  if (!stopping && recording() && isFull()) stopRecording().then(() => update({ problem: FULL }), report);
}

export function follow(isOn: boolean): void {
  followBrowser(isOn);
  chrome.tabs.onRemoved[isOn ? "addListener" : "removeListener"](onTabClosed);
}

/** For a worker that has just started. Documents reconnect by themselves, but the debugger may have been let go. */
export async function takeOverRecording(): Promise<void> {
  const current = recording();
  follow(Boolean(current));
  if (current && !current.pausedAt && !current.dialogTrouble) await Promise.all(current.tabIds.map(hearDialogs));
}

async function begin(tabIds: number[]): Promise<void> {
  const options = await newOptions();
  update({ activity: { type: "recording", tabIds, options, pausedAt: null, questions: {}, dialogTrouble: null } });
  follow(true);
  await listen();
  update({ run: null });
  await showFlow();
}

async function listen(): Promise<void> {
  const current = recording();
  if (current)
    await Promise.all(current.tabIds.flatMap((tabId) => [startInTab(tabId, current.options), hearDialogs(tabId)]));
}

async function stopListening(tabIds: number[]): Promise<void> {
  await stopRecorders();
  await Promise.all(tabIds.map(ignoreDialogs));
  await allLogged();
}

async function stop(): Promise<void> {
  const current = recording();
  if (!current) return;
  await stopListening(current.tabIds);
  follow(false);
  await append({ type: "ended" });
  await showFlow();
  update({ activity: { type: "idle" } });
}

async function onTabClosed(tab: number): Promise<void> {
  const time = Date.now();
  await restored;
  const tabIds = recording()?.tabIds ?? [];
  if (tab === tabIds[0]) await stopRecording().catch(report);
  else if (tabIds.includes(tab)) await log(time, { type: "tabClosed", tab, time });
}

async function started(tab: number): Promise<RecordedEvent> {
  const { url, documentId } = await topDocument(tab);
  const measure = async (documentId: string) => {
    await enter({ tabId: tab, documentId });
    return call({ tabId: tab, documentId }, () => surefoot.view());
  };
  const view =
    documentId && (await within(START_MS, measure(documentId)).catch((error) => Promise.reject(refusedScript(error))));
  const { width = 0, height = 0 } = view || (await chrome.tabs.get(tab));
  const status = view ? view.status : undefined;
  const [locale, timezone] = [navigator.language, Intl.DateTimeFormat().resolvedOptions().timeZone];
  return { type: "started", tab, url: await scrubUrl(url), viewport: { width, height }, locale, timezone, status };
}

const FULL: Failure = {
  message: `Recording stopped at its limit of ${LARGEST_JOURNAL_MIB} MiB of events. The steps so far are kept.`,
  remedy: "Save this flow, and then record on.",
};
