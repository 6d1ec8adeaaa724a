// Replays in the user's tab. The host's engine does the work, through a relay.
import type { Command, Run } from "../messages";
import type { Notice, Signal } from "../protocol";
import type { Host } from "./host";
import { withDraft } from "./journal";
import { recordOn } from "./recording";
import { openRelay, type Relay, releaseOrphanedTabs } from "./relay";
import { report, state, update } from "./state";

type Order = Command & { type: "replay" };

let signal: ((signal: Signal) => void) | undefined;

/** Returns once the replay is under way. */
export async function startReplay(order: Order): Promise<void> {
  update({ run: null });
  const host = await withDraft(async (host) => host);
  const relay = await openRelay(
    order.tabId,
    (message) => signal?.({ type: "cdp", message }),
    (type) => signal?.({ type }),
  );
  const run = { id: null, current: null, steps: [], end: null, synthetic: relay.refusal };
  update({ activity: { type: "replaying", tabId: order.tabId }, run });
  void replay(host, relay, order);
}

export function stopReplay(): void {
  signal?.({ type: "stop" });
}

/** The host went down with the last worker, and may have left the tab under the debugger. */
export async function endOrphanedReplay(tabId: number): Promise<void> {
  const problem = { message: "The replay ended because the browser stopped the extension.", remedy: "Replay again." };
  update({ problem });
  await releaseOrphanedTabs(tabId);
  updateRun({ current: null, end: "stopped" });
  update({ activity: { type: "idle" } });
}

async function replay(host: Host, relay: Relay, { secrets, until }: Order): Promise<void> {
  const request = host.begin("replay", { until, secrets }, (notice) => onNotice(relay, notice));
  signal = request.signal;
  const end = await request.result.catch(report);
  signal = undefined;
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
  if (notice.type === "cdp") relay.send(notice.message);
  else if (notice.type === "runBegan") updateRun({ id: notice.run });
  else if (notice.type === "stepStarted") updateRun({ current: notice.step, synthetic });
  else updateRun({ steps: [...(state.run?.steps ?? []), notice.step], synthetic });
}

function updateRun(change: Partial<Run>): void {
  if (state.run) update({ run: { ...state.run, ...change } });
}
