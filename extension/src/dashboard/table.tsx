import type { ComponentChildren } from "preact";

interface Props<Row> {
  label: string;
  rows: Row[];
  keyOf(row: Row): string;
  /** The cell renderers, keyed by column heading. The first column is the row header. `false` omits a column. */
  columns: Record<string, false | ((row: Row) => ComponentChildren)>;
  /** Whether all columns but the first hold numbers. In a narrow window, only other tables turn into cards. */
  isNumeric?: boolean;
}

export function Table<Row>({ label, rows, keyOf, columns, isNumeric }: Props<Row>) {
  const shown = Object.entries(columns).flatMap(([heading, draw]) => (draw ? [{ heading, draw }] : []));
  return (
    <table class={isNumeric ? "numeric" : "folding"} aria-label={label}>
      <thead>
        <tr>
          {shown.map(({ heading }) => (
            <th key={heading} scope="col">
              {heading}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr key={keyOf(row)}>
            {shown.map(({ heading, draw }, index) =>
              index === 0 ? (
                <th key={heading} scope="row">
                  {draw(row)}
                </th>
              ) : (
                <td key={heading} data-heading={heading}>
                  {draw(row)}
                </td>
              ),
            )}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
