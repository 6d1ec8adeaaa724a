// A job's events in order, over all of its attempts.
import type { ComponentChildren } from "preact";
import type { Answer, JobEvent } from "../../generated";
import type { Failure } from "../../protocol";
import { Plan, StepCard } from "../../shared/cards";
import { FailureDetails } from "../../shared/failure";
import { FinishedStep } from "../../shared/result";
import { duration } from "../../shared/text";

const ANSWERS: Record<Answer, string> = { no: "Refused", once: "Allowed", always: "Allowed for the rest of the job" };

export function Timeline({ events, isTask }: { events: JobEvent[]; isTask: boolean }) {
  // The id of the current attempt's run, which is needed to load its screenshots.
  let run: string | null = null;
  const items = events.map((event, index) => {
    const { number: key, atMs } = event;
    const note = (words: string, more?: ComponentChildren) => (
      <li key={key} class="note">
        <p class="hint">
          <time>{new Date(atMs).toLocaleTimeString()}</time> {words}
        </p>
        {more}
      </li>
    );
    switch (event.type) {
      case "queued":
        return note("Queued");
      case "started":
        return note(`${event.attempt > 1 ? `Attempt ${event.attempt} started` : "Started"} on ${event.worker}`);
      case "run":
        run = event.run;
        return null;
      // For an agent task, the step events only repeat the action events.
      case "step":
        return event.step && !isTask && <FinishedStep key={key} run={run} result={event.step} isWide />;
      case "plan":
        return note("The agent made a plan", <Plan parts={event.parts.map(({ task }) => task)} />);
      case "action":
        return <StepCard key={key} run={run} card={event.action} />;
      case "question":
        return note(`The agent asked: ${event.question.text}`);
      case "answered":
        return note(event.isUnanswered ? "Refused, since nobody answered in time" : ANSWERS[event.answer]);
      case "retrying":
        return note(
          `To be tried again after ${duration(event.delayMs)}`,
          event.failure && !isExplained(event.failure, events.slice(0, index)) && (
            <div class="card failed">
              <FailureDetails failure={event.failure} />
            </div>
          ),
        );
      default:
        return note("Ended");
    }
  });
  return (
    <ol class="steps cards" aria-label="Timeline">
      {items}
    </ol>
  );
}

/**
 * Returns whether a step of the last attempt already shows this failure. The remedy is compared too, because a job may
 * append to it why it was not retried.
 */
export function isExplained({ message, remedy }: Failure, events: JobEvent[]): boolean {
  return events
    .slice(events.findLastIndex(({ type }) => type === "started"))
    .some(
      (event) =>
        event.type === "step" && event.step?.failure?.message === message && event.step.failure.remedy === remedy,
    );
}
