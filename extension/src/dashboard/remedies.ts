// Surefoot words its advice for the command line, and stores it so with each run. This rewords it for the dashboard.

const TAKE_BACK = "under Heals, Rejected";

const REWORDINGS: [written: string | RegExp, shown: string][] = [
  [
    "Give --base-url, or `baseUrl` in the flow.",
    "Run it with a Base URL, under Flows or in its schedule, or give the flow a `baseUrl`.",
  ],
  [/Run it from a folder that holds that page, or .* --base-url\./, "Run it with the page's folder as its Base URL."],
  ["Check --tag, --exclude-tag and --name.", "Check the schedule's Flows and Tags."],
  ["add the schedule with --catch-up", "edit the schedule so that it runs the latest missed time"],
  ["Choose another name, or replace it.", "Choose another name, or edit that schedule."],
  ["Give a path as /api/v1/flows lists it.", "Give a path as it is listed under Flows."],
  ["`surefoot schedule list` shows them.", "Someone may have removed it."],
  ["with --timezone or as the flow's", "as the flow's"],
  [/, or give the variable with --var \S+=VALUE/, ""],
  [", which --strict does not allow", ", which a strict run does not allow"],
  [/Run (it )?without --no-heal/, "Run it from Flows with healing"],
  [", or lower the threshold with --threshold and review the heal", ", or give the control a test id"],
  [", or run with fewer --jobs", ", or run fewer jobs at once"],
  ["Raise --max-steps, or give a smaller task.", "Give a smaller task, or allow it more steps."],
  [", or the agent's --max-cost", ", or the task's own limit"],
  ["Look at it with `surefoot heals review`", "Look at it under Heals"],
  [/make it the baseline: surefoot heals accept \w+/, "accept it as the baseline under Heals."],
  [/\b[Rr]epair (the flow|it)\b/, "$& (`surefoot repair` on your machine)"],
  ["among the heals", "under Heals"],
  ["`surefoot heals forget` takes a rejection back.", `A rejection can be taken back ${TAKE_BACK}.`],
  ["back with `surefoot heals forget`", `back ${TAKE_BACK}`],
];

const FIELDS_WITH_ADVICE = ["message", "reason", "remedy"];

/** A reviver for `JSON.parse`. A remedy's sentence that still names a flag outside a whole command is left out. */
export function reword(field: string, value: unknown): unknown {
  if (typeof value !== "string" || !FIELDS_WITH_ADVICE.includes(field)) return value;
  const text = REWORDINGS.reduce((text, [written, shown]) => text.replace(written, shown), value);
  if (field !== "remedy") return text;
  const namesAFlag = (sentence: string) => / --[a-z]/.test(sentence.replace(/`[^`]*`|"[^"]*"/g, ""));
  return text
    .split(/(?<=\.) (?=[A-Z`])/)
    .filter((sentence) => !namesAFlag(sentence))
    .join(" ");
}
