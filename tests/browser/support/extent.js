import { test } from "node:test";

/** Whether `scripts/test --full` is running, in which case long suites run completely instead of as a sample. */
export const isFull = Boolean(process.env.SUREFOOT_TEST_FULL);

/** Declares a test that runs only with `--full`. Use it for slow tests of behaviour that a shorter test also covers. */
export const longTest = isFull ? test : () => {};

/** Returns all `entries` in a full run, and otherwise every `step`th entry, starting at index `first`. */
export function sample(entries, step, first = 0) {
  return entries.filter((_, at) => isFull || at % step === first);
}
