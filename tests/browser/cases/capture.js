// Writes the matcher's captured cases anew. scripts/capture-cases runs this.
import { writeFileSync } from "node:fs";
import test from "node:test";
import { captureCases } from "../support/cases.js";
import { root } from "../support/surefoot.js";
import { casesOf, groups } from "./index.js";

for (const [name, group] of Object.entries(groups)) {
  test(`capturing ${name}`, async (t) => {
    const lines = (await captureCases(t, casesOf(group, false))).map((one) => `${JSON.stringify(one)}\n`);
    writeFileSync(`${root}/native-host/crates/matcher/tests/cases/${name}.jsonl`, lines.join(""));
  });
}
