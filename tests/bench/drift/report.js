// The drift benchmark's tables.
import { median, rowsByKind, table } from "../table.js";

const CONTENDERS = {
  playwright: "Playwright",
  selectors: "Selectors",
  fingerprint: "+ fingerprint",
  embeddings: "+ embeddings",
  remembered: "+ remembered",
};

export const count = (cases, contender, outcome) =>
  cases.filter(({ outcomes }) => outcomes[contender] === outcome).length;

export function report(cases) {
  const rows = (some, cell) =>
    rowsByKind(some, (group) => Object.keys(CONTENDERS).map((contender) => cell(group, contender, group === some)));
  const found = (group, contender, isAll) => {
    const [right, wrong] = ["right", "wrong"].map((outcome) => count(group, contender, outcome));
    const percent = isAll && group.length > 0 ? ` (${((100 * right) / group.length).toFixed(1)}%)` : "";
    return `${right}${percent}${wrong > 0 ? `, ${wrong} wrong` : ""}`;
  };
  const [present, gone] = [true, false].map((isPresent) => cases.filter((each) => each.isPresent === isPresent));
  const again = cases.filter(({ steps }) => steps.remembered?.heal?.rung === "remembered");
  const [first, second] = [(steps) => steps.embeddings ?? steps.fingerprint, (steps) => steps.remembered].map((step) =>
    median(again.map(({ steps }) => step(steps).durationMs)),
  );
  const header = (first) => [first, "Cases", ...Object.values(CONTENDERS)];
  return [
    table(header("Present: found"), rows(present, found)),
    table(
      header("Gone: wrongly touched"),
      rows(gone, (group, contender) => count(group, contender, "wrong")),
    ),
    again.length > 0 &&
      `Of ${cases.filter(({ steps }) => steps.remembered).length} heals, ${again.length} were remembered. Their steps took ${first} ms at first and ${second} ms then (medians).`,
  ]
    .filter(Boolean)
    .join("\n\n");
}

/** A line for each case that Surefoot missed or got wrong. */
export function mistakes(cases) {
  const isMistake = ({ isPresent, outcomes }) =>
    [outcomes.fingerprint, outcomes.remembered].some((outcome) => outcome !== (isPresent ? "right" : "stopped"));
  return cases.filter(isMistake).map(({ number, kind, page, after, outcomes, steps }) => {
    const { title, heal, failure, selector } = steps.embeddings ?? steps.fingerprint;
    const refused = failure?.attempts.find(({ rung }) => rung === "fingerprint");
    const how = heal
      ? `${heal.confidence.toFixed(2)} ${heal.reasons.join("; ")}`
      : refused
        ? `${refused.proposal}: ${refused.refusal}`
        : (failure?.message ?? selector);
    return `${number} ${outcomes.fingerprint}/${outcomes.remembered} [${kind}] ${page}: ${title} -> ${JSON.stringify(after.label)}: ${how}`;
  });
}
