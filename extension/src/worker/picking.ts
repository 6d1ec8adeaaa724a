// Lets the user pick an element in the page, for a new step, a step's new target or a dismissal rule.

import type { PickKind } from "../generated";
import type { Command, Picked, Purpose } from "../messages";
import type { Edit, NewStep, Pointed } from "../protocol";
import { applyEdit } from "./draft";
import { ancestorFrames } from "./frames";
import { call, documentsOf, injectCore } from "./inject";
import { newOptions } from "./options";
import { Problem, withTimeout } from "./problem";
import { scrubUrl } from "./recording/log";
import { recording, state, update } from "./state";
import { refusedScript, topDocument } from "./tabs";

const ANSWER_MS = 10_000;

export async function startPicking(tabId: number, kind: PickKind, purpose: Purpose): Promise<void> {
  await stopPicking();
  const tabIds = recording()?.tabIds ?? [tabId];
  if (!recording() && !(await topDocument(tabId)).documentId) {
    throw new Problem({ message: "This tab shows nothing to point at.", remedy: "Open your application in it." });
  }
  const [options, token] = [recording()?.options ?? (await newOptions()), crypto.randomUUID()];
  const documents = (await Promise.all(tabIds.map(documentsOf))).flat();
  const start = async (document: (typeof documents)[number]) => {
    await injectCore(document);
    await call(document, (...args) => surefootRecorder.pick(...args), options, kind, token);
  };
  const outcomes = await Promise.allSettled(documents.map((document) => withTimeout(ANSWER_MS, start(document))));
  const [first] = outcomes;
  if (first?.status === "rejected" && outcomes.every(({ status }) => status === "rejected"))
    throw refusedScript(first.reason);
  update({ picking: { tabIds, kind, purpose, options, token } });
}

export async function stopPicking(): Promise<void> {
  if (!state.picking) return;
  const documents = (await Promise.all(state.picking.tabIds.map(documentsOf))).flat();
  const stop = (document: (typeof documents)[number]) => call(document, () => globalThis.surefoot?.stopPicking?.());
  await Promise.allSettled(documents.map((document) => withTimeout(ANSWER_MS, stop(document))));
  update({ picking: null });
}

export async function onPicked({ token, observation }: Picked, sender: chrome.runtime.MessageSender): Promise<void> {
  const [{ picking }, tabId, { documentId }] = [state, sender.tab?.id, sender];
  if (picking?.token !== token || tabId === undefined || !documentId) return;
  await stopPicking();
  if (!observation) return;
  const frames = await withTimeout(ANSWER_MS, ancestorFrames({ tabId, documentId }, picking.options));
  await applyEdit(editFor(picking.purpose, { frames, observation }, tabId));
}

/** Inserts a step for which no element has to be picked, such as a URL check. */
export async function insert({ tabId, after, what }: Command & { type: "insert" }): Promise<void> {
  const { id: tab = tabId, url = "", title = "" } = await tabInFront(tabId);
  const step = async (): Promise<NewStep> => {
    if (typeof what !== "string") return what;
    return what === "title" ? { type: what, title } : { type: what, url: await scrubUrl(url) };
  };
  await applyEdit({ type: "insert", after, what: await step(), tab, time: Date.now() });
}

/**
 * Returns the tab that a command applies to. A popup window has no side panel, so a recorded popup takes priority over
 * the tab beside the panel.
 */
async function tabInFront(beside: number): Promise<chrome.tabs.Tab> {
  const recorded = recording()?.tabIds ?? [beside];
  const tabs = (await chrome.tabs.query({})).filter(({ id = -1 }) => recorded.includes(id));
  const popups = await chrome.tabs.query({ windowType: "popup" });
  const popup = tabs.findLast((tab) => popups.some(({ id }) => id === tab.id));
  return popup ?? tabs.find(({ id }) => id === beside) ?? tabs[0] ?? chrome.tabs.get(beside);
}

function editFor(purpose: Purpose, pointed: Pointed, tab: number): Edit {
  if (purpose.type === "retarget" || purpose.type === "addDismissal") return { ...purpose, pointed };
  return { type: "insert", after: purpose.after, what: { type: purpose.type, pointed }, tab, time: Date.now() };
}
