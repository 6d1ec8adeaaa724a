// Replays a flow on a running application.
import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { wrongChanges } from "./facts.js";
import { PASSWORD } from "./instance.js";

/**
 * Runs `flow` with no remembered heal, and returns its `steps`, whether it `hasPassed`, its `log`, and what it did
 * `wrong` by the application's data. `recording` is the person's run on the same version.
 */
export async function replay(work, application, instance, flow, recording, env = {}) {
  const before = await application.facts(instance);
  const file = work.write("replayed.flow.json", flow);
  rmSync(work.home, { recursive: true, force: true });
  const options = ["--base-url", instance.url, "--screenshots", "failures"];
  const { code, steps, all, stderr } = await work.run([file, ...options], { ...secretsOf(flow), ...env });
  assert.ok(code <= 1 && steps, all.slice(-2000));
  const hasActed = steps.every((step, at) => step.status !== "failed" || flow.steps[at].soft);
  const wrong = wrongChanges(recording.facts, before, await application.facts(instance), hasActed);
  return { steps, hasPassed: code === 0, wrong, log: stderr };
}

/** The environment that supplies the flow's passwords. */
export function secretsOf(flow) {
  const names = [...JSON.stringify(flow).matchAll(/"secret":"(\w+)"/g)].map(([, name]) => name);
  return Object.fromEntries(names.map((name) => [`SUREFOOT_SECRET_${name}`, PASSWORD]));
}

/** One line that says why a step failed. */
export function describeFailure({ number, title, failure }) {
  const { message, expected, actual, attempts } = failure;
  const nearest = attempts.find((attempt) => attempt.rung === "fingerprint");
  const detail = expected
    ? `Expected ${expected}, got ${actual}`
    : nearest && `${nearest.proposal}: ${nearest.refusal}`;
  return `${number}. ${title}: ${message} ${detail ?? ""}`.slice(0, 500);
}
