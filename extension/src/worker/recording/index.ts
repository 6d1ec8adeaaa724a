// Starts, pauses and stops a recording.
import type { Failure, RecordedEvent } from "../../protocol";
import { call, injectCore } from "../inject";
import { append, clearJournal, isFull, LARGEST_JOURNAL_MIB, showFlow } from "../journal";
import { newOptions } from "../options";
import { withTimeout } from "../problem";
import { restored } from "../restore";
import { recording, report, update, updateRecording } from "../state";
import { refusedScript, topDocument, urlOf } from "../tabs";
import { addTab, followBrowser } from "./browser";
import { unwatchDialogs, watchDialogs } from "./dialogs";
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

/** Continues recording the open flow, after a step or at its end. The tabs must be as the earlier steps left them. */
export async function recordOn(tabIds: number[], after: string | null): Promise<void> {
  const describe = async (tab: number) => ({ tab, url: await scrubUrl((await topDocument(tab)).url) });
  await append({ type: "began", after, tabs: await Promise.all(tabIds.map(describe)) });
  await begin(tabIds);
}

/** Adds a tab that the user opened to the recording. */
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
    // If the tab navigated during the pause, record that. Otherwise the next steps would replay on the wrong page.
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

/** Stops the recording if the journal is full. Call it on every change of the state. */
export function stopIfFull(): void {
  if (!stopping && recording() && isFull()) stopRecording().then(() => update({ problem: FULL }), report);
}

export function follow(isOn: boolean): void {
  followBrowser(isOn);
  chrome.tabs.onRemoved[isOn ? "addListener" : "removeListener"](onTabClosed);
}

/**
 * Resumes a recording after the service worker restarts. Documents reconnect by themselves, but the debugger may have
 * been detached.
 */
export async function takeOverRecording(): Promise<void> {
  const current = recording();
  follow(Boolean(current));
  if (current && !current.pausedAt && !current.dialogTrouble) await Promise.all(current.tabIds.map(watchDialogs));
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
    await Promise.all(current.tabIds.flatMap((tabId) => [startInTab(tabId, current.options), watchDialogs(tabId)]));
}

async function stopListening(tabIds: number[]): Promise<void> {
  await stopRecorders();
  await Promise.all(tabIds.map(unwatchDialogs));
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
    await injectCore({ tabId: tab, documentId });
    return call({ tabId: tab, documentId }, () => surefoot.view());
  };
  const view =
    documentId &&
    (await withTimeout(START_MS, measure(documentId)).catch((error) => Promise.reject(refusedScript(error))));
  const { width = 0, height = 0 } = view || (await chrome.tabs.get(tab));
  const status = view ? view.status : undefined;
  const [locale, timezone] = [navigator.language, Intl.DateTimeFormat().resolvedOptions().timeZone];
  return { type: "started", tab, url: await scrubUrl(url), viewport: { width, height }, locale, timezone, status };
}

const FULL: Failure = {
  message: `Recording stopped at its limit of ${LARGEST_JOURNAL_MIB} MiB of events. The steps so far are kept.`,
  remedy: "Save this flow, and then record on.",
};
