import { addresses, alice, bob, carol, fill, icon, later, people, products } from "./markup.js";

const form = (labels, button) =>
  `${labels.map((label, at) => `<p><label>${label} <input name="${"hwd"[at]}"></label>`).join("")}<p>${button}`;
const crowd = (first) => Array.from({ length: 400 }, (_, at) => [`Person ${first + at}`, "2026-01-02", "Active"]);

const palette = (mark) =>
  Array.from({ length: 60 }, (_, at) => `<button style="height: 20px" ${at === 33 ? mark : ""}></button>`).join("");

/** Changes after which the recorded control is still there. */
export const sameControl = {
  "new ids and classes need no heal": {
    before: `<button id="save" class="btn" data-pick>Save</button>`,
    after: `<div class="x"><button id="b_7f3a9" class="css-1k2j3" data-log="it">Save</button></div>`,
    logs: ["it"],
    status: "passed",
  },
  "a button becomes a link with a synonym": {
    before: `<button id="go" data-pick>Sign in</button><button>Help</button>`,
    after: `<button data-log="help">Help</button><nav><a href="#" data-log="it"><b>Log in</b></a></nav>`,
    logs: ["it"],
    status: "healed",
  },
  "a button becomes a clickable container": {
    before: `<button data-pick>Export</button>`,
    after: `<div style="cursor:pointer" data-log="it"><span>Download</span></div>`,
    logs: ["it"],
    status: "healed",
  },
  "a stale id now sits on the opposite button": {
    before: `<button id="primary" data-pick>Approve</button><button id="secondary">Reject</button>`,
    after: `<button id="primary" data-log="reject">Reject</button><button id="secondary" data-log="it">Accept</button>`,
    logs: ["it"],
  },
  "a longer label appears at the old position": {
    before: `<form><button data-pick>Save</button></form>`,
    after: `<form><button data-log="draft">Save as draft</button><button data-log="it">Save changes</button></form>`,
    logs: ["it"],
  },
  "a new menu repeats a link": {
    before: `<p><a href="/users" data-pick>Users</a>`,
    after: `<table><tr><th><a href="/users" data-log="it">Users</a><td><a href="/add">Add</a></table>
      <p><a href="/users" data-log="it">Users</a>`,
    logs: ["it"],
  },
  "a row's checkbox gains a label for screen readers": {
    before: `<table><tr><td><input type="checkbox"><td>Ann<tr><td><input type="checkbox" data-pick><td>Ben</table>`,
    after: `<table><tr><td><input type="checkbox" aria-label="Select Ben for an action" data-log="Ben"><td>Ben
      <tr><td><input type="checkbox" aria-label="Select Ann for an action" data-log="Ann"><td>Ann</table>`,
    logs: ["Ben"],
  },
  "a counter changes": {
    before: `<a href="#" data-pick>Inbox (2)</a>`,
    after: `<p><a href="#" data-log="it">Inbox (14)</a>`,
    logs: ["it"],
    status: "healed",
  },
  "text becomes an icon": {
    before: `<button data-pick>Delete</button><button>Edit</button>`,
    after: `<p><button data-log="edit">${icon("pencil")}</button><button data-log="it">${icon("trash")}</button>`,
    logs: ["it"],
    status: "healed",
  },
  "icons swap places": {
    before: `<button data-pick>${icon("star")}</button><button>${icon("flag")}</button>`,
    after: `<button data-log="flag">${icon("flag")}</button><button data-log="it">${icon("star")}</button>`,
    logs: ["it"],
  },
  "the page is translated": {
    before: `<html lang="en"><h1>Order</h1><button data-testid="pay" data-pick>Pay</button><button>Back</button>`,
    after: `<html lang="de"><h1>Bestellung</h1><button data-log="back">Zurück</button><button data-testid="pay" data-log="it">Bezahlen</button>`,
    logs: ["it"],
  },
  "the page is translated, has no attributes, and its buttons swap places": {
    before: `<html lang="en"><button data-pick>Save</button><button>Cancel</button>`,
    after: `<html lang="fr"><button data-log="cancel">Annuler</button><button data-log="it">Enregistrer</button>`,
    logs: ["it"],
  },
  "the page is translated without saying so": {
    before: form(["Height", "Width", "Depth"], `<button id="go" data-pick>Estimate</button>`),
    after: form(["Korkeus", "Leveys", "Syvyys"], `<button id="go" data-log="it">Arvioi</button>`),
    logs: ["it"],
  },
  "a link's session token changes along with its words": {
    before: `<a href="/careers.html?session=1" data-pick>Jobs</a>`,
    after: `<p><a href="/careers?session=2" data-log="it">Work with us</a>`,
    logs: ["it"],
  },
  "a row is found far down a long table": {
    needsBrowser: true,
    before: people(crowd(0), "Person 200"),
    after: people(crowd(150)).replaceAll("Delete", "Remove"),
    logs: ["Person 200"],
  },
  "a reworded control is found where a quick look does not read": {
    needsBrowser: true,
    before: `<ul>${crowd(0)
      .map(([name], at) => `<li><i></i><i></i><button ${at === 9 ? "data-pick>Sign in" : `>${name}`}</button>`)
      .join("")}</ul>`,
    after: `<ul style="columns: 12">${crowd(0)
      .map(([name], at) => `<li><i></i><i></i><button ${at === 40 ? 'data-log="it">Log in' : `>${name}`}</button>`)
      .join("")}</ul>`,
    logs: ["it"],
  },
  "a link is reworded but leads to the same place": {
    before: `<a href="/careers" data-pick>Jobs</a> <a href="/press">Press</a>`,
    after: `<div><a href="/press" data-log="press">Newsroom</a> <a href="/careers" data-log="it">Work with us</a></div>`,
    logs: ["it"],
    status: "healed",
  },
  "rows are reordered, and their dates and statuses change": {
    before: people([alice, bob, carol], "Bob"),
    after: people([carol, alice, ["Bob", "2027-06-07", "Active"]]),
    logs: ["Bob"],
  },
  "a table becomes cards": {
    before: people([alice, bob], "Bob"),
    after: `<h1>People</h1>${["Bob", "Alice"].map((name) => `<article><h3>${name}</h3><p>Active</p><a href="#" data-log="${name}">Remove</a></article>`).join("")}`,
    logs: ["Bob"],
    status: "healed",
  },
  "a row's button gains the row's name": {
    before: people([alice, bob], "Bob"),
    after: people([bob, alice]).replace(/data-log="(\w+)"/g, '$& aria-label="Delete $1"'),
    logs: ["Bob"],
  },
  "unmarked cards are reordered": {
    before: products(["Mug", "Kettle", "Teapot"], "Kettle"),
    after: products(["Teapot", "Spoon", "Mug", "Kettle"]),
    logs: ["Kettle"],
  },
  "a row's key holds a variable": {
    before: people([alice, bob], "Bob"),
    after: people([alice, bob, carol]),
    edit(flow) {
      flow.variables = { who: "Carol" };
      flow.steps[1].target.fingerprint.row.key = [`$\{who}`];
    },
    logs: ["Carol"],
  },
  "a row's key holds a variable that names a row which was a look-alike": {
    before: people([alice, bob, carol], "Bob"),
    after: people([alice, bob, carol]),
    edit(flow) {
      flow.variables = { who: "Alice" };
      flow.steps[1].target.fingerprint.row.key = ["${who}"];
    },
    logs: ["Alice"],
  },
  "one of many wordless controls is where it was": {
    before: palette("data-pick"),
    after: palette('data-log="it"'),
    logs: ["it"],
    status: "passed",
  },
  "a row without a key is whichever is first": {
    before: people([alice, bob], "Alice"),
    after: people([carol, bob]),
    edit: (flow) => delete flow.steps[1].target.fingerprint.row.key,
    logs: ["Carol"],
  },
  "sections swap places": {
    before: addresses(["Billing", "Shipping"], "Shipping"),
    after: addresses(["Shipping", "Billing"]),
    step: fill,
    logs: ["Shipping=x"],
  },
  "a label moves into the placeholder": {
    before: `<label>Email <input id="a" data-pick></label><label>Phone <input id="b"></label>`,
    after: `<div><input placeholder="Telephone" data-typed="phone"><input placeholder="Your e-mail address" data-typed="it"></div>`,
    step: fill,
    logs: ["it=x"],
    status: "healed",
  },
  "a field is relabelled but posts the same name": {
    before: `<label>Handle <input name="nick" data-pick></label>`,
    after: `<p><label>Motto <input name="motto" data-typed="motto"></label><label>Screen alias <input name="nick" data-typed="it"></label>`,
    step: fill,
    logs: ["it=x"],
  },
  "unlabelled fields are known by the text before them": {
    before: `<table><tr><td>Width<td><input><tr><td>Height<td><input data-pick></table>`,
    after: `<div><span>Height</span><input data-typed="it"></div><div><span>Width</span><input data-typed="width"></div>`,
    step: fill,
    logs: ["it=x"],
  },
  "a form gains a second submit button, a twin": {
    before: `<form id="f"><input aria-label="Title"><input type="submit" value="Save" data-pick></form>`,
    after: `<form id="g"><button data-log="it">Save</button><input aria-label="Title"><button data-log="it">Save</button></form>`,
    logs: ["it"],
  },
  "a control moves into a shadow root": {
    before: `<button id="go" data-pick>Search</button>`,
    after: `<x-bar><template shadowrootmode="open"><button data-log="it">Find</button></template></x-bar>`,
    logs: ["it"],
    status: "healed",
  },
  "the heading is reworded and the form is the same": {
    before: `<h1>Your details</h1><label>Email <input data-pick></label><label>Phone <input></label><button>Save</button>`,
    after: `<h1>Contact</h1><div><label>Phone <input></label><label>Email <input data-typed="it"></label><button>Save</button></div>`,
    step: fill,
    logs: ["it=x"],
  },
  "the control is late, and a near match is there first": {
    needsBrowser: true,
    before: `<form><button data-pick>Save</button></form>`,
    after: `<form><p><button data-log="early">Submit</button></form>
      ${later(300, `document.forms[0].insertAdjacentHTML("beforeend", '<div><button data-log="it">Save</button></div>')`)}`,
    logs: ["it"],
  },
  "identical controls are told apart by order while their number holds": {
    before: `<button>More</button><button data-pick>More</button><button>More</button>`,
    after: `<div><button data-log="1">More</button><button data-log="2">More</button><button data-log="3">More</button></div>`,
    logs: ["2"],
  },
  "a value to read is known by its caption": {
    before: `<dl><dt>Net<dd>5.00<dt>Total<dd data-pick>6.00</dl>`,
    after: `<p><span>Total:</span> <b>6.00</b></p><p><span>Net:</span> <b>5.00</b></p>`,
    step: { action: "assertText", text: "6.00" },
    status: "healed",
  },
  "a cell to read is known by its row and column": {
    before: people([alice, bob]).replace("<td>Away", "<td data-pick>Away"),
    after: `<h1>People</h1><table><tr><th>Status<th>Name<tr><td>Away<td>Bob<tr><td>Active<td>Alice</table>`,
    step: { action: "assertText", text: "Away" },
  },
};
