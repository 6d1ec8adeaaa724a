// What a recording in the extension takes in, keeps out and survives.
import assert from "node:assert/strict";
import { test } from "node:test";
import { openPanel, recorderIn, recorders } from "./support/extension.js";
import { longTest } from "./support/extent.js";
import { serve, until } from "./support/site.js";

const buttons = (...labels) => labels.map((label) => `<button data-log="${label}">${label}</button>`).join("");

test("a recording survives the host and the worker dying, and replays unsaved", async (t) => {
  const site = await serve(t, {
    "/": `${buttons("One", "Two", "Three")}<a href="/next">On</a>`,
    "/next": buttons("Four"),
  });
  const browser = await openPanel(t, site.url);
  const { page } = browser;
  const click = async (name) => {
    await page.getByText(name, { exact: true }).click();
    await browser.steps.getByText(`"${name}"`).waitFor();
  };

  await browser.record();
  await click("One");
  const [host] = await browser.hosts();
  process.kill(host, "SIGKILL");
  await click("Two");
  await browser.killWorker();
  await click("Three");
  await click("On");
  await recorderIn(page);
  await click("Four");
  await browser.stop();
  await browser.killWorker();

  site.log.length = 0;
  assert.deepEqual(await browser.replay(), Array(6).fill("passed"));
  assert.deepEqual(site.log, ["One", "Two", "Three", "Four"]);
});

test("the user's own navigations become steps, and the page's become effects", async (t) => {
  const site = await serve(t, {
    "/": `<button onclick="history.pushState({}, '', '/pushed')">Route</button><a href="/next">Next</a>`,
    "/next": `<button onclick="location.reload()">Refresh</button>`,
    "/typed": "<h1>Typed</h1>",
  });
  const browser = await openPanel(t, "about:blank");
  const { page } = browser;

  await browser.record();
  await page.goto(`${site.url}/typed`);
  await page.reload();
  await page.goto(site.url);
  await recorderIn(page);
  await page.getByText("Next").click();
  await page.waitForURL("**/next");
  await recorderIn(page);
  await Promise.all([page.waitForEvent("load"), page.getByText("Refresh").click()]);
  await page.goBack({ waitUntil: "commit" });
  await browser.steps.getByText("Go back").waitFor();
  await recorderIn(page);
  await page.mouse.click(20, 18);
  await until("the route", () => page.url().endsWith("/pushed"));
  await browser.stop();

  const { steps } = browser.app.readJson(await browser.save("Navigation"));
  assert.deepEqual(
    steps.map(({ action, url, effect }) => [action, url ?? effect?.navigates].join(" ").trim()),
    ["navigate /typed", "reload", "navigate /", "click /next", "click /next", "back", "click /pushed"],
  );
});

test("only the recorded tab is entered, and its page can neither forge a step nor see the extension", async (t) => {
  const site = await serve(t, { "/": buttons("Real", "Forged") });
  const browser = await openPanel(t, site.url);
  const { context, page, panel } = browser;
  await panel.getByText("No flows yet").waitFor();
  assert.deepEqual(await recorders(page), []);

  await browser.record();
  const other = await context.newPage();
  await other.goto(site.url);
  await other.getByText("Forged").click();
  assert.deepEqual(await recorders(other), []);
  await other.close();

  const seen = await page.evaluate(async (script) => {
    document.querySelector("[data-log=Forged]").click();
    const canFetch = await fetch(script).then(Boolean, () => false);
    return [typeof surefoot, typeof surefootRecorder, typeof chrome.runtime, canFetch];
  }, new URL("content.js", panel.url()).href);
  assert.deepEqual(seen, ["undefined", "undefined", "undefined", false]);
  await page.getByText("Real").click();
  await browser.stop();
  assert.deepEqual(await browser.titles(), ["Open /", 'Click button "Real"']);
  await recorderIn(page, "idle");

  await page.reload();
  assert.deepEqual(await recorders(page), []);
  await panel.close();
  await until("the host to end with the panel", async () => (await browser.hosts()).length === 0);
});

longTest("a step over 1 MiB reaches the host and comes back, and a full log ends the recording whole", async (t) => {
  // 3 MB, of three UTF-16 units a piece, so that some chunk would end inside a surrogate pair.
  const long = "🦶a".repeat(600_000);
  const options = ["A", "B", "C"].map((label) => `<option value="${label}${long}">${label}`).join("");
  const site = await serve(t, { "/": `<select onchange="log(value[0])"><option>None${options}</select>` });
  const browser = await openPanel(t, site.url);

  await browser.record();
  for (let presses = 0; presses < 3; presses++) await browser.page.locator("select").press("ArrowDown");
  await browser.alert("Recording stopped at its limit of 8 MiB");
  const { steps } = browser.app.readJson(await browser.save("Long"));
  assert.ok(steps[1].options[0].value === `C${long}`);

  // The options go to the page in one DevTools command.
  site.log.length = 0;
  assert.deepEqual(await browser.replay(), ["passed", "passed"]);
  assert.deepEqual(site.log, ["C"]);
});
