import { test } from "node:test";

/** Whether `scripts/test --full` is running, and so all of a long suite and not a sample. */
export const isFull = Boolean(process.env.SUREFOOT_TEST_FULL);

/** A long test of something that a shorter one has a first look at. Only a full run takes it. */
export const longTest = isFull ? test : () => {};

/** All of `entries` in a full run, and else every `step`th from `first`. */
export function sample(entries, step, first = 0) {
  return entries.filter((_, at) => isFull || at % step === first);
}
