// Captures (target, snapshot) pairs from a run on a later version, for the matcher's tests and for fitting its weights.

/** The environment in which a run logs each snapshot that it takes. */
export const SNAPSHOTS = { SUREFOOT_LOG: "surefoot_snapshots=trace,surefoot_engine::replay=debug" };

/** Returns a pair for each step of the run that has an entry. The person's own element says which candidate is right. */
export function capturePairs(log, entries) {
  const parts = log.split(/beginning a step/).slice(1);
  return entries.flatMap((entry, at) => {
    const inputs = [...(parts[at] ?? "").matchAll(/surefoot_snapshots: input=(.*)/g)];
    const meant = entry?.counterpart?.target?.fingerprint;
    const isOwn = ({ target }) => target.fingerprint?.path === entry.step.target?.fingerprint?.path;
    const last = entry && inputs.map(([, json]) => JSON.parse(json)).findLast(isOwn);
    if (!last?.target.fingerprint || (entry.isPossible && !meant) || (!entry.isPossible && meant)) return [];
    const isRight = ({ visible, fingerprint }) => visible && meant && isSameElement(fingerprint, meant);
    const right = last.snapshot.candidates.filter(isRight).map(({ handle }) => handle);
    return [{ name: `${entry.step.id}: ${entry.title}`, right, target: last.target, snapshot: last.snapshot }];
  });
}

/** Whether two fingerprints from the same page are of one control, of a part of it, or of another link to its address. */
export function isSameElement(a, b) {
  const holds = (outer, inner) => `${inner.path}/`.startsWith(`${outer.path}/`);
  const isNested = (holds(a, b) || holds(b, a)) && Math.abs(a.path.split("/").length - b.path.split("/").length) <= 3;
  const isSameBox = ["x", "y", "width", "height"].every((side) => Math.abs(a.box[side] - b.box[side]) <= 2);
  return isNested || isSameBox || (a.link !== undefined && a.link === b.link);
}
