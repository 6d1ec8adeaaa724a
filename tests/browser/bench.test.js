// A small share of each timed benchmark. Each asks its pages whether the work was done; no time is judged here.
import assert from "node:assert/strict";
import { test } from "node:test";
import { demo } from "../bench/demo.js";
import { growth } from "../bench/growth.js";
import { pace } from "../bench/pace.js";
import { server } from "../bench/server.js";
import { sample } from "./support/extent.js";

const CASES = [
  ["pace", pace, "flow", /1 clicks, with a screenshot after each \| [\d.]+ \| [\d.]+ \| [\d.]+ \|/],
  ["pace", pace, "csp", /under a strict CSP \| [\d.]+ \| [\d.]+ \| [\d.]+ \|/],
  ["growth", growth, "steps", /100 steps, written out \| [\d.]+ \| [\d.]+× \| \d+ \|/],
  ["growth", growth, "", /500 elements.*\| \d+ \|.*a row of a table \| [\d.]+ \|/s],
  ["server", server, "SQLite", /SQLite \| the first page \| [\d.]+ \|.*SQLite \| \d+ \| \d+ \|/s],
];
const DEMO = ["demo", demo, "", /\| [\d.]+ \| [\d.]+ \| [\d.]+ \|/];

for (const [name, measure, only, expected] of [...sample(CASES, 2), DEMO]) {
  test(`the benchmark ${name} ${only} gives its table`, async (t) => {
    assert.match(await measure(t, { share: 0.01, only }), expected);
  });
}
