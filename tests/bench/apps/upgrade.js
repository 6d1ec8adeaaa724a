// Replays a recording on the application's later version, and gives every step a verdict.
//
// A run stops at its first failure. To reach the steps after it, the failed step is replaced by what the person did on
// the later version, and the flow runs again from fresh data.
import { withInstance } from "./instance.js";
import { capturePairs, isSameElement, logging, usedElements } from "./pairs.js";
import { describeFailure, replay } from "./replay.js";

const isCheck = (step) => /^assert/.test(step.action);

/**
 * Returns a `{ title, verdict, why }` for each recorded step, the `wrong` changes to the data, and the captured `pairs`.
 * A verdict is passed, healed, refused (needlessly), stopped (rightly, since a person could not take it) or wrong.
 */
export async function upgrade(work, application, { moves }, recorded, later, { captures }) {
  const renamed = withVariablesOf(recorded.flow, later);
  const [own, theirs] = [recorded, renamed].map(entriesOf);
  const variables = { ...renamed.flow.variables, ...recorded.flow.variables };
  for (const entry of own) {
    entry.counterpart = counterpartOf(entry, own, theirs);
    entry.isPossible =
      moves[entry.move]?.only !== "recorded" && expectsTheSame(entry.step, entry.counterpart, variables);
    // Nothing depends on these steps, so their failure need not cost another run.
    if (isCheck(entry.step) || moves[entry.move]?.only === "recorded") entry.step = { ...entry.step, soft: true };
  }
  const added = theirs.filter(({ move }) => moves[move]?.only === "later" || !own.some((it) => it.move === move));
  let plan = [...added, ...own].sort((a, b) => a.move - b.move);
  const [wrong, pairs] = [[], []];

  for (;;) {
    const flow = { ...recorded.flow, variables, steps: plan.map(({ step }) => step) };
    const run = await withInstance(application, "later", (instance) =>
      replay(work, application, instance, flow, later, logging(captures)),
    );
    wrong.push(...run.wrong);
    const isOpen = (entry, at) => own.includes(entry) && !entry.verdict && run.steps[at].status !== "skipped";
    const reached = plan.map((entry, at) => (isOpen(entry, at) ? entry : undefined));
    const used = usedElements(run.log);
    for (const [at, entry] of reached.entries()) if (entry) Object.assign(entry, judge(entry, run.steps[at], used[at]));
    if (captures) pairs.push(...capturePairs(run.log, reached));

    const isMistake = (entry, at) =>
      (run.steps[at].status === "failed" && !entry.step.soft) || (reached[at] && entry.verdict === "wrong");
    const stop = plan.findIndex(isMistake);
    if (stop < 0) break;
    const failed = plan[stop];
    if (!own.includes(failed)) {
      const why = `the later version's own recording failed at ${describeFailure(run.steps[stop])}`;
      for (const entry of own.filter((it) => !it.verdict)) Object.assign(entry, { verdict: "refused", why });
      break;
    }
    for (const entry of plan.slice(stop + 1)) entry.verdict = undefined;
    plan = repaired(plan, failed, theirs);
  }
  const steps = own.map(({ title, step, verdict, why, proof }) => ({ title: title ?? step.id, verdict, why, proof }));
  return { steps, wrong: [...new Set(wrong)], pairs: [...new Map(pairs.map((pair) => [pair.name, pair])).values()] };
}

function entriesOf({ flow, moves }) {
  return flow.steps.map((step, at) => ({ step, move: moves[at] }));
}

/** Renames the later recording's variables to those that hold the same value in `flow`, and sets its step ids apart. */
function withVariablesOf(flow, later) {
  const nameOf = (value) => Object.keys(flow.variables ?? {}).find((name) => flow.variables[name] === value);
  const names = Object.entries(later.flow.variables ?? {}).map(([name, value]) => [name, nameOf(value), value]);
  const renamed = new Map(names.map(([name, same]) => [name, same ?? `later_${name}`]));
  const rename = (reference, name) => (renamed.has(name) ? `\${${renamed.get(name)}}` : reference);
  const steps = JSON.parse(JSON.stringify(later.flow.steps).replace(/\$\{(\w+)\}/g, rename));
  const variables = Object.fromEntries(names.map(([name, , value]) => [renamed.get(name), value]));
  return { moves: later.moves, flow: { variables, steps: steps.map((step) => ({ ...step, id: `later-${step.id}` })) } };
}

/** The later recording's step that does what this one does: of the same move and kind, counted from the move's end. */
function counterpartOf(entry, own, theirs) {
  const kind = ({ step }) => (step.action === "type" ? "fill" : step.action);
  const like = (entries) => entries.filter((it) => it.move === entry.move && kind(it) === kind(entry));
  return like(theirs).at(like(own).indexOf(entry) - like(own).length)?.step;
}

/** A check whose text the application has changed must fail, and so must a field in which the person typed other text. */
function expectsTheSame(step, counterpart, variables) {
  const fill = (text) => text.replace(/\$\{(\w+)\}/g, (reference, name) => variables[name] ?? reference);
  const expected = (it) => fill(JSON.stringify([it.text, it.value, it.title, it.url, it.count, it.checked]));
  const isCompared = isCheck(step) || typeof step.value === "string";
  return !isCompared || !counterpart || expected(step) === expected(counterpart);
}

function judge({ step, isPossible, counterpart }, result, used) {
  const { title, status, heal, failure } = result;
  const meant = counterpart?.target?.fingerprint;
  // A step may fail after its input. A click whose request was stopped has done nothing.
  const hasActed = !failure || (!isCheck(step) && failure.expected && !/stopped in the browser/.test(failure.message));
  if (hasActed && used && meant && !isSameElement(used, meant))
    return { title, verdict: "wrong", why: `${title}: it used ${used.path}, and the person ${meant.path}` };
  if (failure) return { title, verdict: isPossible ? "refused" : "stopped", why: describeFailure(result) };
  if (!isPossible) return { title, verdict: "wrong", why: `${title}: it passed, although a person could not take it` };
  return { title, verdict: status, proof: heal?.proof };
}

/** Takes everything up to the failed step from the later recording. A failed hover leaves its move's click to be tried. */
function repaired(plan, failed, theirs) {
  const rest = plan.slice(plan.indexOf(failed) + 1);
  const staysInMove = rest.some(({ move }) => move === failed.move);
  const ofMove = theirs.filter(({ move }) => move === failed.move);
  const leading = ofMove.filter(({ step }) => !rest.some((entry) => entry.counterpart === step));
  return [...theirs.filter(({ move }) => move < failed.move), ...(staysInMove ? leading : ofMove), ...rest];
}
