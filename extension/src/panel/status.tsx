import type { DraftView, Status } from "../generated";
import type { Run, State } from "../messages";
import { Icon } from "../shared/icon";
import { count, duration } from "../shared/text";

const WORDS: Record<Status, string> = { passed: "Passed", healed: "Healed", failed: "Failed", skipped: "Skipped" };

interface Props {
  flow: DraftView;
  activity: State["activity"];
  run: Run | null;
  repair: State["repair"];
}

/** A one-line summary of the current activity, which screen readers also announce. */
export function StatusLine(props: Props) {
  const { tone, mark, word, detail } = summarise(props);
  return (
    <p class={`status ${tone}`} role="status">
      {mark} <strong>{word}</strong> <span>{detail}</span>
    </p>
  );
}

function summarise({ flow, activity, run, repair }: Props) {
  const steps = count(flow.steps.length, "step");
  if (activity.type === "recording") {
    if (activity.pausedAt) return { tone: "", mark: <Icon name="pause" />, word: "Paused", detail: steps };
    return { tone: "failed", mark: <span class="pulse" />, word: "Recording", detail: steps };
  }
  if (repair && repair.type !== "running") {
    return { tone: "running", mark: <Icon name="pause" />, word: "Repairing", detail: "waiting for you" };
  }
  if (!run) return { tone: "", word: flow.isChanged || flow.file === null ? "Not saved" : "Saved", detail: steps };
  if (!run.end) {
    const number = flow.steps.findIndex(({ id }) => id === run.current || run.current?.startsWith(`${id}/`)) + 1;
    const detail = number === 0 ? "starting" : `step ${number} of ${flow.steps.length}`;
    return { tone: "running", mark: <span class="spinner" />, word: repair ? "Repairing" : "Replaying", detail };
  }
  if (run.end === "stopped") return { tone: "", word: "Stopped", detail: `after ${run.steps.length} of ${steps}` };

  const { status, durationMs, usage } = run.end;
  const tally = ["passed", "healed", "failed"].flatMap((word) => {
    const number = run.steps.filter((step) => step.status === word).length;
    return number > 0 ? [`${number} ${word}`] : [];
  });
  const detail = [tally.join(", "), duration(durationMs), usage].filter(Boolean).join(" · ");
  return { tone: status, mark: <Icon name={status} />, word: WORDS[status], detail };
}
