import { useState } from "preact/hooks";
import type { State } from "../messages";
import { Confirm } from "./confirm";
import { send } from "./worker";

export function SaveForm({ clash, isHidden }: { clash: State["clash"]; isHidden: boolean }) {
  const [name, setName] = useState("");
  const save = (event: Event) => {
    event.preventDefault();
    send({ type: "save", name, replace: false });
  };
  return (
    <form class="save" hidden={isHidden} onSubmit={save}>
      {clash && (
        <Confirm
          action="Replace"
          onConfirm={() => send({ type: "save", name: clash.name, replace: true })}
          onCancel={() => send({ type: "dismiss" })}
        >
          There is already a flow at <code>{clash.file}</code>. Replace it, or cancel and choose another name.
        </Confirm>
      )}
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
      <button type="submit">Save</button>
    </form>
  );
}
