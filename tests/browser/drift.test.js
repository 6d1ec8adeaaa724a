import assert from "node:assert/strict";
import { test } from "node:test";
import { drift } from "../bench/drift/index.js";
import { count, mistakes } from "../bench/drift/report.js";
import { isFull } from "./support/extent.js";

test("a sample of the drift benchmark finds its controls, and touches no other", async (t) => {
  const cases = await drift(t, { seed: 1, share: isFull ? 1 : 0.03 });
  const [present, missed] = [cases.filter(({ isPresent }) => isPresent), mistakes(cases).join("\n")];
  assert.ok(new Set(cases.map(({ kind }) => kind)).size >= 18);
  for (const contender of ["fingerprint", "embeddings", "remembered"]) {
    assert.equal(count(cases, contender, "wrong"), 0, missed);
    assert.ok(count(present, contender, "right") >= 0.9 * present.length, missed);
  }
  assert.ok(
    count(present, "playwright", "right") > 0 && count(cases, "playwright", "wrong") > 0,
    "The page tells of the peer too",
  );
});
