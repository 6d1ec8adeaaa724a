// The side panel when something is missing, refused, in the way or stopped.
import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { test } from "node:test";
import { openPanel } from "./support/extension.js";
import { serve, until } from "./support/site.js";
import { css } from "./support/surefoot.js";

const PAGES = { "/": `<button data-log="go">Go</button>` };
const click = (selector) => ({ action: "click", target: css(selector) });

test("a missing host, and then broken settings, are each told with the remedy", async (t) => {
  const prepare = (app) => rmSync(app.path("profile/NativeMessagingHosts"), { recursive: true });
  const browser = await openPanel(t, "about:blank", { prepare });
  const { app, panel } = browser;
  await browser.alert(/host is not set up.*surefoot install/);
  assert.ok(await panel.getByRole("button", { name: "Record" }).isDisabled());

  await browser.install();
  const settings = app.write("home/surefoot.toml", "timeout = 'soon'");
  await browser.press("Try again");
  await browser.alert(`${settings}: timeout is "soon"`);

  rmSync(settings);
  await browser.press("Try again");
  await panel.getByText("No flows yet").waitFor();
});

test("the keyboard alone records and saves, and nothing is replaced or discarded unasked", async (t) => {
  const site = await serve(t, PAGES);
  const prepare = (app) => app.write("home/flows/go.flow.json", "another's work");
  const browser = await openPanel(t, site.url, { prepare });
  const { app, panel } = browser;
  const keys = async (...keys) => {
    for (const key of keys) await panel.keyboard.press(key);
  };

  await panel.getByText("Cannot be read").waitFor();
  await panel.getByRole("button", { name: "Record" }).press("Enter");
  await browser.status("Recording");
  await keys("Enter");
  await browser.status("Not saved");

  await keys("Shift+Tab", "Enter");
  await panel.getByRole("alertdialog", { name: "Discard it?" }).waitFor();
  await keys("Escape");
  await panel.getByRole("alertdialog").waitFor({ state: "detached" });
  // Past Replay, two views, Record, Add and the one step.
  await keys(...Array(7).fill("Tab"), "G", "o", "Enter");
  await panel.getByRole("alertdialog", { name: "already a flow" }).waitFor();
  assert.equal(app.read("home/flows/go.flow.json"), "another's work");

  await keys("Shift+Tab", "Enter");
  assert.equal(app.readJson(await browser.path("File")).name, "Go");
});

test("a browser page gets a plain message, and a new tab replays", async (t) => {
  const site = await serve(t, PAGES);
  const prepare = (app) => app.flow(site, [click("button")], { name: "Go" }, "home/flows/go.flow.json");
  const browser = await openPanel(t, "chrome://version", { prepare });
  const { panel } = browser;
  await browser.press("Record");
  await browser.alert("does not let extensions work on this page");
  await browser.open("Go");
  await browser.press("Replay");
  await browser.alert("does not let extensions work on this page");

  await panel.evaluate(() => chrome.tabs.create({}));
  await until("the new tab", () => browser.context.pages().some((page) => /^chrome:..new/.test(page.url())));
  assert.deepEqual(await browser.replay(), ["passed", "passed"]);
  assert.deepEqual(site.log, ["go"]);
});

test("a replay ends on Stop, or when its host, worker or tab dies, and the next one works", async (t) => {
  const site = await serve(t, PAGES);
  const steps = [{ ...click("#late"), timeout: 600_000 }];
  const prepare = (app) => app.flow(site, steps, { name: "Patient" }, "home/flows/patient.flow.json");
  const browser = await openPanel(t, site.url, { prepare });
  await browser.open("Patient");
  const begin = async () => {
    await browser.press("Replay");
    await browser.status("step 2 of 2");
  };

  await begin();
  await browser.press("Stop");
  await browser.status("Stopped after 1 of 2 steps");

  await begin();
  process.kill((await browser.hosts())[0], "SIGKILL");
  await browser.alert("host stopped unexpectedly");

  await begin();
  await browser.killWorker();
  await browser.alert("the browser stopped the extension");

  await begin();
  await browser.context.newPage();
  await browser.page.close();
  await browser.status("Failed");

  site.pages = { "/": `<button id="late" data-log="late">Late</button>` };
  await browser.press("Replay");
  await until("the click", () => site.log.length > 0);
  await browser.status("Passed");
  assert.deepEqual(site.log, ["late"]);
});
