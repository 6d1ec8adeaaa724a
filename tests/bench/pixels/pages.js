// Business screens of kinds that the saved applications lack: dense forms, toolbars and icons in rows.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "../../browser/support/surefoot.js";

const icon = (name) =>
  readFileSync(join(root, "node_modules/@shoelace-style/shoelace/dist/assets/icons", `${name}.svg`), "utf8");
const each = (names, draw) => names.split("|").map(draw).join("");
const tools = (names) => each(names, (name) => `<button class="tool">${icon(name)}</button>`);
const buttons = (names) => `<p>${each(names, (name) => `<button>${name}</button>`)}</p>`;
const fields = (names) => each(names, (name) => `<div class="field"><label>${name}</label><input></div>`);
const boxes = (names) => each(names, (name) => `<div class="field"><input type="checkbox"> <span>${name}</span></div>`);
const menu = (names) => `<nav>${each(names, (name, at) => `<a href="/${at}/${name}">${name}</a>`)}</nav>`;

const FIRMS =
  "Alder Foods|Birch & Sons|Cobalt Marine|Dunmore Steel|Elgin Paper|Farley Glass|Garnet Tools|Holt Timber|Ingram Seeds|Juniper Labs|Kestrel Air|Lomond Water";
const invoice = (firm, at) =>
  `<tr><td><input type="checkbox"><td>INV-${1040 + at}<td>${firm}<td>2031-03-${10 + at}<td>${(at * 731 + 95) % 4000}.50
    <td>${["Open", "Paid", "Overdue"][at % 3]}<td>${tools("pencil|printer|trash")}<td><a href="/remind/${at}">Remind</a>`;
const ledger = (at) =>
  `<tr><td>${70100 + at * 7}${each("0|1|2|3|4|5|6", (column) => `<td>${column % 2 ? (at * 917 * column) % 9973 : FIRMS.split("|")[(at + Number(column)) % 12]}`)}<td><button>Post</button>`;

const SHARED = `nav { display: flex; gap: 22px; padding: 8px 12px } nav a { color: inherit; text-decoration: none }
  main { padding: 8px 16px } .field { margin: 7px 0 } button { margin-right: 8px; font: inherit } input, select { font: inherit }
  .tool { line-height: 0; padding: 5px; margin: 0 3px } table { border-collapse: collapse } td, th { padding: 3px 14px; text-align: left }`;
const CLASSIC = `${SHARED} body { margin: 0; font: 13px "Liberation Sans"; background: #ece9e0; color: #000 }
  nav { background: #d6d2c4 } label { display: inline-block; width: 140px } fieldset { display: inline-block; vertical-align: top }
  td, th { border: 1px solid #a8a59a } table { background: #fff }`;
const FLAT = `${SHARED} body { margin: 0; font: 14px "DejaVu Sans"; background: #f4f6f8; color: #212529 }
  nav { background: #23405e; color: #fff } label { display: block; margin-bottom: 3px } tr { border-bottom: 1px solid #dee2e6 }
  input:not([type]), select { border: 1px solid #ced4da; border-radius: 5px; padding: 5px 9px; width: 230px; background: #fff }
  button { border: 0; border-radius: 6px; padding: 7px 14px; background: #0d6efd; color: #fff } .tool { background: none; color: #495057 }
  section { display: inline-block; vertical-align: top; background: #fff; padding: 2px 16px; margin: 0 12px 12px 0; border: 1px solid #dee2e6; border-radius: 8px }`;

const BODIES = {
  order: `${menu("File|Edit|Orders|Stock|Reports|Help")}<main>
    <p>${tools("file-earmark-plus|folder2-open|floppy|scissors|zoom-in|zoom-out|arrow-left|arrow-right|lock|gear")}</p>
    ${each("Invoice address|Delivery address", (title) => `<fieldset><legend>${title}</legend>${fields("Company|Street|Town|Postcode")}</fieldset>`)}
    <fieldset><legend>Terms</legend>${fields("Customer|Order date")}${boxes("Express freight|Partial delivery|Tax exempt")}</fieldset>
    ${buttons("Save|Save as draft|Print|Cancel")}</main>`,
  invoices: `${menu("Home|Invoices|Payments|Suppliers|Archive")}<main>${buttons("New invoice|Import|Export")}
    <table><tr>${each("|Number|Supplier|Date|Amount|State||", (name) => `<th>${name}`)}${each(FIRMS, invoice)}</table></main>`,
  plans: `${menu("Overview|Servers|Billing|Team")}<main>
    ${each("Frankfurt|Singapore|Toronto", (site) => `<section><h3>${site}</h3>${fields("Host name|Port")}${boxes("Monitoring")}${buttons("Restart|Shut down")}</section>`)}
    ${buttons("Add server|Download keys")}</main>`,
  ledger: `${menu("Journal|Accounts|Periods|Audit")}<main>${buttons("Reconcile|Close period")}
    <table>${Array.from({ length: 34 }, (_, at) => ledger(at)).join("")}</table></main>`,
};

export const OWN_PAGES = Object.fromEntries(
  Object.entries(BODIES).flatMap(([name, body]) =>
    Object.entries({ classic: CLASSIC, flat: FLAT }).map(([style, css]) => [
      `${style}/${name}`,
      { html: `<!doctype html><html><head></head><body>${body}</body></html>`, css },
    ]),
  ),
);
