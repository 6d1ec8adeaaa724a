// django-helpdesk, a ticket tracker.
import { join } from "node:path";
import { sqlite } from "../../../browser/support/sqlite.js";
import { fromPyPI, run } from "../install.js";
import { PASSWORD } from "../instance.js";

const MANAGE = join(import.meta.dirname, "helpdesk/manage.py");
const python = ({ installed }) => join(installed, "bin/python");
const manage = (task) => (instance) =>
  run(python(instance), [MANAGE, task], { cwd: instance.folder, env: { ...process.env, PASSWORD } });

const FACTS = `
  select 'ticket ' || title || ' in ' || (select title from helpdesk_queue where id = queue_id) || ', status ' || status
    || ', priority ' || priority || ', owner ' || coalesce((select username from auth_user where id = assigned_to_id), 'none')
    || ', from ' || coalesce(submitter_email, '') || ': ' || coalesce(description, '')
  from helpdesk_ticket
  union all
  select 'comment on ' || (select title from helpdesk_ticket where id = ticket_id) || ': ' || comment
  from helpdesk_followup where comment <> ''`;

const link = (title) => `#ticketTable a:has-text("${title}")`;
const ALL_TICKETS = 'a[href="/tickets/"]';
const COMMENT = "Replaced the pickup roller.";

export default {
  name: "django-helpdesk",
  versions: { recorded: "0.2.23", later: "2.6.1" },
  isSetAside: true,
  install: (version) =>
    version === "recorded"
      ? fromPyPI("helpdesk-0.2.23", ["django-helpdesk==0.2.23", "Django==2.2.28"], "3.7")
      : fromPyPI("helpdesk-2.6.1", ["django-helpdesk==2.6.1", "Django==5.2.20"]),
  create: manage("create"),
  command: (instance) => ({ command: [python(instance), MANAGE, "serve", `${instance.port}`] }),
  facts: ({ folder }) => sqlite(join(folder, "data.sqlite"), FACTS).flat(),
  addOthers: manage("others"),
  removeRecord: manage("remove"),
  flows: {
    tickets: {
      start: "/login/",
      moves: [
        { do: "type", at: "[name=username]", text: "dana" },
        { do: "type", at: "[name=password]", text: PASSWORD },
        { do: "click", at: 'role=button[name="Login"]', wait: link("Laptop battery") },
        { do: "click", at: 'a[href="/tickets/submit/"]', wait: "#id_body" },
        { do: "select", at: "#id_queue", text: "Hardware" },
        { do: "type", at: "#id_title", text: "Monitor flickers at reception" },
        { do: "type", at: "#id_body", text: "It began on Monday." },
        { do: "select", at: "#id_assigned_to", text: "morgan" },
        { do: "click", at: 'button:has-text("Submit Ticket")', wait: ':is(h2, h3):has-text("Monitor flickers")' },
        { do: "check", command: "text", at: ':text-is("It began on Monday.")' },
        { do: "click", at: ALL_TICKETS, wait: link("Laptop battery") },
        { do: "check", command: "visible", at: link("Monitor flickers at reception") },
        {
          do: "click",
          at: link("Printer jams on floor 2"),
          onRecord: true,
          wait: "text=Reported by phone.",
        },
        { do: "click", at: 'button:has-text("Actions")', only: "later" },
        { do: "click", at: 'a[href$="/edit/"]', wait: "#id_description" },
        { do: "check", command: "value", at: "#id_title" },
        { do: "select", at: "#id_priority", text: "2" },
        { do: "type", at: "#id_submitter_email", text: "kim@example.org", clear: true },
        { do: "click", at: 'role=button[name="Save Changes"]', wait: ':is(h2, h3):has-text("Printer jams")' },
        { do: "click", at: "#respond-tab", only: "later" },
        { do: "type", at: "#commentBox", text: COMMENT },
        { do: "click", at: { recorded: "#st_resolved", later: "label[for=st_resolved]" } },
        {
          do: "click",
          at: { recorded: 'button:has-text("Update This Ticket")', later: "#ticket-respond-form button[type=submit]" },
          wait: `:text-is("${COMMENT}")`,
        },
        { do: "check", command: "text", at: `:text-is("${COMMENT}")` },
      ],
    },
  },
};
