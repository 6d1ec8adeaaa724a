import type { ComponentChildren } from "preact";
import { useId, useState } from "preact/hooks";
import type { Field } from "../generated";
import type { Answer } from "../messages";
import type { Failure } from "../protocol";
import { Alert } from "./failure";

interface Props {
  fields: Field[];
  action: string;
  /** Receives the values, keyed by label. If it fails, the form shows the error and keeps what was typed. */
  onSubmit(values: Record<string, string>): Promise<Answer<unknown>>;
  onDone?(): void;
  children?: ComponentChildren;
}

/** A form whose values the host checks. */
export function Form({ fields, action, onSubmit, onDone, children }: Props) {
  const [typed, setTyped] = useState<Record<string, string>>({});
  const [failure, setFailure] = useState<Failure>();
  const submit = async (event: Event) => {
    event.preventDefault();
    const answer = await onSubmit(Object.fromEntries(fields.map(({ label, value }) => [label, typed[label] ?? value])));
    setFailure("failure" in answer ? answer.failure : undefined);
    if ("result" in answer) onDone?.();
  };
  return (
    <form class="fields" onSubmit={submit}>
      {fields.map((field) => (
        <Control
          key={field.label}
          field={{ ...field, value: typed[field.label] ?? field.value }}
          onChange={(value) => setTyped((before) => ({ ...before, [field.label]: value }))}
        />
      ))}
      {failure && <Alert failure={failure} />}
      <div class="actions">
        <button type="submit" class="primary">
          {action}
        </button>
        {children}
      </div>
    </form>
  );
}

export function Control({
  field: { label, kind, value, hint },
  onChange,
}: {
  field: Field;
  onChange(value: string): void;
}) {
  const id = useId();
  if (kind === "flag") {
    return (
      <label class="flag">
        <input
          type="checkbox"
          checked={value === "true"}
          onChange={(event) => onChange(String(event.currentTarget.checked))}
        />
        {label}
      </label>
    );
  }
  const shared = {
    id,
    value,
    autocomplete: "off",
    spellcheck: false,
    "aria-describedby": `${id}-hint`,
    onInput: (event: { currentTarget: { value: string } }) => onChange(event.currentTarget.value),
  } as const;
  return (
    <div>
      <label for={id}>{label}</label>
      {kind === "text" ? <input {...shared} /> : <textarea {...shared} rows={1} />}
      <p class="hint" id={`${id}-hint`}>
        {hint}
      </p>
    </div>
  );
}
