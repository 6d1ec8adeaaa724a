// The window in which `surefoot repair` asks. The host evaluates this in an empty tab, and then calls `exchange`.
import { render } from "preact";
import type { RepairAnswer, RepairPrompt } from "../generated";
import { RepairCard } from "../shared/repair";

let given: RepairAnswer | null = null;

function start(styles: string): void {
  document.title = "Surefoot repair";
  document.head.append(Object.assign(document.createElement("style"), { textContent: styles }));
}

/** Shows the prompt, if there is a new one, and returns the answer that has been given since the last call. */
function exchange(prompt: RepairPrompt | null): RepairAnswer | null {
  const onAnswer = (answer: RepairAnswer) => {
    given ??= answer;
  };
  if (prompt) render(<RepairCard prompt={prompt} onAnswer={onAnswer} />, document.body);
  const answer = given;
  given = null;
  return answer;
}

Object.assign(globalThis, { start, exchange });
