// Executes the panel's commands. Each window has its own panel, so a command may be out of date when it arrives.
import type { Command, Query } from "../messages";
import {
  applyEdit,
  closeFlow,
  decideOnHeal,
  deleteFlow,
  openFlow,
  recoverFlow,
  reloadFlow,
  saveFlow,
  undoOrRedo,
} from "./draft";
import { answerRepair, confirm, stopDriving } from "./drive";
import { removeHighlight } from "./highlight";
import { closeHost, withHost } from "./host";
import { withDraft } from "./journal";
import { refresh } from "./library";
import { insert, startPicking, stopPicking } from "./picking";
import { pauseRecording, recordNewFlow, recordOn, recordTab, resumeRecording, stopRecording } from "./recording";
import { startRepair, startReplay } from "./replay";
import { recording, state, update } from "./state";
import { keepTask, startTask } from "./task";

export async function carryOut(command: Exclude<Command, { type: "highlight" }>): Promise<void> {
  if (command.type === "refresh") return refresh();
  const { activity, flow } = state;
  const isIdle = activity.type === "idle";
  const isEditable = flow && activity.type !== "replaying";
  if (command.type !== "stop") update({ problem: null, clash: null, repaired: null });
  if (command.type !== "dismiss") await Promise.all([stopPicking(), removeHighlight()]);
  switch (command.type) {
    case "retry":
      // Restart the host, because it reads its settings only at startup.
      if (activity.type !== "replaying") closeHost();
      update({ library: { type: "loading" } });
      return refresh();
    case "record":
      if (isIdle)
        await (flow?.steps.length || flow?.file
          ? recordOn([command.tabId], command.after)
          : recordNewFlow(command.tabId));
      return;
    case "recordTab":
      if (recording()?.pausedAt === null) await recordTab(command.tabId);
      return;
    case "pause":
      return pauseRecording();
    case "resume":
      return resumeRecording();
    case "stop":
      return recording() ? stopRecording() : stopDriving();
    case "save":
      if (isIdle && flow) await saveFlow(command.name, command.replace);
      return;
    case "open":
      if (isIdle && !flow) await openFlow(command.file);
      return;
    case "close":
      if (!isIdle || (flow?.isChanged && !command.discards)) return;
      await closeFlow();
      return refresh();
    case "deleteFlow":
      if (isIdle && flow?.file) await deleteFlow(flow.file);
      return refresh();
    case "recover":
      if (isIdle && !flow) await recoverFlow(command.draft);
      return;
    case "abandon":
      await withHost((host) => host.request("abandon", { draft: command.draft }));
      return refresh();
    case "edit":
      return applyEdit(command.edit);
    case "insert":
      return insert(command);
    case "undo":
    case "redo":
      if (isEditable) await undoOrRedo(command.type === "undo" ? "undone" : "redone");
      return;
    case "pick":
      if (isEditable) await startPicking(command.tabId, command.kind, command.purpose);
      return;
    case "replay":
    case "repair":
      if (!isIdle || !flow) return;
      await reloadFlow();
      return command.type === "replay" ? startReplay(command) : startRepair(command);
    case "repairAnswer":
      return answerRepair(command.answer);
    case "task":
      if (isIdle && !flow) await startTask(command);
      return;
    case "keepTask":
      if (isIdle && !flow) await keepTask();
      return;
    case "answer":
      return confirm(command.answer);
    case "dismiss":
    case "cancelPick":
      return;
  }
}

export async function answer(query: Query): Promise<unknown> {
  switch (query.type) {
    case "edit":
      return applyEdit(query.fields.edit);
    case "decide":
      return decideOnHeal(query.fields);
    case "fields":
      return withDraft((host) => host.request(query.type, query.fields));
    case "saveSettings":
      await withHost((host) => host.request(query.type, query.fields));
      return refresh();
    case "import":
      return withHost((host) => host.request(query.type, query.fields)).finally(refresh);
    default:
      return withHost((host) => host.request(query.type, query.fields));
  }
}
