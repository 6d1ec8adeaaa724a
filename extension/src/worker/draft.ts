// Opens, edits, saves and closes the current flow. The host validates each edit and decides what it does.
import type { Edit, Requests } from "../protocol";
import { withHost } from "./host";
import { append, clearJournal, isFull, isHalfFull, LARGEST_JOURNAL_MIB, showFlow, withDraft } from "./journal";
import { Problem } from "./problem";
import { state, update } from "./state";

export async function openFlow(file: string): Promise<void> {
  const opened = await withHost((host) => host.request("read", { file }));
  await clearJournal();
  await append(opened);
  if (!isFull()) return showFlow();
  await clearJournal();
  update({ flow: null });
  throw new Problem({
    message: `${file} is larger than the panel's limit of ${LARGEST_JOURNAL_MIB} MiB.`,
    remedy: "Replay it with `surefoot run`, or split it.",
  });
}

/** Opens the flow anew if its file has been changed elsewhere. */
export async function reloadFlow(): Promise<void> {
  const { file, stamp, isChanged } = state.flow ?? {};
  if (!file || isChanged) return;
  if ((await withHost((host) => host.request("read", { file }))).stamp !== stamp) await openFlow(file);
}

/** Opens a draft that was left unsaved. Its journal keeps the draft's id, so that its file is used again. */
export async function recoverFlow(draft: string): Promise<void> {
  const recovered = await withHost((host) => host.request("recover", { draft }));
  await clearJournal();
  await append({ ...recovered, type: "recovered" }, Date.now(), draft);
  await showFlow();
}

export async function deleteFlow(file: string): Promise<void> {
  await withHost((host) => host.request("delete", { file }));
  await closeFlow();
}

export async function closeFlow(): Promise<void> {
  // Ignore errors: if the host is unavailable, only its cleanup is skipped.
  await withDraft((host) => host.request("discard", {})).catch(() => {});
  await clearJournal();
  update({ flow: null, run: null });
}

export async function applyEdit(edit: Edit): Promise<void> {
  if (!state.flow || state.activity.type === "replaying") {
    throw new Problem({ message: "A flow can be edited only while it is open and not replaying." });
  }
  if (isFull()) throw new Problem({ message: "There is no room for more changes.", remedy: "Save the flow first." });
  await withDraft((host) => host.request("check", { edit }));
  await append({ type: "edited", edit });
  update({ run: null, problem: null });
  await showFlow();
}

/** Accepts or rejects a heal. Accepting rewrites the flow's file, so the open flow is then reloaded. */
export async function decideOnHeal(decision: Requests["decide"]["fields"]): Promise<void> {
  const { flow, activity } = state;
  if (decision.accept && (flow?.isChanged || activity.type !== "idle")) {
    throw new Problem({
      message: "A heal cannot be accepted while the flow has unsaved changes or is in use.",
      remedy: "Stop, and save or discard the changes first.",
    });
  }
  await withHost((host) => host.request("decide", decision));
  if (decision.accept && flow?.file) await reloadFlow();
}

export async function undoOrRedo(type: "undone" | "redone"): Promise<void> {
  await append({ type });
  update({ run: null });
  await showFlow();
}

export async function saveFlow(name: string | null, replace: boolean): Promise<void> {
  const { outcome, file } = await withDraft((host) => host.request("save", { name, replace }));
  if (outcome !== "saved") return update({ clash: { name, file, why: outcome } });
  if (isHalfFull()) return openFlow(file);
  await append({ ...(await withHost((host) => host.request("read", { file }))), type: "saved" });
  await showFlow();
}
