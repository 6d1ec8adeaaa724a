/** Whether `scripts/test --full` is running, and so all of a long suite and not a sample. */
export const isFull = Boolean(process.env.SUREFOOT_TEST_FULL);

/** All of `entries` in a full run, and else every `step`th from `first`. */
export function sample(entries, step, first = 0) {
  return entries.filter((_, at) => isFull || at % step === first);
}
