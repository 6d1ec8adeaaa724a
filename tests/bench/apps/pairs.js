// Captures (target, snapshot) pairs from a run on a later version, for the matcher's tests and for fitting its weights.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { root } from "../../browser/support/surefoot.js";

/** The environment in which a run logs the element of each step, and with `captures` each snapshot that it takes. */
export const logging = (captures) => ({
  SUREFOOT_LOG: `${captures ? "surefoot_snapshots=trace," : ""}surefoot_engine::replay=debug`,
});

const byStep = (log) => log.split(/beginning a step/).slice(1);

/** The path and box of the element that each step of a run used. */
export const usedElements = (log) =>
  byStep(log).map((part) => JSON.parse([...part.matchAll(/found the element at=(.*)/g)].at(-1)?.[1] ?? "null"));

/** Returns a pair for each step of the run that has an entry. The person's own element says which candidate is right. */
export function capturePairs(log, entries) {
  const parts = byStep(log);
  return entries.flatMap((entry, at) => {
    const inputs = [...(parts[at] ?? "").matchAll(/surefoot_snapshots: input=(.*)/g)]
      // The log removes what looks like a password, and the rest of that line is no longer JSON.
      .filter(([, json]) => !json.includes("=REMOVED"));
    const meant = entry?.counterpart?.target?.fingerprint;
    const isOwn = ({ target }) => target.fingerprint?.path === entry.step.target?.fingerprint?.path;
    const last = entry && inputs.map(([, json]) => JSON.parse(json)).findLast(isOwn);
    if (!last?.target.fingerprint || (entry.isPossible && !meant) || (!entry.isPossible && meant)) return [];
    const isRight = ({ visible, fingerprint }) => visible && meant && isSameElement(fingerprint, meant);
    const right = last.snapshot.candidates.filter(isRight).map(({ handle }) => handle);
    // The snapshot of a page that had not drawn the control yet says nothing.
    if (meant && right.length === 0) return [];
    const expected = meant ? { handles: right } : { says: "" };
    return [{ name: `${entry.step.id}: ${entry.title}`, expected, target: last.target, snapshot: last.snapshot }];
  });
}

export function savePairs(flowId, pairs) {
  const file = join(root, `native-host/crates/matcher/tests/applications/${flowId.replace("/", ".")}.jsonl.gz`);
  writeFileSync(file, gzipSync(pairs.map((pair) => `${JSON.stringify(pair)}\n`).join(""), { level: 9 }));
}

/** Whether two fingerprints from the same page are of one control, of a part of it, or of another link to its address. */
export function isSameElement(a, b) {
  const holds = (outer, inner) => `${inner.path}/`.startsWith(`${outer.path}/`);
  // A path inside a shadow root begins at that root, so it does not say where the element is.
  const isInShadow = a.shadow?.length > 0 || b.shadow?.length > 0;
  const isNested =
    !isInShadow && (holds(a, b) || holds(b, a)) && Math.abs(a.path.split("/").length - b.path.split("/").length) <= 3;
  const isSameBox = ["x", "y", "width", "height"].every((side) => Math.abs(a.box[side] - b.box[side]) <= 2);
  // A virtual grid draws its rows in any order, so there the application's data must say which row it was.
  const shape = ({ path }) => path.replace(/\[\d+\]/g, "");
  const isInItsColumn = b.row?.columns && a.box.x === b.box.x && shape(a) === shape(b) && !a.path.includes("/table/");
  return isNested || isSameBox || isInItsColumn || (Boolean(a.link) && a.link === b.link);
}
