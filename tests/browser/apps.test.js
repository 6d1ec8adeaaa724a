// The benchmark of real applications. Without --full it replays one flow on its own version, beside other records.
import assert from "node:assert/strict";
import { test } from "node:test";
import { apps } from "../bench/apps/index.js";
import { report } from "../bench/apps/report.js";
import { isFull } from "./support/extent.js";

test("flows on real applications pass beside other people's records, and do nothing wrong", async (t) => {
  const flows = await apps(t, { keepsResults: false, ...(!isFull && { only: "orders", parts: ["record", "others"] }) });
  for (const { id, others, upgraded } of flows) {
    assert.deepEqual([others.hasPassed, others.wrong], [true, []], `${id}: ${others.why}`);
    assert.deepEqual(
      [...(upgraded?.wrong ?? []), ...(upgraded?.steps.filter((it) => it.verdict === "wrong") ?? [])],
      [],
    );
  }
  assert.match(report(flows), /orders\/ship \| \d+ \|.*\| passes/);
});
