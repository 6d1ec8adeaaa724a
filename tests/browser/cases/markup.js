/** A table with a Delete button in each row. The row named `pick` holds the element to learn. */
export function people(rows, pick) {
  const row = ([name, ...cells], index) =>
    `<tr id="row-${index}"><td>${name}</td>${cells.map((cell) => `<td>${cell}</td>`).join("")}
      <td><button id="delete-${index}" data-log="${name}" ${name === pick ? "data-pick" : ""}>Delete</button></td></tr>`;
  return `<h1>People</h1><table><thead><tr><th>Name<th>Seen<th>Status<th></tr></thead><tbody>${rows.map(row).join("")}</table>`;
}

export const alice = ["Alice", "2026-01-02", "Active"];
export const bob = ["Bob", "2026-01-03", "Away"];
export const carol = ["Carol", "2026-01-04", "Active"];

/** Product cards that nothing marks as cards. */
export function products(names, pick) {
  const card = (name) =>
    `<div><span>${name}</span> <span>$${name.length}.00</span>
      <button data-log="${name}" ${name === pick ? "data-pick" : ""}>Add to cart</button></div>`;
  return `<div>${names.map(card).join("")}</div>`;
}

/** Address blocks whose fields have the same labels, and ids that count positions. */
export function addresses(titles, pick) {
  const block = (title, index) =>
    `<fieldset><legend>${title}</legend><label for="f${index}">Street</label>
      <input id="f${index}" data-typed="${title}" ${title === pick ? "data-pick" : ""}></fieldset>`;
  return `<form>${titles.map(block).join("")}</form>`;
}

export const fill = { action: "fill", value: "x" };

export function icon(name) {
  return `<i class="fa fa-${name}" style="display:inline-block;width:16px;height:16px"></i>`;
}

export function later(ms, script) {
  return `<script>setTimeout(() => { ${script} }, ${ms})</script>`;
}
