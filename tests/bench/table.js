// What the benchmarks print with.

export function table(header, rows) {
  return [header, header.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

export function median(numbers) {
  return numbers.toSorted((a, b) => a - b)[Math.floor(numbers.length / 2)];
}

/** A row for each kind of case and one for all: its name, its number of cases, and the `cells` of those. */
export function rowsByKind(cases, cells) {
  const kinds = [...new Set(cases.map(({ kind }) => kind))];
  const groups = [...kinds.map((kind) => [kind, cases.filter((each) => each.kind === kind)]), ["**All**", cases]];
  return groups.map(([name, group]) => [name, group.length, ...cells(group)]);
}
