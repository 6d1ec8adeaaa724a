// Replays and repairs in the user's tab. The host's engine does the work, through a relay.
import { type Command, MODEL_KEY, type Run } from "../messages";
import type { Notice } from "../protocol";
import { reloadFlow } from "./draft";
import { drive, relayFor } from "./drive";
import type { Host } from "./host";
import { append, showFlow, withDraft } from "./journal";
import { recordOn } from "./recording";
import { type Relay, releaseOrphanedTabs } from "./relay";
import { report, state, update } from "./state";

type ReplayCommand = Command & { type: "replay" };

/** Returns once the replay is under way. */
export async function startReplay(command: ReplayCommand): Promise<void> {
  void replay(...(await begin(command.tabId)), command);
}

/** Returns once the repair is under way. */
export async function startRepair({ tabId, secrets }: Command & { type: "repair" }): Promise<void> {
  void repair(...(await begin(tabId)), secrets);
}

async function begin(tabId: number): Promise<[Host, Relay]> {
  update({ run: null });
  const host = await withDraft(async (host) => host);
  const relay = await relayFor(tabId);
  const run = { id: null, current: null, steps: [], end: null, synthetic: relay.refusal };
  update({ activity: { type: "replaying", tabId }, run });
  return [host, relay];
}

async function repair(host: Host, relay: Relay, secrets: Record<string, string>): Promise<void> {
  update({ repair: { type: "running" } });
  const end = await drive([host, relay], "repair", { secrets }, (notice) => {
    if (notice.type === "repair") update({ repair: notice.prompt });
    // A step that is taken again loses its earlier result.
    if (notice.type === "stepStarted") updateRun({ steps: state.run?.steps.filter(({ id }) => id !== notice.step) });
    onNotice(relay, notice);
  });
  await relay.close();
  await reloadFlow().catch(report);
  update({ repair: null, repaired: end ?? null, run: null, activity: { type: "idle" } });
}

/** Cleans up a replay that a restart of the worker interrupted. The host exited, but the debugger may be attached. */
export async function endOrphanedReplay(tabId: number): Promise<void> {
  const problem = { message: "The replay ended because the browser stopped the extension.", remedy: "Replay again." };
  update({ problem, confirmations: [], repair: null, task: state.task?.end ? state.task : null });
  await releaseOrphanedTabs(tabId);
  updateRun({ current: null, end: "stopped" });
  update({ activity: { type: "idle" } });
}

async function replay(host: Host, relay: Relay, { secrets, until }: ReplayCommand): Promise<void> {
  const { [MODEL_KEY]: chosen } = await chrome.storage.local.get(MODEL_KEY);
  const fields = { until, secrets, model: typeof chosen === "string" ? chosen : null };
  const end = await drive([host, relay], "replay", fields, (notice) => onNotice(relay, notice));
  const [used, synthetic] = [relay.tabIds(), relay.refusal];
  await relay.close();
  if (until !== null && end && end.status !== "failed") {
    const open = (await chrome.tabs.query({})).map(({ id }) => id);
    await recordOn(
      used.filter((tabId) => open.includes(tabId)),
      until,
    ).catch(report);
    if (state.activity.type === "recording") return;
  }
  updateRun({ current: null, synthetic, end: end ?? "stopped", ...(end && { steps: end.steps }) });
  update({ activity: { type: "idle" } });
}

function onNotice(relay: Relay, notice: Notice): void {
  const synthetic = relay.refusal;
  if (notice.type === "performed") void append({ type: "edited", edit: notice.edit }).then(showFlow).catch(report);
  else if (notice.type === "runBegan") updateRun({ id: notice.run });
  else if (notice.type === "stepStarted") updateRun({ current: notice.step, synthetic });
  else if (notice.type === "stepFinished") updateRun({ steps: [...(state.run?.steps ?? []), notice.step], synthetic });
}

function updateRun(change: Partial<Run>): void {
  if (state.run) update({ run: { ...state.run, ...change } });
}
