import { useState } from "preact/hooks";
import type { EditableSettings, Field } from "../generated";
import { NOTIFY_KEY } from "../messages";
import { Awaited } from "../shared/awaited";
import { Form } from "../shared/form";
import { Path } from "../shared/text";
import { useAnswer } from "./query";
import { useRemembered } from "./remembered";
import { ask } from "./worker";

const OFFERED = [
  {
    key: "base_url",
    label: "Base URL",
    hint: "Replays against this address. Empty for the one that each flow was recorded on.",
  },
  { key: "timeout", label: "Timeout", hint: "How long a step may look for its element. Empty for 15s." },
  { key: "screenshots", label: "Screenshots", hint: "all, failures or off. Empty for all." },
  {
    key: "test_id_attributes",
    label: "Test id attributes",
    hint: "Separated by commas, best first. Empty for the usual ones.",
  },
  { key: "flows", label: "Flows folder", hint: "Such as a folder in your repository. Empty for Surefoot's own." },
];

export function SettingsView() {
  const [isSaved, setSaved] = useState(false);
  const save = (typed: Record<string, string>) => {
    setSaved(false);
    return ask("saveSettings", {
      values: Object.fromEntries(OFFERED.map(({ key, label }) => [key, typed[label] ?? ""])),
    });
  };
  return (
    <Awaited answer={useAnswer("settings", {})}>
      {(settings) => (
        <>
          <div onInput={() => setSaved(false)}>
            <Form fields={fieldsOf(settings)} action="Save" onSubmit={save} onDone={() => setSaved(true)}>
              <span role="status">{isSaved && "Saved"}</span>
            </Form>
          </div>
          <Path label="File" path={settings.file} />
          <NotifySwitch />
        </>
      )}
    </Awaited>
  );
}

/** The notification switch. It applies to this browser only, so it is not stored with the host's settings. */
function NotifySwitch() {
  const [isOn, setOn] = useRemembered(NOTIFY_KEY);
  return (
    <>
      <h2>In this browser</h2>
      <label class="flag">
        <input type="checkbox" checked={isOn !== false} onChange={(event) => setOn(event.currentTarget.checked)} />
        Notify me when an unattended job fails
      </label>
    </>
  );
}

function fieldsOf({ values }: EditableSettings): Field[] {
  return OFFERED.map(({ key, label, hint }) => {
    const { value = "", overriddenBy = null } = values[key] ?? {};
    return { label, value, kind: "text", hint: overriddenBy ? `${overriddenBy} overrides this.` : hint };
  });
}
