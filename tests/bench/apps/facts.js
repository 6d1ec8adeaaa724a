// Judges a run by the application's own data. A fact is a line of text about one record, without ids and times.

/** The facts of `after` that `before` lacks, each as many times as it has more of them. */
function gained(before, after) {
  const rest = [...before];
  return after.filter((fact) => !(rest.includes(fact) && rest.splice(rest.indexOf(fact), 1)));
}

const changes = (before, after) => [
  ...gained(before, after).map((fact) => `+ ${fact}`),
  ...gained(after, before).map((fact) => `- ${fact}`),
];

/**
 * Returns what the run did wrongly: changes that the person never made, and after a run that passed, results that it
 * lacks. `recorded` holds the facts before the person's first move and after each.
 */
export function wrongChanges(recorded, before, after, hasPassed) {
  const [first, last] = [recorded[0], recorded.at(-1)];
  const allowed = new Set(recorded.flatMap((facts) => changes(first, facts)));
  // A second run may take a record back to a state that it had on the way.
  const isRepeated = (change) => change.startsWith("-") && allowed.has(`+${change.slice(1)}`);
  const undoes = (change) => change.startsWith("+") && allowed.has(`-${change.slice(1)}`);
  const isSecondRun = gained(first, last).every((fact) => before.includes(fact));
  const isAllowed = (change) => allowed.has(change) || (isSecondRun && (isRepeated(change) || undoes(change)));
  const unexpected = changes(before, after).filter((change) => !isAllowed(change));
  const lacking = hasPassed ? gained(after, gained(first, last)).map((fact) => `lacks ${fact}`) : [];
  return [...unexpected, ...lacking];
}
