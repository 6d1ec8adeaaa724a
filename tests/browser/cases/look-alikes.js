import { addresses, alice, bob, carol, fill, icon, people, products } from "./markup.js";

const dialog = (title, more) => `<div role="dialog"><h2>${title}</h2><button id="ok" ${more}>Delete</button></div>`;

/** Changes after which the recorded control is gone, and something like it is not. */
export const lookAlikes = {
  "the row is gone, and its id is on the next row": {
    before: people([alice, bob, carol], "Bob"),
    after: people([alice, carol]),
    says: /not in the row or card "Bob"/,
  },
  "the only row is another record": {
    before: people([bob], "Bob"),
    after: people([carol]),
    says: /not in the row or card "Bob"/,
  },
  "another row's name only starts the same": {
    before: people([alice, bob], "Bob"),
    after: people([alice, ["Bob Marsh", "2026-01-03", "Away"]]),
    says: /not in the row or card "Bob"/,
  },
  "a notice still names the deleted row": {
    before: people([alice, bob], "Bob"),
    after: `<p role="status"><b>Bob</b> was deleted</p>${people([alice])}`,
    says: /not in the row or card "Bob"/,
  },
  "the card is gone, and one other is left": {
    before: products(["Mug", "Kettle"], "Mug"),
    after: products(["Kettle"]),
    says: /not in the row or card "Mug"/,
  },
  "a list of links has the next record instead": {
    before: `<ul><li><a href="/o/1001" data-pick>Order 1001</a><li><a href="/o/1002">Order 1002</a></ul>`,
    after: `<ul><li><a href="/o/1003" data-log="x">Order 1003</a><li><a href="/o/1002" data-log="y">Order 1002</a></ul>`,
    says: /does not mean "Order 1001"/,
  },
  "the section is gone, and its sibling took its place": {
    before: addresses(["Billing", "Shipping"], "Billing"),
    after: addresses(["Shipping"]),
    step: fill,
    says: /not under "Billing"/,
  },
  "the only section is now another one": {
    before: addresses(["Billing address"], "Billing address"),
    after: addresses(["Shipping address"]),
    step: fill,
    says: /not under "Billing address"/,
  },
  "the field is gone, and the next one moved up": {
    before: `<form><p><label>Nickname <input data-pick></label><p><label>Motto <input></label></form>`,
    after: `<form><p><label>Motto <input data-typed="x"></label></form>`,
    step: fill,
    says: /"Motto", which was a different control/,
  },
  "the label says the opposite under the same test id": {
    before: `<button data-testid="main" id="main" data-pick>Enable alerts</button>`,
    after: `<button data-testid="main" id="main" data-log="x">Disable alerts</button>`,
    says: /does not mean "Enable alerts"/,
  },
  "the label names another object under the same id": {
    before: `<button id="danger" data-pick>Delete draft</button>`,
    after: `<button id="danger" data-log="x">Delete account</button>`,
    says: /does not mean "Delete draft"/,
  },
  "the label is unrelated under the same id": {
    before: `<button id="main" data-pick>Recalculate</button>`,
    after: `<button id="main" data-log="x">Escalate</button>`,
    says: /too little shows/,
  },
  "only the longer sibling is left": {
    before: `<form><button data-pick>Save</button><button>Save template</button></form>`,
    after: `<form><button data-log="x">Save template</button></form>`,
    says: /which was a different control/,
  },
  "an icon is now another action": {
    before: `<button id="act" data-pick>${icon("pencil")}</button>`,
    after: `<button id="act" data-log="x">${icon("trash")}</button>`,
    says: /does not mean/,
  },
  "a password would go into a plain field": {
    before: `<label>Key <input id="key" type="password" data-pick></label>`,
    after: `<label>Key <input id="key" data-typed="x"></label>`,
    step: fill,
    says: /a field, not a password field/,
  },
  "another dialog has the same button": {
    before: dialog("Delete draft?", "data-pick"),
    after: dialog("Delete account?", 'data-log="x"'),
    says: /not in the dialog "Delete draft\?"/,
  },
  "the dialog did not open, and the page has the same button": {
    before: `<button>Delete</button>${dialog("Delete draft?", "data-pick")}`,
    after: `<button data-log="x">Delete</button>`,
    says: /not in the dialog/,
  },
  "a sign-in page replaced the form": {
    before: `<h1>New supplier</h1><label>Company <input></label><label>Email <input id="email" name="email" data-pick></label><label>Phone <input></label><button>Create</button>`,
    after: `<h1>Welcome back</h1><label>Email <input id="email" name="email" data-typed="x"></label><label>Password <input type="password"></label><button>Sign in</button>`,
    step: fill,
    says: /not under "New supplier"/,
  },
  "the page is translated, and the next button moved up": {
    before: `<html lang="en"><button data-pick>Estimate</button><button>Escalate</button>`,
    after: `<html lang="fi"><button data-log="x">Eskaloi</button>`,
    says: /too little shows/,
  },
  "the page is translated, and the label says the opposite": {
    before: `<html lang="en"><button id="switch" data-pick>Enable</button>`,
    after: `<html lang="de"><button id="switch" data-log="x">Deaktivieren</button>`,
    says: /does not mean "Enable"/,
  },
  "a wordless button is gone, and the next one moved up": {
    before: `<p><button style="height: 20px" data-pick></button><button style="height: 20px"></button>`,
    after: `<p><button style="height: 20px" data-log="x"></button>`,
    says: /too little shows|there were 2/,
  },
  "the section's opposite has its fields": {
    before: addresses(["Buyer"], "Buyer"),
    after: addresses(["Seller"]),
    step: fill,
    says: /not under "Buyer"/,
  },
  "an error page has the field, with its id": {
    before: `<h1>Order</h1><button>Print</button><button>Ship</button><button>Refund</button>
      ${addresses(["Billing", "Shipping"], "Billing").replaceAll("f0", "billing").replaceAll("f1", "shipping")}`,
    after: `<h1>Something went wrong</h1><label>Street <input id="billing" data-typed="x"></label>`,
    step: fill,
    says: /on another page, "Something went wrong"/,
  },
  "only the icon that always stood beside it is left": {
    before: `<button class="close-panel">${icon("times")}</button><p style="margin: 200px"><button data-pick>Close</button>`,
    after: `<button class="close-panel" data-log="x">${icon("xmark")}</button>`,
    says: /was a different control/,
  },
  "two new controls match equally": {
    before: `<button data-pick>Edit</button>`,
    after: `<p><a href="#" data-log="x">Modify</a> <a href="#" data-log="y">Modify</a>`,
    says: /matches as well/,
  },
  "one of several identical controls is gone": {
    before: `<button data-pick>More</button><button>More</button><button>More</button>`,
    after: `<button data-log="x">More</button><button data-log="y">More</button>`,
    says: /there were 3 where there are now 2/,
  },
  "the control is hidden, and the next wizard page has a namesake": {
    needsBrowser: true,
    before: `<div><button id="finish" data-pick>Next</button></div>`,
    after: `<div hidden><button id="finish">Next</button></div><p><button data-log="x">Next</button>`,
    says: /It is there, but hidden/,
  },
  "an assertion does not go looking for its expected text": {
    before: `<h1 data-pick>Welcome</h1><footer><p>About</p></footer>`,
    after: `<h1>Server error</h1><footer><p>Welcome</p></footer>`,
    step: { action: "assertText", text: "Welcome" },
    needsBrowser: true,
    says: /"expected":""Welcome"","actual":""Server error""/,
  },
  "an assertion does not read another row": {
    before: people([alice, bob]).replace("<td>Active", "<td data-pick>Active"),
    after: people([carol, bob]),
    step: { action: "assertText", text: "Active" },
    says: /not in the row or card "Alice"/,
  },
};
