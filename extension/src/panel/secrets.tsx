import type { Ref } from "preact";

interface Props {
  form: Ref<HTMLFormElement>;
  names: string[];
  isHidden: boolean;
  onSubmit(): void;
}

/** Asks for the secrets that a replay needs. The values stay in these fields until the flow or the panel is closed. */
export function SecretsForm({ form, names, isHidden, onSubmit }: Props) {
  const submit = (event: Event) => {
    event.preventDefault();
    onSubmit();
  };
  return (
    <form ref={form} class="card" hidden={isHidden || names.length === 0} onSubmit={submit}>
      {names.map((name) => (
        <label key={name}>
          Secret {name}
          <input type="password" name={name} required autocomplete="off" />
        </label>
      ))}
      <p class="hint">Needed to replay. Kept in memory only, never saved.</p>
      <button type="submit" hidden />
    </form>
  );
}
