// The extension tells of unattended jobs that failed.
import assert from "node:assert/strict";
import { test } from "node:test";
import { openPanel } from "./support/extension.js";
import { longTest } from "./support/extent.js";
import { startServer } from "./support/fleet.js";
import { serve, until } from "./support/site.js";
import { css } from "./support/surefoot.js";

test("failed jobs fold into one notification, which leads to their steps and can be switched off", async (t) => {
  const site = await serve(t, { "/": "<h1>Shop</h1>" });
  const { app, context, panel, press, hosts } = await openPanel(t, site.url);
  const [worker] = context.serviceWorkers();
  const server = await startServer(app, ["--name", "vdi-7"], { SUREFOOT_TIMEOUT: "1s" });
  const fail = async (name) => {
    app.flow(site, [{ action: "click", target: css("#gone") }], { name });
    assert.equal((await server.ended(await server.queue())).status, "failed");
  };

  const period = () => worker.evaluate(async () => (await chrome.alarms.get("failures"))?.periodInMinutes);
  await press("Settings");
  await panel.getByLabel("Notify me").uncheck();
  await until("the alarm's end", async () => (await period()) === undefined);
  await panel.getByLabel("Notify me").check();
  await until("the alarm", async () => (await period()) === 1);
  await panel.close();

  // Chrome does not tell what a notification says, so that is noted on its way there.
  await worker.evaluate(() => {
    const { create } = chrome.notifications;
    chrome.notifications.create = async (id, options) => {
      await create(id, options);
      globalThis.said = `${options.title}: ${options.message}`;
    };
  });
  /** Rings the alarm, in place of waiting a minute for it, until `check` holds in the worker. */
  const ring = (what, check, argument) =>
    until(what, async () => {
      await worker.evaluate(async () => {
        const alarm = await chrome.alarms.get("failures");
        if (!alarm || alarm.periodInMinutes) await chrome.alarms.create("failures", { when: Date.now() + 250 });
      });
      return worker.evaluate(check, argument);
    });
  const told = (words) => ring(words, (words) => globalThis.said?.startsWith(words), words);
  await ring("the first look", async () => (await chrome.storage.local.get("failuresUntil")).failuresUntil);
  await fail("Pay");
  await told("Pay failed on vdi-7: No selector matches it.");
  await fail("Refund");
  await told("2 jobs failed: Refund, Pay");
  await until("the host to end", async () => (await hosts()).length === 0);

  const shown = () => worker.evaluate(async () => Object.keys(await chrome.notifications.getAll()));
  const [id, ...others] = await shown();
  assert.deepEqual(others, []);
  await worker.evaluate((id) => chrome.notifications.onClicked.dispatch(id), id);
  const tab = await until("the tab", () => context.pages().find((page) => page.url().includes("failuresSince")));
  await tab.locator("section", { hasText: "Refund" }).getByRole("button", { name: "Show the steps" }).click();
  await tab.getByRole("list", { name: "Steps" }).getByText("matches nothing").waitFor();
  assert.deepEqual([await tab.locator("section").count(), await shown()], [2, []]);
});

longTest("a flow that is saved in the panel stays safe to repeat", async (t) => {
  const site = await serve(t, { "/": "<h1>Shop</h1>" });
  const file = "home/flows/look.flow.json";
  const prepare = (app) => app.flow(site, [], { name: "Look", safeToRepeat: true }, file);
  const { app, panel, open, press } = await openPanel(t, site.url, { prepare });
  await open("Look");
  await press("Options");
  await panel.getByLabel("Name").fill("Browse");
  await panel.getByLabel("Name").blur();
  await press("Save");
  await until("the new name", () => app.readJson(file).name === "Browse");
  assert.equal(app.readJson(file).safeToRepeat, true);
});
