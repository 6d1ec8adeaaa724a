import { fill } from "./markup.js";

const act = (name, pick, label = "Delete") =>
  `<button data-log="${name}" ${name === pick ? "data-pick" : ""}>${label}</button>`;
const cells = (texts, tag = "td") => texts.map((text) => `<${tag}>${text}</${tag}>`).join("");

/** Each layout draws these records, and marks the control of the one named `pick`. */
const LAYOUTS = {
  "a grid of fields": (names, pick) =>
    `<table>${names.map((name) => `<tr><td><input value="${name}"><td><input value="2"><td>${act(name, pick)}`).join("")}</table>`,
  "rows whose name is a button": (names, pick) =>
    `<table>${names.map((name) => `<tr><td><button>${name}</button><td>Sales<td>${act(name, pick)}`).join("")}</table>`,
  "a flat CSS grid": (names, pick) =>
    `<div style="display:grid;grid-template-columns:1fr 1fr 1fr">${names.map((name) => `<span>${name}</span><span>$5</span><div>${act(name, pick)}</div>`).join("")}</div>`,
  "lines of bare text": (names, pick) => `<div>${names.map((name) => `${name} ${act(name, pick)}<br>`).join("")}</div>`,
  "a pinned column": (names, pick) => {
    const part = (cell) =>
      `<div>${names.map((name, index) => `<div role="row" aria-rowindex="${index + 1}" style="height:30px"><div role="gridcell">${cell(name)}</div></div>`).join("")}</div>`;
    return `<div role="grid" style="display:flex">${part((name) => name)}${part((name) => act(name, pick))}</div>`;
  },
  "rows of details": (names, pick) =>
    `<table>${names.map((name) => `<tr><td>${name}<td>Sales<tr><td colspan="2">Access: full ${act(name, pick)}`).join("")}</table>`,
  "groups of like rows": (names, pick) =>
    `<table>${names.map((name) => `<tr><th colspan="2">${name}<tr><td>Laptop<td>${act(name, pick)}<tr><td>Phone<td>${act("phone")}`).join("")}</table>`,
  "a category before the name": (names, pick) =>
    `<table><tr>${cells(["Department", "Name", ""], "th")}${names.map((name, index) => `<tr>${cells([["Sales", "Legal", "IT"][index], name, act(name, pick)])}`).join("")}</table>`,
  "a customer before the number": (names, pick) =>
    `<table>${names.map((name, index) => `<tr>${cells([["Acme", "Bolt", "Cord"][index], `INV-70${name.charCodeAt(0)}`, act(name, pick)])}`).join("")}</table>`,
};

const staff = (rows, pick, head = "") =>
  `<table>${head}${rows.map((texts) => `<tr>${cells([...texts, act(texts[0], pick)])}`).join("")}</table>`;
const HEAD = `<tr>${cells(["Name", "Manager", ""], "th")}`;
const item = (name, pick) => `<div><div><span>${name}</span> ${act(name, pick)}</div></div>`;
const sameLinks = (language, label, names, pick) =>
  `<table lang="${language}">${names.map((name) => `<tr><td>${name}<td><a href="#edit" data-log="${name}" ${name === pick ? "data-pick" : ""}>${label}</a>`).join("")}</table>`;

