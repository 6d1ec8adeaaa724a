import { useState } from "preact/hooks";
import type { State } from "../messages";
import { Confirm } from "../shared/confirm";
import { send } from "./worker";

export function SaveForm({
  needsName,
  suggested,
  clash,
  isHidden,
}: {
  needsName: boolean;
  suggested: string;
  clash: State["clash"];
  isHidden: boolean;
}) {
  const [name, setName] = useState(suggested);
  const save = (event: Event) => {
    event.preventDefault();
    send({ type: "save", name: needsName ? name : null, replace: false });
  };
  return (
    <form class="save" hidden={isHidden} onSubmit={save}>
      {clash && (
        <Confirm
          action="Replace"
          onConfirm={() => send({ type: "save", name: clash.name, replace: true })}
          onCancel={() => send({ type: "dismiss" })}
        >
          {clash.why === "taken" ? "There is already a flow at " : "Something else has changed "}
          <code>{clash.file}</code>.{" "}
          {clash.why === "taken" ? "Replace it, or cancel and choose another name." : "Replace it with your version?"}
        </Confirm>
      )}
      {needsName ? (
        <label>
          Name
          <input
            required
            maxLength={200}
            autocomplete="off"
            placeholder="What does it test?"
            value={name}
            onInput={(event) => setName(event.currentTarget.value)}
          />
        </label>
      ) : (
        <p>This flow has unsaved changes.</p>
      )}
      <button type="submit">Save</button>
    </form>
  );
}
