// The Options view of a flow: its name, its variables and its rules for dismissing banners.
import type { DraftView, Field } from "../generated";
import { Form } from "../shared/form";
import { ExportForm } from "./transfer";
import { ask, edit, sendForTab } from "./worker";

const NEW_NAME = "New variable";
const NEW_VALUE = "Its value";

export function FlowOptions({ flow }: { flow: DraftView }) {
  const field = (label: string, value: string, hint = ""): Field => ({ label, value, hint, kind: "text" });
  const rename = ({ Name: name = "" }: Record<string, string>) => ask("edit", { edit: { type: "rename", name } });
  const setVariables = ({ [NEW_NAME]: name = "", [NEW_VALUE]: value = "", ...kept }: Record<string, string>) =>
    ask("edit", { edit: { type: "variables", variables: [...Object.entries(kept), [name, value]] } });
  const removeVariable = (name: string) =>
    edit({ type: "variables", variables: flow.variables.filter(([other]) => other !== name) });
  const addRule = () =>
    sendForTab((tabId) => ({ type: "pick", tabId, kind: "control", purpose: { type: "addDismissal" } }));
  const variables = [
    ...flow.variables.map(([name, value]) => field(name, value)),
    field(NEW_NAME, ""),
    field(NEW_VALUE, "", `For a new one in each run, use $\{$random}, $\{$number}, $\{$uuid} or $\{$today+7}.`),
  ];
  return (
    <>
      {flow.file && <Form key={flow.name} fields={[field("Name", flow.name)]} action="Rename" onSubmit={rename} />}
      <h2>Variables</h2>
      <Form key={JSON.stringify(flow.variables)} fields={variables} action="Apply" onSubmit={setVariables}>
        {flow.variables.map(([name]) => (
          <button key={name} type="button" class="quiet" onClick={() => removeVariable(name)}>
            Remove {name}
          </button>
        ))}
      </Form>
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
    </>
  );
}
