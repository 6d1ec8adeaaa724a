// Each kind of page again: recorded in the side panel, and replayed in the user's own tab.
import assert from "node:assert/strict";
import test from "node:test";
import { scenes } from "./scenes/index.js";
import { openPanel, recorderIn } from "./support/extension.js";
import { sample } from "./support/extent.js";
import { outline, stage } from "./support/recorder.js";
import { until } from "./support/site.js";

// Outside a full run, the other scenes go through `surefoot record`.
for (const [name, scene] of sample(Object.entries(scenes), 2, 1)) {
  test(name, async (t) => {
    const site = await stage(t, scene);
    const browser = await openPanel(t, site.url, { env: scene.env });
    const { app: work, page } = browser;
    const check = (kind, element) =>
      browser.add(kind === "url" ? "URL" : kind[0].toUpperCase() + kind.slice(1), element);
    const endsOnCheck = async () => (await browser.titles()).at(-2).startsWith("Click");

    await browser.record();
    await scene.use(page, { site, work, check, endsOnCheck, entered: recorderIn });
    await until("the steps", async () => (await browser.steps.count()) >= scene.steps.length, 10_000).catch(() => {});
    await browser.stop();
    assert.deepEqual(outline(work.readJson(await browser.save("Scene"))), scene.steps);
    assert.deepEqual(site.log.splice(0), scene.log);

    scene.between?.(site, work);
    // Without a listener, the test's own client would answer the page's dialogs.
    page.on("dialog", () => {});
    const outcomes = await browser.replay();
    assert.deepEqual(new Set(outcomes), new Set(["passed"]), await browser.panel.locator("main").innerText());
    await until("the page's log", () => site.log.length >= scene.log.length, 10_000).catch(() => {});
    assert.deepEqual(site.log, scene.log);
  });
}