/** Records that are gone or have moved, in the layouts that applications use. */
export const rows = {
  ...Object.fromEntries(
    Object.entries(LAYOUTS).flatMap(([layout, draw]) => {
      const before = draw(["Ann", "Ben", "Cy"], "Ben");
      const moved = layout.includes("before") ? ["Di", "Ben", "Ann"] : ["Ben", "Di", "Cy", "Ann"];
      return [
        [
          `${layout}: another record has its place`,
          { before, after: draw(["Ann", "Di", "Cy"]), says: /not (in the row|under)/ },
        ],
        [`${layout}: the records change around it`, { before, after: draw(moved), logs: ["Ben"] }],
      ];
    }),
  ),
  "the name is left only in another row's other column": {
    before: staff(
      [
        ["Ben", ""],
        ["Cy", "Ann"],
      ],
      "Ben",
      HEAD,
    ),
    after: staff(
      [
        ["Di", "Ben"],
        ["Cy", "Ann"],
      ],
      "",
      HEAD,
    ),
    says: /not in the row or card "Ben"/,
  },
  "the same, in a table without headers": {
    before: staff(
      [
        ["Ben", "Ann"],
        ["Cy", "Eve"],
      ],
      "Ben",
    ),
    after: staff([
      ["Di", "Ben"],
      ["Cy", "Eve"],
    ]),
    says: /not in the row or card "Ben"/,
  },
  "another row comes to mention the name": {
    before: staff(
      [
        ["Ben", "Ann"],
        ["Cy", "Eve"],
      ],
      "Ben",
      HEAD,
    ),
    after: staff(
      [
        ["Cy", "Ben"],
        ["Ben", "Eve"],
      ],
      "",
      HEAD,
    ),
    logs: ["Ben"],
  },
  "a column is put before the name": {
    before: staff(
      [
        ["Ben", "Ann"],
        ["Cy", "Eve"],
      ],
      "Ben",
    ),
    after: staff([
      ["Cy", "Eve"],
      ["Ben", "Ann"],
    ]).replaceAll("<tr>", "<tr><td>Employee"),
    logs: ["Ben"],
  },
  "an address that every row has names no record on a translated page": {
    before: sameLinks("en", "Edit", ["Ann", "Ben", "Cy"], "Ben"),
    after: sameLinks("de", "Bearbeiten", ["Di"]),
    says: /not in the row or card "Ben"/,
  },
  "nor does it where the rows are gone": {
    before: sameLinks("en", "Edit", ["Ann", "Ben", "Cy"], "Ben"),
    after: `<a href="#edit" data-log="page">Edit</a>`,
    says: /not in the row or card "Ben"/,
  },
  "a list of one has another record": {
    before: item("Ben", "Ben"),
    after: item("Di"),
    says: /not in the row or card "Ben"/,
  },
  "a list of one has grown": { before: item("Ben", "Ben"), after: item("Di") + item("Ben"), logs: ["Ben"] },
  "the user's own row is marked": {
    before: staff([["Ann Lee"], ["Bob Marsh"]], "Bob Marsh"),
    after: staff([["Bob Marsh"], ["Ann Lee"]]).replace("Marsh<", "Marsh (you)<"),
    logs: ["Bob Marsh"],
  },
  "a sign is a part of a name": {
    before: staff([["Plasma O+"], ["Saline"]], "Plasma O+"),
    after: staff([["Plasma O-"], ["Saline"]]),
    says: /not in the row or card "Plasma O\+"/,
  },
  "a name is turned round, and a figure changes": {
    before: staff(
      [
        ["Tom Okafor", "48211"],
        ["Priya Nair", "1204"],
      ],
      "Tom Okafor",
    ),
    after: staff([
      ["Nair, Priya", "1204"],
      ["Okafor, Tom", "48930"],
    ]),
    logs: ["Okafor, Tom"],
  },
  "a copy of the record is not the record": {
    before: staff([["Budget"], ["Plan"]], "Budget"),
    after: staff([["Budget (copy)"], ["Plan"]]),
    says: /not in the row or card "Budget"/,
  },
  "a field in a grid of fields follows its row": {
    before: `<table><tr><td><input value="Nut"><td><input name="q"><tr><td><input value="Bolt"><td><input name="q" data-pick></table>`,
    after: `<table><tr><td><input value="Bolt"><td><input name="q" data-typed="Bolt"><tr><td><input value="Nut"><td><input name="q" data-typed="Nut"></table>`,
    step: fill,
    logs: ["Bolt=x"],
  },
};
