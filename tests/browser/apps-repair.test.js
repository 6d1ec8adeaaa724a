// Real applications: a flow is repaired across a rewrite, and one that creates records runs again and again.
// repair.test.js and widgets.test.js do the same on small pages.
import assert from "node:assert/strict";
import { applications } from "../bench/apps/applications/index.js";
import { withInstance } from "../bench/apps/instance.js";
import { moveOn, Person } from "../bench/apps/person.js";
import { recordFlow } from "../bench/apps/record.js";
import { secretsOf } from "../bench/apps/replay.js";
import { longTest } from "./support/extent.js";
import { startRepair } from "./support/repair.js";
import { project } from "./support/surefoot.js";

const FILE = "recorded.flow.json";
const workFolder = (t) => {
  const work = project(t);
  return { ...work, picture: work.path("failure.png") };
};

longTest("the Jupyter flow of version 6 is repaired on version 7 in one run", async (t) => {
  const [[jupyter], work] = [await applications("jupyter"), workFolder(t)];
  const { notebook } = jupyter.flows;
  const recording = await withInstance(jupyter, "recorded", (it) => recordFlow(work, jupyter, it, notebook));
  const env = secretsOf(recording.flow);

  const repaired = await withInstance(jupyter, "later", async (instance) => {
    const repair = await startRepair(t, work, [FILE, "--base-url", instance.url], { env });
    const move = (isIt) => notebook.moves.map((it) => moveOn("later", it) ?? {}).find(isIt);
    const person = () => new Person(repair.page());
    const showInstead = (isIt) => repair.demonstrate(() => person().make(move(isIt)), "Use these in place of the step");
    const pointAt = async (part) => repair.pointAt(await person().find(move(({ at }) => at?.includes(part)).at));

    await repair.asks("Enter a new file name");
    await pointAt("DirListing-editor");
    await repair.asks('Click button "Rename" in dialog "Rename file"');
    await showInstead(({ key }) => key === "Enter");
    await repair.asks('Click menu item "python3"');
    await repair.answer('Use menu item "Python 3');
    await repair.asks('Click button "Run"');
    await repair.answer('Use button "Run this cell');
    await repair.asks("Enter a new notebook name");
    await showInstead(({ text }) => text === "Totals.ipynb");
    await repair.asks('Click button "Rename" in dialog "Rename Notebook"');
    await repair.answer('Use button "Rename File"');
    await repair.asks("Save and Checkpoint");
    await pointAt("docmanager:save");
    await repair.changes();
    await repair.answer("Save the changes");
    const { code, all } = await repair.ended;
    assert.equal(code, 0, all);
    return jupyter.facts(instance);
  });
  assert.deepEqual(repaired, recording.facts.at(-1));

  await withInstance(jupyter, "later", async (instance) => {
    const { code, all } = await work.run([FILE, "--base-url", instance.url, "--strict"], env);
    assert.equal(code, 0, all);
    assert.deepEqual(await jupyter.facts(instance), recording.facts.at(-1));
  });
});

longTest("the Gitea flow passes three times running on the server that it was recorded on", async (t) => {
  const [[gitea], work] = [await applications("gitea"), workFolder(t)];
  await withInstance(gitea, "recorded", async (instance) => {
    const { flow } = await recordFlow(work, gitea, instance, gitea.flows.issue, { args: ["--unique"] });
    for (const _ of [1, 2, 3]) {
      const { code, all } = await work.run([FILE, "--strict"], secretsOf(flow));
      assert.equal(code, 0, all);
    }
    const count = (pattern) => gitea.facts(instance).filter((fact) => pattern.test(fact)).length;
    assert.deepEqual(
      [/^repository ada\/payroll/, /^issue ada\/payroll.*closed, labels \[bug\]/, /^reaction rocket/].map(count),
      [4, 4, 4],
    );
  });
});
