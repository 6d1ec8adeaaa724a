// Runs an agent task in the user's tab.
import type { Command, Task } from "../messages";
import type { Notice } from "../protocol";
import { drive, relayFor } from "./drive";
import { host } from "./host";
import { append, clearJournal, showFlow } from "./journal";
import { state, update } from "./state";
import { urlOf } from "./tabs";

/** Returns once the task is under way. */
export async function startTask({ tabId, text, model }: Command & { type: "task" }): Promise<void> {
  const [url, { width, height }] = await Promise.all([urlOf(tabId), chrome.tabs.get(tabId)]);
  const relay = await relayFor(tabId);
  update({ activity: { type: "replaying", tabId }, task: { text, run: null, parts: [], cards: [], end: null } });
  const fields = { task: text, model, url, viewport: width && height ? { width, height } : null };
  void drive([host(), relay], "agent", fields, onNotice).then(async (end) => {
    await relay.close();
    update({ activity: { type: "idle" }, task: state.task && end ? { ...state.task, end } : null });
  });
}

/** Opens what the agent did as a flow that has yet to be saved. */
export async function keepTask(): Promise<void> {
  const flow = state.task?.end?.flow;
  if (!flow) return;
  await clearJournal();
  await append({ type: "made", flow });
  await showFlow();
  if (state.flow) update({ task: null, run: null });
}

function onNotice(notice: Notice): void {
  if (notice.type === "runBegan") updateTask({ run: notice.run });
  else if (notice.type === "planned") updateTask({ parts: notice.parts.map(({ task }) => task) });
  else if (notice.type === "acted") updateTask({ cards: [...(state.task?.cards ?? []), notice.card] });
}

function updateTask(change: Partial<Task>): void {
  if (state.task) update({ task: { ...state.task, ...change } });
}
