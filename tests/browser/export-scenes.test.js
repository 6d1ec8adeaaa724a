// Real recordings as Playwright tests. All of them with SUREFOOT_TEST_FULL, and else one.
import assert from "node:assert/strict";
import test from "node:test";
import { scenes } from "./scenes/index.js";
import { exported, runExport } from "./support/exports.js";
import { isFull } from "./support/extent.js";
import { record, stage } from "./support/recorder.js";
import { project } from "./support/surefoot.js";

// Playwright cannot look into a closed shadow root, or drop a file.
const BEYOND_PLAYWRIGHT = /^closed shadow roots|^uploads/;
const chosen = ([name]) => (isFull ? !BEYOND_PLAYWRIGHT.test(name) : /Material UI/.test(name));

for (const [name, scene] of Object.entries(scenes).filter(chosen)) {
  test(`exported: ${name}`, async (t) => {
    const [site, work] = [await stage(t, scene), project(t)];
    await record(work, site.url, (page, user) => scene.use(page, { ...user, site, work }));
    const log = site.log.splice(0);
    await runExport(work, await exported(work, "test.flow.json", "playwright-ts"), scene.env);
    assert.deepEqual(site.log, log);
  });
}
