const PATHS = {
  back: "M10 3 5 8l5 5",
  next: "m6 3 5 5-5 5",
  record: "M8 3.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9z",
  stop: "M4 4h8v8H4z",
  play: "M5 3.5v9L12.5 8z",
  pause: "M5.5 4v8m5-8v8",
  add: "M8 3.5v9M3.5 8h9",
  undo: "M5.5 3 2.5 6l3 3M3 6h6.5a3.5 3.5 0 0 1 0 7H7",
  redo: "m10.5 3 3 3-3 3M13 6H6.5a3.5 3.5 0 0 0 0 7H9",
  copy: "M6 6h7.5v7.5H6zM10 3.5v-1H2.5V10h1",
  passed: "m3.5 8.5 3 3 6-7",
  healed: "M2.5 12.5h3c3.5 0 1.5-7 5-7h3M11 3l2.5 2.5L11 8",
  failed: "m4.5 4.5 7 7m0-7-7 7",
  skipped: "M4.5 8h7",
};

const FILLED = ["record", "stop", "play"];

/** A decorative icon. It is hidden from screen readers, because an adjacent label always says the same. */
export function Icon({ name }: { name: keyof typeof PATHS }) {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} fill={FILLED.includes(name) ? "currentColor" : "none"} />
    </svg>
  );
}
