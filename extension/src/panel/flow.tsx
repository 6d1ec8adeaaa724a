// One flow: being recorded, waiting to be saved, or being replayed.
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { State } from "../messages";
import type { Flow } from "../protocol";
import { Confirm } from "./confirm";
import { useInheritedFocus } from "./focus";
import { Icon } from "./icon";
import { SaveForm } from "./save";
import { SECRETS_FORM, SecretsForm } from "./secrets";
import { StatusLine } from "./status";
import { Steps } from "./steps";
import { Path } from "./text";
import { activeTab, send } from "./worker";

export function FlowScreen({ flow, state, alerts }: { flow: Flow; state: State; alerts: ComponentChildren }) {
  const { activity, run, clash } = state;
  const [isLeaving, setLeaving] = useState(false);
  const mainButton = useInheritedFocus<HTMLButtonElement>();
  const isIdle = activity.type === "idle";
  const hasSteps = flow.steps.length > 0;
  const isUnsaved = flow.file === null && hasSteps;
  const report = run?.end !== "stopped" && run?.end?.report;

  const close = () => send({ type: "close" });
  const replay = async (secrets: Record<string, string>) => send({ type: "replay", tabId: await activeTab(), secrets });
  return (
    <>
      <header>
        <button
          type="button"
          class="quiet square"
          aria-label="All flows"
          title="All flows"
          disabled={!isIdle}
          onClick={isUnsaved ? () => setLeaving(true) : close}
        >
          <Icon name="back" />
        </button>
        <h1 title={flow.name}>{flow.file === null ? "New flow" : flow.name}</h1>
        {isIdle ? (
          <button type="submit" class="primary" ref={mainButton} form={SECRETS_FORM} disabled={!hasSteps}>
            <Icon name="play" /> Replay
          </button>
        ) : (
          <button type="button" class="danger" ref={mainButton} onClick={() => send({ type: "stop" })}>
            <Icon name="stop" /> Stop
          </button>
        )}
      </header>
      <StatusLine flow={flow} activity={activity} run={run} />
      <div class="pinned">
        {alerts}
        {isLeaving && isIdle && isUnsaved && (
          <Confirm action="Discard" onConfirm={close} onCancel={() => setLeaving(false)}>
            This recording is not saved. Discard it?
          </Confirm>
        )}
      </div>
      <main>
        <SecretsForm names={flow.missingSecrets} isHidden={!isIdle} onSubmit={replay} />
        <Steps flow={flow} run={run} isRecording={activity.type === "recording"} />
      </main>
      <footer>
        {isUnsaved && <SaveForm clash={clash} isHidden={!isIdle} />}
        {flow.file && <Path label="File" path={flow.file} />}
        {report && <Path label="Report" path={report} />}
      </footer>
    </>
  );
}
