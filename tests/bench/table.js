// Helpers that format the benchmarks' results as Markdown tables.

export function table(header, rows) {
  return [header, header.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

export function median(numbers) {
  return numbers.toSorted((a, b) => a - b)[Math.floor(numbers.length / 2)];
}

/** Returns a row for each kind of case and a total row. Each has the name, the number of cases and `cells(group)`. */
export function rowsByKind(cases, cells) {
  const kinds = [...new Set(cases.map(({ kind }) => kind))];
  const groups = [...kinds.map((kind) => [kind, cases.filter((each) => each.kind === kind)]), ["**All**", cases]];
  return groups.map(([name, group]) => [name, group.length, ...cells(group)]);
}
