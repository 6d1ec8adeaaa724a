// Replays in the user's tab. The host's engine does the work, through a relay.
import type { Run } from "../messages";
import type { Notice, Signal } from "../protocol";
import { fold } from "./event-log";
import { host } from "./host";
import { failureOf } from "./problem";
import { openRelay, type Relay, releaseOrphanedTabs } from "./relay";
import { state, update } from "./state";

let signal: ((signal: Signal) => void) | undefined;

/** Returns once the replay is under way. */
export async function startReplay(tabId: number, file: string | null, secrets: Record<string, string>): Promise<void> {
  // The file may have been edited, or the host restarted.
  update({ flow: await (file === null ? fold() : host().request("open", { file })), run: null });
  const relay = await openRelay(
    tabId,
    (message) => signal?.({ type: "cdp", message }),
    (type) => signal?.({ type }),
  );
  update({ activity: { type: "replaying", tabId }, run: { current: null, steps: [], end: null } });
  void replay(relay, file, secrets);
}

export function stopReplay(): void {
  signal?.({ type: "stop" });
}

/** The host went down with the last worker, and may have left the tab under the debugger. */
export async function endOrphanedReplay(tabId: number): Promise<void> {
  const problem = { message: "The replay ended because the browser stopped the extension.", remedy: "Replay again." };
  update({ problem });
  await releaseOrphanedTabs(tabId);
  finish("stopped");
}

async function replay(relay: Relay, file: string | null, secrets: Record<string, string>): Promise<void> {
  const request = host().begin("replay", { file, secrets }, (notice) => onNotice(relay, notice));
  signal = request.signal;
  const end = await request.result.catch((error) => update({ problem: failureOf(error) }));
  signal = undefined;
  await relay.close();
  finish(end ?? "stopped");
}

function onNotice(relay: Relay, notice: Notice): void {
  const { run } = state;
  if (notice.type === "cdp") relay.send(notice.message);
  else if (run && notice.type === "stepStarted") update({ run: { ...run, current: notice.number } });
  else if (run && notice.type === "stepFinished") update({ run: { ...run, steps: [...run.steps, notice.step] } });
}

function finish(end: NonNullable<Run["end"]>): void {
  const steps = end === "stopped" ? (state.run?.steps ?? []) : end.steps;
  update({ activity: { type: "idle" }, run: { current: null, steps, end } });
}
