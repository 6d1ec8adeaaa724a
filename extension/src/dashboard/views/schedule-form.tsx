// The form that adds a schedule, or changes one.
import type { Field, Schedule } from "../../generated";
import { Form } from "../../shared/form";
import { usePathOf } from "../folder";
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
  baseUrl: { label: "Base URL", kind: "text", value: "", hint: "The address to run against, if not each flow's own." },
  catchUp: { label: "Run the latest missed time when a server is back", kind: "flag", value: "false", hint: "" },
} satisfies Record<string, Field>;

type Typed = Record<string, string>;

export function NewSchedule({ onClose }: { onClose(): void }) {
  const add = (typed: Typed) => {
    const { paths, tags, pool, baseUrl, ...times } = read(typed);
    const flows = { paths, tags, pool, options: { baseUrl: baseUrl || null } };
    return ask("POST", `${API}/schedules`, { name: typed[FIELDS.name.label]?.trim(), ...times, flows });
  };
  return (
    <Section title="New schedule">
      <Form fields={Object.values(FIELDS)} action="Add" onSubmit={add} onDone={onClose}>
        <Cancel onClick={onClose} />
      </Form>
    </Section>
  );
}

export function EditSchedule({ schedule, onClose }: { schedule: Schedule; onClose(): void }) {
  const { name, cron, timezone, catchUp, flows } = schedule;
  const fields = [
    { ...FIELDS.paths, value: flows.paths.map(usePathOf()).join("\n") },
    { ...FIELDS.tags, value: flows.tags.join(", ") },
    { ...FIELDS.cron, value: cron },
    { ...FIELDS.timezone, value: timezone },
    { ...FIELDS.pool, value: flows.pool },
    { ...FIELDS.baseUrl, value: flows.options.baseUrl ?? "" },
    { ...FIELDS.catchUp, value: String(catchUp) },
  ];
  // Only what was changed is sent, because a schedule from the command line may name flows that a request cannot.
  const save = (typed: Typed) => {
    const before: Record<string, unknown> = read(Object.fromEntries(fields.map(({ label, value }) => [label, value])));
    const changes = Object.entries(read(typed)).filter(([field, value]) => String(value) !== String(before[field]));
    return ask("PATCH", pathOfSchedule(name), Object.fromEntries(changes));
  };
  return (
    <Section title={`Edit ${name}`}>
      <Form fields={fields} action="Save" onSubmit={save} onDone={onClose}>
        <Cancel onClick={onClose} />
      </Form>
    </Section>
  );
}

export function pathOfSchedule(name: string): string {
  return `${API}/schedules/${encodeURIComponent(name)}`;
}

function Cancel({ onClick }: { onClick(): void }) {
  return (
    <button type="button" onClick={onClick}>
      Cancel
    </button>
  );
}

function read(typed: Typed) {
  const text = (field: keyof typeof FIELDS) => typed[FIELDS[field].label]?.trim() ?? "";
  const list = (field: keyof typeof FIELDS, separator: RegExp) => text(field).split(separator).filter(Boolean);
  return {
    cron: text("cron"),
    timezone: text("timezone") || TIME_ZONE,
    catchUp: text("catchUp") === "true",
    paths: list("paths", /\s*\n\s*/),
    tags: list("tags", /\s*,\s*/),
    pool: text("pool") || DEFAULT_POOL,
    baseUrl: text("baseUrl"),
  };
}
