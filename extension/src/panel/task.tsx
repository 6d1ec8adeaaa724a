// Shows the progress and the result of the agent's task.
import { useEffect, useRef } from "preact/hooks";
import type { Task } from "../messages";
import { Loading } from "../shared/awaited";
import { Ending, Plan, StepCard } from "../shared/cards";
import { dollars } from "../shared/text";
import { send } from "./worker";

export function TaskView({ task: { run, parts, cards, end } }: { task: Task }) {
  const last = useRef<HTMLDivElement>(null);
  useEffect(() => last.current?.scrollIntoView({ block: "nearest" }), [cards.length, end?.status]);
  const spent = cards.reduce((sum, { usage }) => sum + (usage?.cost ?? 0), 0);
  return (
    <>
      {parts.length > 0 && <Plan parts={parts} />}
      <ol class="steps cards" aria-label="The agent's steps">
        {cards.map((card) => (
          <StepCard key={card.number} run={run} card={card} />
        ))}
      </ol>
      <div ref={last} class="ending">
        {end ? (
          <Ending end={end} steps={cards.length}>
            {end.flow && (
              <div class="actions">
                <button type="button" class="primary" onClick={() => send({ type: "keepTask" })}>
                  Save as flow
                </button>
              </div>
            )}
          </Ending>
        ) : (
          <Loading>{spent > 0 ? `Working · ${dollars(spent)} so far` : "Working"}</Loading>
        )}
      </div>
    </>
  );
}
