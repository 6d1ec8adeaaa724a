// I Hate Money, which splits shared expenses, in German.
import { join } from "node:path";
import { sqlite } from "../../../browser/support/sqlite.js";
import { fromPyPI, run } from "../install.js";
import { PASSWORD } from "../instance.js";

const MANAGE = join(import.meta.dirname, "ihatemoney/manage.py");
const python = ({ installed }) => join(installed, "bin/python");
const manage = (task) => (instance) =>
  run(python(instance), [MANAGE, task], { cwd: instance.folder, env: { ...process.env, PASSWORD } });

const FACTS = `
  select 'member ' || name || ', weight ' || weight || ', active ' || activated from person
  union all
  select 'bill ' || what || ', ' || amount || ', paid by ' || (select name from person where id = payer_id) || ', not for '
    || coalesce((select group_concat(name) from person where name in ('Anna', 'Jürgen', 'Marlene', 'Tobias')
      and id not in (select person_id from billowers where bill_id = bill.id)), 'nobody')
  from bill`;

const row = (what) => `#bill_table tr:has(td:text-is("${what}"))`;

export default {
  name: "I Hate Money",
  versions: { recorded: "4.1.5", later: "7.2.1" },
  install: (version) =>
    version === "recorded"
      ? fromPyPI("ihatemoney-4.1.5", ["ihatemoney==4.1.5", "SQLAlchemy==1.3.24", "MarkupSafe==2.0.1"], "3.7")
      : fromPyPI("ihatemoney-7.2.1", ["ihatemoney==7.2.1", "Flask==3.1.3", "SQLAlchemy==2.0.59", "WTForms==3.2.2"]),
  create: manage("create"),
  command: (instance) => ({ command: [python(instance), MANAGE, "serve", `${instance.port}`] }),
  facts: ({ folder }) => sqlite(join(folder, "data.sqlite"), FACTS).flat(),
  addOthers: manage("others"),
  removeRecord: manage("remove"),
  flows: {
    bills: {
      start: "/",
      locale: "de",
      moves: [
        { do: "type", at: "#authentication-form #id", text: "lindenstrasse" },
        { do: "type", at: "#authentication-form #password", text: PASSWORD },
        { do: "click", at: "#authentication-form button", wait: "#bill_table" },
        { do: "click", at: "#new-bill a", wait: "#bill-form #what" },
        { do: "type", at: "#bill-form #what", text: "Wocheneinkauf" },
        { do: "select", at: "#bill-form select[name=payer]", text: "Marlene" },
        { do: "type", at: "#bill-form #amount", text: "62.40" },
        { do: "click", at: '#bill-form input[name=payed_for][value="4"]' },
        { do: "click", at: "#bill-form [name=submit]", wait: row("Wocheneinkauf") },
        { do: "check", command: "text", at: `${row("Wocheneinkauf")} td:nth-child(2)` },
        { do: "click", at: `${row("Stromrechnung März")} a.edit`, onRecord: true, wait: "#what" },
        { do: "check", command: "value", at: "#what" },
        { do: "type", at: "#amount", text: "104.80", clear: true },
        { do: "select", at: "select[name=payer]", text: "Tobias" },
        { do: "click", at: "[name=submit]", wait: "#bill_table" },
        { do: "check", command: "text", at: `${row("Stromrechnung März")} td:nth-child(2)` },
        { do: "click", at: 'nav a[href$="/settle_bills"]', wait: 'nav .active a[href$="/settle_bills"]' },
        { do: "check", command: "visible", at: "#bill_table th" },
        { do: "click", at: 'nav .nav-link[href$="/lindenstrasse/"]', wait: "#new-bill" },
        { do: "click", at: `${row("Kinokarten")} .delete`, onlyOnce: true },
        { do: "click", at: `${row("Kinokarten")} button`, only: "later", wait: ".alert" },
        { do: "type", at: "#add-member-form #name", text: "Sören" },
        { do: "click", at: "#add-member-form button", wait: '.balance-name:has-text("Sören")' },
        { do: "check", command: "visible", at: '.balance-name:has-text("Sören")' },
      ],
    },
  },
};
