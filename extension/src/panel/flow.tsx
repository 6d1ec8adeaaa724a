// One flow: being recorded, edited or replayed.
import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { DraftView } from "../generated";
import type { State } from "../messages";
import { Confirm } from "../shared/confirm";
import { useInheritedFocus } from "../shared/focus";
import { Icon } from "../shared/icon";
import { Path } from "../shared/text";
import { Heals } from "./heals";
import { History } from "./history";
import { Notices } from "./notices";
import { FlowOptions } from "./options";
import { SaveForm } from "./save";
import { SecretsForm } from "./secrets";
import { StatusLine } from "./status";
import { Steps } from "./steps";
import { Toolbar } from "./toolbar";
import { Views } from "./views";
import { send, sendForTab } from "./worker";

const VIEWS = ["Steps", "Options", "Heals", "History"] as const;

export function FlowScreen({ flow, state, alerts }: { flow: DraftView; state: State; alerts: ComponentChildren }) {
  const { activity, run, clash } = state;
  const [view, setView] = useState<(typeof VIEWS)[number]>("Steps");
  const [selected, setSelected] = useState<string | null>(null);
  const [isLeaving, setLeaving] = useState(false);
  const mainButton = useInheritedFocus<HTMLButtonElement>();
  const secretsForm = useRef<HTMLFormElement>(null);
  const isIdle = activity.type === "idle";
  const report = run?.end !== "stopped" && run?.end?.report;
  const hasHeals = isIdle && run?.steps.some(({ heal, comparison }) => heal?.id ?? comparison?.id);
  useEffect(() => {
    if (flow.unfinished) setSelected(flow.unfinished);
  }, [flow.unfinished]);

  const close = () => send({ type: "close" });
  const replay = (until: string | null) => {
    if (!secretsForm.current?.reportValidity()) return;
    const secrets = Object.fromEntries(
      [...new FormData(secretsForm.current)].map(([name, value]) => [name, String(value)]),
    );
    setView("Steps");
    setSelected(null);
    void sendForTab((tabId) => ({ type: "replay", tabId, secrets, until }));
  };
  return (
    <>
      <header>
        <button
          type="button"
          class="quiet square"
          aria-label="All flows"
          title="All flows"
          disabled={!isIdle}
          onClick={flow.isChanged ? () => setLeaving(true) : close}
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
            onClick={() => replay(null)}
          >
            <Icon name="play" /> Replay
          </button>
        ) : (
          <button type="button" class="danger" ref={mainButton} onClick={() => send({ type: "stop" })}>
            <Icon name="stop" /> Stop
          </button>
        )}
      </header>
      <Views names={flow.file ? VIEWS : VIEWS.slice(0, 2)} current={view} onChange={setView} />
      <StatusLine flow={flow} activity={activity} run={run} />
      {view === "Steps" && <Toolbar flow={flow} state={state} selected={selected} />}
      <div class="pinned">
        {alerts}
        <Notices state={state} />
        {isLeaving && isIdle && flow.isChanged && (
          <Confirm action="Discard" onConfirm={close} onCancel={() => setLeaving(false)}>
            {flow.file ? "These changes are not saved. Discard them?" : "This recording is not saved. Discard it?"}
          </Confirm>
        )}
      </div>
      <main>
        <SecretsForm form={secretsForm} names={flow.missingSecrets} isHidden={!isIdle} onSubmit={() => replay(null)} />
        {view === "Steps" && (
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
        {view === "Heals" && <Heals file={flow.file} />}
        {view === "History" && <History file={flow.file} />}
      </main>
      <footer>
        {flow.isChanged && (
          <SaveForm suggested={flow.name} needsName={flow.file === null} clash={clash} isHidden={!isIdle} />
        )}
        {flow.file && <Path label="File" path={flow.file} />}
        {report && <Path label="Report" path={report} />}
      </footer>
    </>
  );
}
