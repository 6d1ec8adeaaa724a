// Days and times, in the browser's time zone.
export const TIME_ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone;

const DAY = { month: "short", day: "numeric" } as const;

export function Time({ ms }: { ms: number }) {
  const date = new Date(ms);
  const year = date.getFullYear() === new Date().getFullYear() ? undefined : "numeric";
  return (
    <time dateTime={date.toISOString()} title={date.toLocaleString([], { dateStyle: "full", timeStyle: "long" })}>
      {date.toLocaleString([], { ...DAY, year, hour: "numeric", minute: "2-digit" })}
    </time>
  );
}

/** Formats a day such as "2026-03-01" as "Mar 1", in the browser's locale. */
export function dayName(day: string): string {
  return new Date(`${day}T12:00`).toLocaleDateString([], DAY);
}

/** Returns the local midnight that starts `day` plus `later` days, in ISO format. Undefined if `day` is invalid. */
export function startOf(day: string | undefined, later = 0): string | undefined {
  const date = new Date(`${day}T12:00`);
  date.setDate(date.getDate() + later);
  return Number.isNaN(date.setHours(0)) ? undefined : date.toISOString();
}
