// One flow: being recorded, edited or replayed.
import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { DraftView } from "../generated";
import type { Command, State } from "../messages";
import { Confirm } from "../shared/confirm";
import { useInheritedFocus } from "../shared/focus";
import { Icon } from "../shared/icon";
import { RepairCard } from "../shared/repair";
import { Path, Prose } from "../shared/text";
import { Heals } from "./heals";
import { History } from "./history";
import { Notices } from "./notices";
import { FlowOptions } from "./options";
import { SaveForm } from "./save";
import { SecretsForm } from "./secrets";
import { StatusLine } from "./status";
import { Steps } from "./steps";
import { Toolbar } from "./toolbar";
import { applyTyped, useHasTyped } from "./typed-edits";
import { Views } from "./views";
import { send, sendForTab } from "./worker";

const VIEWS = ["Steps", "Options", "Heals", "History"] as const;

export function FlowScreen({ flow, state, alerts }: { flow: DraftView; state: State; alerts: ComponentChildren }) {
  const { activity, run, clash, repair, repaired } = state;
  const isChanged = useHasTyped() || flow.isChanged;
  const [view, setView] = useState<(typeof VIEWS)[number]>("Steps");
  const [selected, setSelected] = useState<string | null>(null);
  const [isLeaving, setLeaving] = useState(false);
  const mainButton = useInheritedFocus<HTMLButtonElement>();
  const secretsForm = useRef<HTMLFormElement>(null);
  const isIdle = activity.type === "idle";
  const report = run?.end !== "stopped" && run?.end?.report;
  const hasFailed = isIdle && run?.steps.some(({ failure }) => failure?.kind === "test");
  const question = repair?.type === "running" ? null : repair;
  const hasHeals = isIdle && run?.steps.some(({ heal, comparison }) => heal?.id ?? comparison?.id);
  useEffect(() => {
    if (flow.unfinished) setSelected(flow.unfinished);
  }, [flow.unfinished]);

  const close = (discards: boolean) => send({ type: "close", discards });
  const start = async (command: (tabId: number, secrets: Record<string, string>) => Command) => {
    // A form that is refused stays open, so that its message can be read.
    if (!(await applyTyped()) || !secretsForm.current?.reportValidity()) return;
    const secrets = Object.fromEntries(
      [...new FormData(secretsForm.current)].map(([name, value]) => [name, String(value)]),
    );
    setView("Steps");
    setSelected(null);
    void sendForTab((tabId) => command(tabId, secrets));
  };
  const replay = (until: string | null) => start((tabId, secrets) => ({ type: "replay", tabId, secrets, until }));
  const startRepair = () => start((tabId, secrets) => ({ type: "repair", tabId, secrets }));
  return (
    <>
      <header>
        <button
          type="button"
          class="quiet square"
          aria-label="All flows"
          title="All flows"
          disabled={!isIdle}
          onClick={() => (isChanged ? setLeaving(true) : close(false))}
        >
          <Icon name="back" />
        </button>
        <h1 title={flow.name}>{flow.file === null ? "New flow" : flow.name}</h1>
        {isIdle ? (
          <button
            type="button"
            class="primary"
            ref={mainButton}
            disabled={flow.steps.length === 0}
            onClick={({ detail }) => detail < 2 && replay(null)}
          >
            <Icon name="play" /> Replay
          </button>
        ) : (
          // Stop takes Replay's place at once, and would get the second click of a double click.
          <button
            type="button"
            class="danger"
            ref={mainButton}
            onClick={({ detail }) => detail < 2 && send({ type: "stop" })}
          >
            <Icon name="stop" /> Stop
          </button>
        )}
      </header>
      <Views names={flow.file ? VIEWS : VIEWS.slice(0, 2)} current={view} onChange={setView} />
      <StatusLine flow={{ ...flow, isChanged }} activity={activity} run={run} repair={repair} />
      {view === "Steps" && <Toolbar flow={flow} state={state} selected={selected} onRepair={startRepair} />}
      <div class="pinned">
        {alerts}
        <Notices state={state} />
        {repaired && (
          <div class={`card ${repaired.isRepaired ? "running" : "healed"}`} role="status">
            <p>
              <Prose text={repaired.summary} /> {repaired.isRepaired && "Press Replay to check it."}
            </p>
          </div>
        )}
        {hasFailed && view === "Steps" && (
          <p class="hint">
            {flow.file && !isChanged ? "Repair" : "Once the flow is saved, Repair"} replays it, and asks you at each
            step that fails.
          </p>
        )}
        {isLeaving && isIdle && isChanged && (
          <Confirm action="Discard" onConfirm={() => close(true)} onCancel={() => setLeaving(false)}>
            {flow.file ? "These changes are not saved. Discard them?" : "This recording is not saved. Discard it?"}
          </Confirm>
        )}
      </div>
      <main>
        <SecretsForm form={secretsForm} names={flow.missingSecrets} isHidden={!isIdle} onSubmit={() => replay(null)} />
        {question && <RepairCard prompt={question} onAnswer={(answer) => send({ type: "repairAnswer", answer })} />}
        {view === "Steps" && !question && (
          <Steps
            flow={flow}
            run={run}
            mode={activity.type}
            selected={selected}
            onSelect={setSelected}
            onRunTo={replay}
          />
        )}
        {view === "Steps" && hasHeals && (
          <button type="button" class="small" onClick={() => setView("Heals")}>
            Review the heals
          </button>
        )}
        {view === "Options" && <FlowOptions flow={flow} />}
        {view === "Heals" && <Heals file={flow.file} library={state.library} />}
        {view === "History" && <History file={flow.file} />}
      </main>
      <footer>
        {isChanged && (
          <SaveForm suggested={flow.name} needsName={flow.file === null} clash={clash} isHidden={!isIdle} />
        )}
        {flow.file && <Path label="File" path={flow.file} />}
        {report && <Path label="Report" path={report} />}
      </footer>
    </>
  );
}
