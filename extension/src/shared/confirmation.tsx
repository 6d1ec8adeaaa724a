// The card in which the agent or a replay asks the user for permission to continue.
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import type { Answer, Question } from "../generated";

const ALWAYS: Partial<Record<string, string>> = {
  submit: "Allow all submitting",
  delete: "Allow all deleting",
  pay: "Allow all paying",
};

interface Props {
  confirmation: Pick<Question, "about" | "text">;
  onAnswer(answer: Answer): void;
}

/** The Refuse button gets the focus, so that a stray key press cannot allow anything. */
export function ConfirmationCard({ confirmation: { about, text }, onAnswer }: Props) {
  const question = useId();
  const refuse = useRef<HTMLButtonElement>(null);
  // Do not take the focus for a hand-over, because the user is about to work in the page.
  useLayoutEffect(() => void (about !== "handOver" && refuse.current?.focus()), [text]);
  const answer = (answer: Answer) => () => onAnswer(answer);
  return (
    <div class="card healed" role="alertdialog" aria-labelledby={question}>
      <p id={question} class="lead">
        {text}
      </p>
      <div class="actions">
        <button type="button" class="primary" onClick={answer("once")}>
          {about === "handOver" ? "I have done it" : "Allow"}
        </button>
        <button type="button" ref={refuse} onClick={answer("no")}>
          Refuse
        </button>
        {ALWAYS[about] && (
          <button type="button" class="quiet" title="For the rest of this task" onClick={answer("always")}>
            {ALWAYS[about]}
          </button>
        )}
      </div>
    </div>
  );
}
