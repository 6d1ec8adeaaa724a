// Times the demo's run on the redesign beside its run on the unchanged application.
import assert from "node:assert/strict";
import { join } from "node:path";
import { sqlite } from "../browser/support/sqlite.js";
import { project } from "../browser/support/surefoot.js";
import { median, table } from "./table.js";

export async function demo(t, { share }) {
  const work = project(t);
  for (let turn = 0; turn < 9 * share; turn++) {
    const { code, all } = await work.surefoot(["demo"]);
    assert.equal(code, 0, all);
  }
  const runs = sqlite(join(work.home, "surefoot.db"), "SELECT status, duration_ms / 1000.0 FROM runs");
  const [same, redesign] = ["passed", "healed"].map((wanted) =>
    median(runs.filter(([status]) => status === wanted).map(([, seconds]) => seconds)),
  );
  const row = [same, redesign, redesign / same].map((figure) => figure.toFixed(2));
  return table(["Unchanged, s", "After the redesign, s", "Ratio"], [row]);
}
