// The forms that filter a view. The chosen filters are stored in the URL.
import { useLayoutEffect, useState } from "preact/hooks";
import { go, link, type Query, withQuery } from "./address";
import { itemsOf, ONCE, useServer } from "./polling";
import { API } from "./server";
import type { List } from "./shapes";
import { TIME_ZONE } from "./time";

const SPANS = [7, 30, 90, 365];
const USUAL_SPAN = 30;

type Filter = { name: string; label: string } & ({ type: "search" | "date" } | { choices: readonly string[] });

export function Filters({ view, query, filters }: { view: string; query: Query; filters: Filter[] }) {
  const [typed, setTyped] = useState(query);
  useLayoutEffect(() => setTyped(query), [query]);
  const apply = (change: Query) => go(view, { ...typed, ...change, cursor: null });
  const submit = (event: Event) => {
    event.preventDefault();
    apply({});
  };
  const control = (filter: Filter) => {
    const [id, value] = [`filter-${filter.name}`, typed[filter.name] ?? ""];
    return (
      <div key={id}>
        <label for={id}>{filter.label}</label>
        {"type" in filter ? (
          <input
            id={id}
            {...(filter.type === "date" ? { type: "date" } : { type: "search" })}
            value={value}
            onInput={(event) => setTyped({ ...typed, [filter.name]: event.currentTarget.value })}
          />
        ) : (
          <select id={id} value={value} onChange={(event) => apply({ [filter.name]: event.currentTarget.value })}>
            {/* Include the current value, because the URL may name a choice that no longer exists. */}
            {[...new Set(["", ...filter.choices, value])].map((choice) => (
              <option key={choice} value={choice}>
                {choice || "any"}
              </option>
            ))}
          </select>
        )}
      </div>
    );
  };
  return (
    <form class="filters" aria-label="Filters" onSubmit={submit}>
      {filters.map(control)}
      {filters.some((filter) => "type" in filter) && <button type="submit">Filter</button>}
      {isFiltered(query) && <a href={link(view)}>Clear</a>}
    </form>
  );
}

export function isFiltered(query: Query): boolean {
  return Object.keys(query).some((name) => name !== "cursor");
}

export function useNames(of: "workers" | "schedules"): string[] {
  const [answer] = useServer<List<{ name: string }>>(`${API}/${of}`, ONCE);
  return itemsOf(answer).map(({ name }) => name);
}

export function SpanChoice({ view, query }: { view: string; query: Query }) {
  return (
    <select aria-label="Span" value={spanOf(query)} onChange={(event) => go(view, { days: event.currentTarget.value })}>
      {SPANS.map((days) => (
        <option key={days} value={days}>
          Last {days} days
        </option>
      ))}
    </select>
  );
}

/** Returns the API path of the trend or spend totals for the selected number of days. */
export function totalsPath(sum: "trend" | "spend", query: Query): string {
  return withQuery(`${API}/${sum}`, { days: spanOf(query), timezone: TIME_ZONE });
}

function spanOf(query: Query): number {
  return SPANS.find((days) => String(days) === query.days) ?? USUAL_SPAN;
}
