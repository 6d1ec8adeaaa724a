interface Props<Name> {
  names: readonly Name[];
  current: Name;
  onChange(name: NoInfer<Name>): void;
}

/** The row of buttons that switches between a screen's views. */
export function Views<Name extends string>({ names, current, onChange }: Props<Name>) {
  return (
    <nav class="views">
      {names.map((name) => (
        <button
          key={name}
          type="button"
          aria-current={name === current ? "page" : undefined}
          onClick={() => onChange(name)}
        >
          {name}
        </button>
      ))}
    </nav>
  );
}
