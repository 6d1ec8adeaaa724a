// The Options view of a flow: its name, its variables and its rules for dismissing banners.
import { useState } from "preact/hooks";
import type { DraftView, Field } from "../generated";
import type { Edit } from "../protocol";
import { Confirm } from "../shared/confirm";
import { LiveForm } from "./live-form";
import { ExportForm } from "./transfer";
import { edit, send, sendForTab } from "./worker";

const NEW_NAME = "New variable";
const NEW_VALUE = "Its value";
const SAFE = "Safe to repeat: a worker may run it again after it has acted";

type Values = Record<string, string>;

export function FlowOptions({ flow }: { flow: DraftView }) {
  const [isDeleting, setDeleting] = useState(false);
  const field = (label: string, value: string, hint = ""): Field => ({ label, value, hint, kind: "text" });
  const rename = ({ Name: name = "" }: Values): Edit => ({ type: "rename", name });
  const setSafe = (values: Values): Edit => ({ type: "safeToRepeat", isSafe: values[SAFE] === "true" });
  const setValues = (values: Values): Edit => ({
    type: "variables",
    variables: flow.variables.map(([name, value]) => [name, values[name] ?? value]),
  });
  const addVariable = ({ [NEW_NAME]: name = "", [NEW_VALUE]: value = "" }: Values): Edit => ({
    type: "variables",
    variables: [...flow.variables, [name, value]],
  });
  const removeVariable = (name: string) =>
    edit({ type: "variables", variables: flow.variables.filter(([other]) => other !== name) });
  const addRule = () =>
    sendForTab((tabId) => ({ type: "pick", tabId, kind: "control", purpose: { type: "addDismissal" } }));
  const newVariable = [
    field(NEW_NAME, ""),
    field(NEW_VALUE, "", `For a new one in each run, use $\{$random}, $\{$number}, $\{$uuid} or $\{$today+7}.`),
  ];
  return (
    <>
      {flow.file && <LiveForm fields={[field("Name", flow.name)]} editFor={rename} />}
      <LiveForm fields={[{ ...field(SAFE, String(flow.safeToRepeat)), kind: "flag" }]} editFor={setSafe} />
      <h2>Variables</h2>
      {flow.variables.length > 0 && (
        <LiveForm fields={flow.variables.map(([name, value]) => field(name, value))} editFor={setValues} />
      )}
      <LiveForm key={flow.variables.length} fields={newVariable} editFor={addVariable} isOneValue>
        <button type="submit">Add the variable</button>
        {flow.variables.map(([name]) => (
          <button key={name} type="button" class="quiet" onClick={() => removeVariable(name)}>
            Remove {name}
          </button>
        ))}
      </LiveForm>
      <h2>Banners and chat widgets</h2>
      <p class="hint">When something is in a step's way, these are clicked. Nothing else is.</p>
      {flow.dismiss.map((rule, index) => (
        <div key={index} class="subhead">
          <span>{rule}</span>
          <button
            type="button"
            class="small"
            aria-label={`Remove ${rule}`}
            onClick={() => edit({ type: "removeDismissal", index })}
          >
            Remove
          </button>
        </div>
      ))}
      <div class="actions">
        <button type="button" onClick={addRule}>
          Pick a button that closes one
        </button>
      </div>
      {flow.file && <ExportForm file={flow.file} isChanged={flow.isChanged} />}
      {flow.file && (
        <div class="actions">
          <button type="button" class="danger" onClick={() => setDeleting(true)}>
            Delete the flow…
          </button>
        </div>
      )}
      {isDeleting && (
        <Confirm action="Delete" onConfirm={() => send({ type: "deleteFlow" })} onCancel={() => setDeleting(false)}>
          Delete <code>{flow.file}</code>? That cannot be undone.
        </Confirm>
      )}
    </>
  );
}
