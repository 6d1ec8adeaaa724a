// Carries out what the panel asks. Each window has a panel, so a command may be out of date when it arrives.
import type { Command } from "../messages";
import { clearLog, fold } from "./event-log";
import { closeHost, host } from "./host";
import { failureOf } from "./problem";
import { showSteps, startRecording, stopRecording } from "./recording";
import { startReplay, stopReplay } from "./replay";
import { state, update } from "./state";

export async function carryOut(command: Command): Promise<void> {
  const { activity, flow } = state;
  const isIdle = activity.type === "idle";
  if (command.type !== "stop") update({ problem: null, clash: null });
  switch (command.type) {
    case "retry":
      // A host reads its settings once, when it starts.
      if (activity.type !== "replaying") closeHost();
      update({ library: { type: "loading" } });
      return refresh();
    case "record":
      if (isIdle && !flow) await startRecording(command.tabId);
      return;
    case "stop":
      if (activity.type === "recording") await stopRecording();
      else stopReplay();
      return;
    case "save":
      if (isIdle && flow?.file === null) await save(command.name, command.replace);
      return;
    case "open":
      if (isIdle && !flow) update({ flow: await host().request("open", { file: command.file }), run: null });
      return;
    case "close":
      if (!isIdle) return;
      update({ flow: null, run: null });
      await clearLog();
      return refresh();
    case "replay":
      if (isIdle && flow) await startReplay(command.tabId, flow.file, command.secrets);
      return;
    case "dismiss":
      return;
  }
}

export async function refresh(): Promise<void> {
  try {
    update({ library: { type: "ready", library: await host().request("list", {}) } });
    await showSteps();
  } catch (error) {
    update({ library: { type: "failed", failure: failureOf(error) } });
  }
}

async function save(name: string, replace: boolean): Promise<void> {
  await fold();
  const result = await host().request("save", { name, replace });
  if ("taken" in result) return update({ clash: { name, file: result.taken } });
  update({ flow: result.saved });
  await clearLog();
}
