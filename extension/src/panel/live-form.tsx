// A form whose changes are applied as they are made: on Enter, on leaving a field, and before the panel's next command.
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Field } from "../generated";
import type { Edit, Failure } from "../protocol";
import { Alert } from "../shared/failure";
import { Control } from "../shared/form";
import { noteTyped } from "./typed-edits";
import { ask, edit } from "./worker";

type Values = Record<string, string>;

interface Props {
  fields: Field[];
  /** Receives the changed values, keyed by label. */
  editFor(values: Values): Edit;
  /** For fields that make sense only together. Leaving one of them then applies nothing. */
  isOneValue?: boolean;
  children?: ComponentChildren;
}

export function LiveForm({ fields, editFor, isOneValue = false, children }: Props) {
  /** What the fields show in place of the host's values. `unsent` is the part of it that the host has not taken. */
  const [shown, setShown] = useState<Values>({});
  const [failure, setFailure] = useState<Failure>();
  const own = useRef({ unsent: {} as Values, last: Promise.resolve(true), editFor }).current;
  const [hasTyped, setHasTyped] = useState(false);
  own.editFor = editFor;

  const send = async () => {
    const values = own.unsent;
    if (Object.keys(values).length === 0) return true;
    own.unsent = {};
    const answer = await ask("edit", { edit: own.editFor(values) });
    if ("failure" in answer) own.unsent = { ...values, ...own.unsent };
    setFailure("failure" in answer ? answer.failure : undefined);
    setHasTyped(Object.keys(own.unsent).length > 0);
    return "result" in answer;
  };
  const apply = () => {
    own.last = own.last.then(send);
    return own.last;
  };
  useLayoutEffect(() => (hasTyped ? noteTyped(apply) : undefined), [hasTyped]);
  useLayoutEffect(() => setShown(own.unsent), [JSON.stringify(fields)]);
  // If the form closes on a value that is refused, the panel's own alert says so.
  useLayoutEffect(() => () => void (Object.keys(own.unsent).length > 0 && edit(own.editFor(own.unsent))), []);

  const change = ({ label, kind }: Field, value: string) => {
    own.unsent = { ...own.unsent, [label]: value };
    setShown((before) => ({ ...before, [label]: value }));
    setHasTyped(true);
    if (kind === "flag") void apply();
  };
  const onKeyDown = (event: KeyboardEvent, { kind }: Field) => {
    if (event.key !== "Enter" || event.isComposing || kind === "lines" || (kind === "long" && event.shiftKey)) return;
    event.preventDefault();
    void apply();
  };
  const submit = (event: Event) => {
    event.preventDefault();
    void apply();
  };
  return (
    <form class="fields" onSubmit={submit} onFocusOut={() => isOneValue || apply()}>
      {fields.map((field) => (
        <fieldset key={field.label} onKeyDown={(event) => onKeyDown(event, field)}>
          <Control
            field={{ ...field, value: shown[field.label] ?? field.value }}
            onChange={(value) => change(field, value)}
          />
        </fieldset>
      ))}
      {failure && <Alert failure={failure} />}
      {children && <div class="actions">{children}</div>}
    </form>
  );
}
