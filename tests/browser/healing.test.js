// The matcher's cases through the real binary and a real browser. The matcher's own tests run them all on captured
// pages, so outside a full run only those that need a browser are here.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import test from "node:test";
import { casesOf, groups } from "./cases/index.js";
import { captureCases, checkRedesigns } from "./support/cases.js";
import { longTest } from "./support/extent.js";
import { root } from "./support/surefoot.js";

test("the cases that only a browser shows", (t) =>
  checkRedesigns(t, Object.assign({}, ...Object.values(groups).map((group) => casesOf(group, true)))));

for (const [name, group] of Object.entries(groups)) {
  longTest(`the captured cases hold in a browser too: ${name}`, (t) => checkRedesigns(t, casesOf(group, false)));
}

test("every other case has been captured, and capturing one again gives what is stored", async (t) => {
  const summary = ({ name, expected, target, snapshot }) => ({
    name,
    expected,
    selectors: target.selectors,
    names: snapshot.candidates.map(({ fingerprint }) => fingerprint.name),
  });
  const [firstCases, firstStored] = [{}, []];
  for (const [name, group] of Object.entries(groups)) {
    const lines = readFileSync(`${root}/native-host/crates/matcher/tests/cases/${name}.jsonl`, "utf8");
    const stored = lines.trim().split("\n").map(JSON.parse);
    const stale = `${name} is stale. Run scripts/capture-cases`;
    assert.deepEqual(
      stored.map((one) => one.name),
      Object.keys(casesOf(group, false)),
      stale,
    );
    firstCases[stored[0].name] = group[stored[0].name];
    firstStored.push(stored[0]);
  }
  const captured = JSON.parse(JSON.stringify(await captureCases(t, firstCases)));
  assert.deepEqual(captured.map(summary), firstStored.map(summary));
});
