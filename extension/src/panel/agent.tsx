// The Agent view, in which the user gives the agent a task.
import { useLayoutEffect, useState } from "preact/hooks";
import type { ModelChoice } from "../generated";
import { MODEL_KEY, type State } from "../messages";
import { Awaited } from "../shared/awaited";
import { Icon } from "../shared/icon";
import { useAnswer } from "./query";
import { useRemembered } from "./remembered";
import { TaskView } from "./task";
import { send, sendForTab } from "./worker";

const LONGEST_TASK = 2000;

export function AgentView({ state: { task, activity } }: { state: State }) {
  const answer = useAnswer("models", {});
  const isWorking = activity.type !== "idle";
  useLayoutEffect(() => {
    const stop = (event: KeyboardEvent) => isWorking && event.key === "Escape" && send({ type: "stop" });
    addEventListener("keydown", stop);
    return () => removeEventListener("keydown", stop);
  }, [isWorking]);
  return (
    <>
      <Awaited answer={answer}>
        {(known) => <TaskForm {...known} last={task?.text ?? ""} isWorking={isWorking} />}
      </Awaited>
      {task && <TaskView task={task} />}
    </>
  );
}

interface Props {
  models: ModelChoice[];
  spendCap: number;
  last: string;
  isWorking: boolean;
}

function TaskForm({ models, spendCap, last, isWorking }: Props) {
  const [text, setText] = useState(last);
  const [chosen, choose] = useRemembered(MODEL_KEY);
  const model = models.find(({ id }) => id === chosen) ?? models.find(({ missingKey }) => !missingKey) ?? models[0];
  const canStart = !isWorking && text.trim() !== "" && model?.missingKey === null;
  const start = (event: Event) => {
    event.preventDefault();
    if (!canStart) return;
    choose(model.id);
    void sendForTab((tabId) => ({ type: "task", tabId, text, model: model.id }));
  };
  const onKey = (event: KeyboardEvent) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && start(event);
  return (
    <form class={isWorking ? "fields task working" : "fields task"} onSubmit={start} onKeyDown={onKey}>
      <label>
        Task
        <textarea
          maxLength={LONGEST_TASK}
          placeholder="Add two mugs to the basket"
          readOnly={isWorking}
          value={text}
          onInput={(event) => setText(event.currentTarget.value)}
        />
      </label>
      <label hidden={isWorking}>
        Model
        <select value={model?.id} onChange={(event) => choose(event.currentTarget.value)}>
          {models.map(({ id, prices }) => (
            <option key={id} value={id}>
              {id} · {priceOf(prices)}
            </option>
          ))}
        </select>
      </label>
      <p class={model?.missingKey ? "hint healed" : "hint"} hidden={isWorking}>
        {model?.missingKey ? (
          <>
            It needs a key. In a terminal, run <code>surefoot secret set {model.missingKey}</code>.
          </>
        ) : (
          `Prices are for a million tokens. A task may cost up to $${spendCap}. The model is sent the text and screenshots of this tab.`
        )}
      </p>
      <div class="actions">
        {isWorking ? (
          <button key="stop" type="button" class="danger" onClick={() => send({ type: "stop" })}>
            <Icon name="stop" /> Stop
          </button>
        ) : (
          <button key="start" type="submit" class="primary" disabled={!canStart}>
            <Icon name="play" /> Start
          </button>
        )}
        <span class="hint">
          {isWorking ? "Escape" : `${navigator.platform.startsWith("Mac") ? "⌘" : "Ctrl"}+Enter`}
        </span>
      </div>
    </form>
  );
}

function priceOf(prices: ModelChoice["prices"]): string {
  if (!prices) return "price unknown";
  return prices[0] + prices[1] === 0 ? "free" : `$${prices[0]} in, $${prices[1]} out`;
}
