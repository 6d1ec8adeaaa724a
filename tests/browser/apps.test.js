// The benchmark of real applications. Without --full it replays one flow on its own version, beside other records.
import assert from "node:assert/strict";
import { test } from "node:test";
import { apps, PARTS } from "../bench/apps/index.js";
import { report } from "../bench/apps/report.js";
import { isFull } from "./support/extent.js";

test("flows on real applications pass beside other people's records, and do nothing wrong", async (t) => {
  const extent = isFull
    ? { parts: PARTS.filter((it) => it !== "pace") }
    : { only: "orders", parts: ["record", "others"] };
  const flows = await apps(t, { keepsResults: false, ...extent });
  for (const { id, others, upgraded, firefox } of flows) {
    assert.deepEqual([others.hasPassed, others.wrong], [true, []], `${id}: ${others.why}`);
    if (firefox)
      assert.deepEqual([firefox.others.hasPassed, firefox.others.wrong], [true, []], `${id}: ${firefox.others.why}`);
    assert.deepEqual(
      [...(upgraded?.wrong ?? []), ...(upgraded?.steps.filter((it) => it.verdict === "wrong") ?? [])],
      [],
    );
  }
  if (isFull) t.diagnostic(report(flows));
  assert.match(report(flows), /orders\/ship \| \d+ \|.*\| passes/);
});
