import { fill, icon } from "./markup.js";

const button = (label, more = "") => `<button ${more} data-log="${label}">${label}</button>`;
const picked = (label, more = "") => `<button ${more} data-pick>${label}</button>`;
const REFUSED = /does not mean|too little shows|was a different control/;

/** One button whose label changes, with the attributes that stay. */
const relabelled = (before, after, more) => ({
  before: `<h1>Account</h1><form>${picked(before, more)}</form>`,
  after: `<h1>Account</h1><form>${button(after, more)}</form>`,
});
const refused = (...change) => ({ ...relabelled(...change), says: REFUSED });
const taken = (...change) => ({ ...relabelled(...change), logs: [change[1]] });

const dialog = (title, body, control) =>
  `<div role="dialog"><h2>${title}</h2><p>${body}</p>${control}<button>Cancel</button></div>`;
const question = (text, name, more) =>
  `<p>${text}</p><div><label><input type="radio" name="${name}" ${more}>Yes</label><label><input type="radio" name="${name}">No</label></div>`;
const plans = (names, pick) =>
  `<table><tr>${names.map((name) => `<th>${name}`).join("")}<tr>${names.map((name) => `<td><button data-log="${name}" ${name === pick ? "data-pick" : ""}>Choose</button>`).join("")}</table>`;
const tabs = (current, control) =>
  `<div role="tablist">${["Home", "Work"].map((name) => `<button role="tab" aria-selected="${name === current}">${name}</button>`).join("")}</div>
    <div role="tabpanel">${control}</div>`;
const figures = (pairs, pick) =>
  pairs
    .map(([value, name]) => `<div><b ${name === pick ? "data-pick" : ""}>${value}</b><span>${name}</span></div>`)
    .join("");
const inShell = (title, body) =>
  `<nav>${["Fleet", "Depots", "Payroll", "Ledger"].map((name) => `<a href="/${name}">${name}</a>`).join(" ")}</nav>
    <main><h1>${title}</h1>${body}</main>`;
const email = (more) => `<label>Email <input id="email" name="email" ${more}></label>`;

