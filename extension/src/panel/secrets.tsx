export const SECRETS_FORM = "secrets";

interface Props {
  names: string[];
  isHidden: boolean;
  onSubmit(secrets: Record<string, string>): void;
}

/** The form that Replay submits. What is typed stays in these fields until the flow or the panel is closed. */
export function SecretsForm({ names, isHidden, onSubmit }: Props) {
  const submit = (event: Event & { currentTarget: HTMLFormElement }) => {
    event.preventDefault();
    const fields = [...new FormData(event.currentTarget)];
    onSubmit(Object.fromEntries(fields.map(([name, value]) => [name, String(value)])));
  };
  return (
    <form id={SECRETS_FORM} class="card" hidden={isHidden || names.length === 0} onSubmit={submit}>
      {names.map((name) => (
        <label key={name}>
          Secret {name}
          <input type="password" name={name} required autocomplete="off" />
        </label>
      ))}
      <p class="hint">Needed to replay. Kept in memory only, never saved.</p>
    </form>
  );
}
