import type { Field } from "../../generated";
import { Form } from "../../shared/form";
import { Section } from "../parts";
import { API, ask } from "../server";
import { DEFAULT_POOL } from "../shapes";
import { TIME_ZONE } from "../time";

const FIELDS = {
  name: { label: "Name", kind: "text", value: "", hint: "Such as nightly." },
  paths: {
    label: "Flows",
    kind: "lines",
    value: ".",
    hint: "Files or folders, one to a line. A dot is the whole flows folder.",
  },
  tags: { label: "Tags", kind: "text", value: "", hint: "Only the flows that have one of these. Separated by commas." },
  cron: { label: "Cron", kind: "text", value: "0 2 * * *", hint: "Minute, hour, day, month and weekday." },
  timezone: { label: "Time zone", kind: "text", value: TIME_ZONE, hint: "Such as Europe/Zurich." },
  pool: { label: "Pool", kind: "text", value: DEFAULT_POOL, hint: "The workers that are to run it." },
  catchUp: { label: "Run the latest missed time when a server is back", kind: "flag", value: "false", hint: "" },
} satisfies Record<string, Field>;

export function NewSchedule({ onClose }: { onClose(): void }) {
  return (
    <Section title="New schedule">
      <Form fields={Object.values(FIELDS)} action="Add" onSubmit={add} onDone={onClose}>
        <button type="button" onClick={onClose}>
          Cancel
        </button>
      </Form>
    </Section>
  );
}

function add(typed: Record<string, string>) {
  const text = (field: keyof typeof FIELDS) => typed[FIELDS[field].label]?.trim() ?? "";
  const list = (field: keyof typeof FIELDS, separator: RegExp) => text(field).split(separator).filter(Boolean);
  return ask("POST", `${API}/schedules`, {
    name: text("name"),
    cron: text("cron"),
    timezone: text("timezone") || TIME_ZONE,
    catchUp: text("catchUp") === "true",
    flows: { paths: list("paths", /\s*\n\s*/), tags: list("tags", /\s*,\s*/), pool: text("pool") || DEFAULT_POOL },
  });
}