/** Labels and surroundings that change a little, and either keep their meaning or lose it. */
export const meanings = {
  "Cancel gains an object": refused("Cancel", "Cancel subscription", 'id="cancel"'),
  "an object becomes a part of itself": refused("Refund order", "Refund order deposit"),
  "a test id names only a slot": refused("Escalate", "Resolve", 'data-testid="ticket-workflow"'),
  "a button's value is only a number": refused("Dispatch", "Recall", 'name="transition" value="1"'),
  "an icon turns over": {
    before: `<button id="vote" data-pick>${icon("thumbs-up")}</button>`,
    after: `<button id="vote" data-log="down">${icon("thumbs-down")}</button>`,
    says: REFUSED,
  },
  "a sign-in page keeps the site's menu": {
    before: inShell("Invite a broker", `${email("data-pick")}<button>Invite</button>`),
    after: inShell("Session expired", `${email('data-typed="sign-in"')}<button>Sign in</button>`),
    step: fill,
    says: /on another page/,
  },
  "another record's page has the same controls": {
    before: inShell("Priya Nair", `${picked("Terminate")}<button>Payslips</button>`),
    after: inShell("Tom Okafor", `${button("Terminate")}<button>Payslips</button>`),
    says: /not under "Priya Nair"/,
  },
  "Delete gains an object": refused("Delete", "Delete workspace"),
  "a name gains a word": refused("Admin", "Super Admin"),
  "a name gains a letter": refused("Daniel", "Daniela"),
  "a time is another": refused("Book 10:00", "Book 11:30"),
  "a percentage is another": refused("Apply 10%", "Apply 50%"),
  "a framework names every submit button alike": refused("Recalculate", "Escalate", 'name="commit"'),
  "a test id stays on a button that now destroys": refused("Invite people", "Terminate", 'data-testid="invite"'),
  "a test id stays through new wording": taken("Recalculate", "Work out the totals", 'data-testid="recalculate"'),
  "a test id stays on an opposite that only the dictionary knows": refused("Promote", "Demote", 'data-testid="rank"'),
  "a test id stays on another verb": refused("Approve invoice", "Void invoice", 'data-testid="invoice"'),
  "a test id stays on a toggle": refused("Watch", "Ignore", 'data-testid="watch-toggle"'),
  "a synonym that only the dictionary knows": taken("Reply", "Respond"),
  "a form's submit button says what it saves": taken("Save changes", "Update profile"),
  "a form's submit button saves something else": refused("Submit order", "Save template"),
  "a hint for screen readers goes": taken("Help - opens in a new tab", "Help"),
  "a spelling changes": taken("Customise colours", "Customize colors"),
  "a total in a label changes": refused("Pay $29.00", "Pay $31.50"),
  "a changed label that only a path reaches is a heal": { ...taken("Save", "Save order"), status: "healed" },
  "an amount told it from its neighbours": {
    before: picked("Give $10") + button("Give $50"),
    after: button("Give $20") + button("Give $50"),
    says: REFUSED,
  },
  "amounts swap places": {
    before: picked("Give $10") + button("Give $50"),
    after: button("Give $50") + button("Give $10"),
    logs: ["Give $10"],
  },
  "a badge comes and goes": {
    before: picked(`Inbox <span class="badge">3</span>`),
    after: `<p><a href="#" data-log="it">Inbox <span class="badge">New</span></a>`,
    logs: ["it"],
  },
  "a status that must be visible is another": {
    before: `<span id="state" data-pick>Paid</span>`,
    after: `<span id="state">Partially paid</span>`,
    step: { action: "assertVisible" },
    says: REFUSED,
  },
  "a dialog with no real title asks for something else": {
    before: dialog("Are you sure?", "This deletes the draft.", picked("Yes")),
    after: dialog("Are you sure?", "This deletes your account.", button("Yes")),
    says: /not in the dialog/,
  },
  "a dialog is retitled": {
    before: dialog("Edit user", "", picked("Save")),
    after: dialog("User details", "", button("Save")),
    logs: ["Save"],
  },
  "its section is still there, and another has the same button": {
    before: `<section><h2>Profile</h2>${picked("Save")}</section><section><h2>Security</h2></section>`,
    after: `<section><h2>Profile</h2></section><section><h2>Security</h2>${button("Save")}</section>`,
    says: /not under "Profile"/,
  },
  "it moves out of its section into the page's toolbar": {
    before: `<h1>Me</h1><section><h2>Profile</h2>${picked("Save")}</section>`,
    after: `<h1>Me</h1>${button("Save")}<section><h2>Profile</h2></section>`,
    logs: ["Save"],
  },
  "a section is reworded": {
    before: `<h2>Personal details</h2>${picked("Save")}`,
    after: `<h2>Personal profile</h2>${button("Save")}`,
    logs: ["Save"],
  },
  "the page is another record's": {
    before: `<h1>Project Alpha</h1>${picked("Delete", 'id="delete"')}`,
    after: `<h1>Project Beta</h1>${button("Delete", 'id="delete"')}`,
    says: /not under "Project Alpha"/,
  },
  "a greeting changes": {
    before: `<h1>Good morning, Ann</h1>${picked("New order")}`,
    after: `<h1>Good evening, Ben</h1>${button("New order")}`,
    logs: ["New order"],
  },
  "another tab has the same field": {
    before: tabs("Home", "<label>Phone <input data-pick></label>"),
    after: tabs("Work", `<label>Phone <input data-typed="x"></label>`),
    step: fill,
    says: /not under "Home"/,
  },
  "another question has the same answers": {
    before: question("Do you smoke?", "q1", "data-pick"),
    after: question("Do you drive?", "q1", 'data-log="x"'),
    says: /not under "Do you smoke/,
  },
  "a bare link leads to something else": {
    before: `<a href="/pricing" data-pick>Learn more</a>`,
    after: `<a href="/careers" data-log="x">Learn more</a>`,
    says: /no longer leads to \/pricing/,
  },
  "a plan's column is gone": {
    before: plans(["Basic", "Pro"], "Pro"),
    after: plans(["Basic", "Max"]),
    says: /not in the column "Pro"/,
  },
  "plans swap columns": {
    before: plans(["Basic", "Pro"], "Pro"),
    after: plans(["Pro", "Max", "Basic"]),
    logs: ["Pro"],
  },
  "a figure's caption follows it": {
    before: figures(
      [
        [7, "Orders"],
        [3, "Refunds"],
      ],
      "Orders",
    ),
    after: figures([
      [3, "Refunds"],
      [7, "Orders"],
    ]),
    step: { action: "assertText", text: "7" },
  },
  "that figure is gone": {
    before: figures(
      [
        [7, "Orders"],
        [3, "Refunds"],
      ],
      "Orders",
    ),
    after: figures([
      [7, "Visits"],
      [3, "Refunds"],
    ]),
    step: { action: "assertText", text: "7" },
    says: /It is gone|Its row/,
  },
  "an alert becomes a toast": {
    before: `<div role="alert" data-pick>Saved</div><p>Footer`,
    after: `<p>Footer</p><aside><div class="toast">Saved</div></aside>`,
    step: { action: "assertText", text: "Saved" },
  },
};
