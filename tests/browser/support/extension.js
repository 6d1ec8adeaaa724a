import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { until } from "./site.js";
import { chromiumPath, project } from "./surefoot.js";

const ID = "eadnocjeflgcbgghomdnnbkllbboaldl";
const ORIGIN = `chrome-extension://${ID}`;

// A side panel starts life as a target of type "other", which Playwright would pass over.
process.env.PW_CHROMIUM_ATTACH_TO_OTHER = "1";

/**
 * Chromium with the extension and the host as `surefoot install` sets them up. `page` is a tab on `url`, and
 * `panel` is the real side panel beside it, opened by the toolbar button. `prepare` runs before the browser starts.
 */
export async function openPanel(t, url, { env = {}, prepare } = {}) {
  let context;
  t.after(() => context?.close());
  const app = project(t);
  const profile = app.path("profile");
  const install = async () => {
    const result = await app.surefoot(["install", "--user-data-dir", profile]);
    assert.equal(result.code, 0, result.all);
  };
  await install();
  prepare?.(app);
  context = await chromium.launchPersistentContext(profile, {
    executablePath: chromiumPath(),
    env: { ...app.env, ...env },
    viewport: null,
    ignoreDefaultArgs: ["--disable-extensions", "--disable-back-forward-cache"],
    args: [
      "--disable-background-networking",
      "--window-size=1280,860",
      `--load-extension=${join(app.home, "extension")}`,
    ],
  });
  context.setDefaultTimeout(60_000);
  const browser = await context.browser().newBrowserCDPSession();
  const [page] = context.pages();
  await page.goto(url);

  const worker = await until("the worker", () => context.serviceWorkers()[0]);
  await until("the toolbar button", () =>
    worker.evaluate(async () => (await globalThis.chrome?.sidePanel?.getPanelBehavior())?.openPanelOnActionClick),
  );
  const { targetInfos } = await browser.send("Target.getTargets", { filter: [{ type: "tab" }] });
  await browser.send("Extensions.triggerAction", { id: ID, targetId: targetInfos[0].targetId });
  const panel = await until("the panel", () => context.pages().find((page) => page.url() === `${ORIGIN}/panel.html`));

  const steps = panel.getByRole("list", { name: "Steps" }).locator("> li");
  const self = {
    app,
    context,
    page,
    panel,
    install,
    steps,
    press: (name) => panel.getByRole("button", { name, exact: true }).click(),
    titles: () => steps.locator(".title").allTextContents(),
    outcomes: () => steps.locator(".outcome").allTextContents(),
    status: (text) => panel.getByRole("status").filter({ hasText: text }).waitFor(),
    alert: (text) => panel.getByRole("alert").filter({ hasText: text }).waitFor(),
    path: (label) =>
      panel
        .locator(".path", { has: panel.getByText(label, { exact: true }) })
        .locator("code")
        .innerText(),

    async record() {
      await self.press("Record");
      await self.status("Recording");
    },
    async stop() {
      await self.press("Stop");
      await self.status("Not saved");
    },

    /** Returns the path that the panel shows. */
    async save(name) {
      await panel.getByLabel("Name").fill(name);
      await self.press("Save");
      return self.path("File");
    },

    /** Waits for the end, and returns each step's outcome. */
    async replay() {
      await self.press("Replay");
      await self.status(/Passed|Healed|Failed/);
      return self.outcomes();
    },

    /** Leaves the flow on show, if any, and opens this one from the library. */
    async open(name) {
      if (await panel.getByRole("button", { name: "All flows" }).count()) await self.press("All flows");
      await panel.getByRole("button", { name }).click();
      await self.status("Saved");
    },

    /** The process ids of the hosts that this browser has started. */
    async hosts() {
      const { processInfo } = await browser.send("SystemInfo.getProcessInfo");
      const parent = processInfo.find(({ type }) => type === "browser").id;
      const rows = execFileSync("ps", ["-Aww", "-o", "pid=,ppid=,args="], { encoding: "utf8" }).split("\n");
      const fields = rows.map((row) => row.trim().split(/\s+/));
      return fields.filter((row) => Number(row[1]) === parent && row.at(-1) === `${ORIGIN}/`).map(([id]) => Number(id));
    },

    /** Stops the service worker as Chrome may at any time, and waits until its host has gone too. */
    async killWorker() {
      const [host] = await self.hosts();
      const session = await context.newCDPSession(panel);
      await session.send("ServiceWorker.enable");
      await session.send("ServiceWorker.stopAllWorkers");
      await until("the host to end", async () => !(await self.hosts()).includes(host));
    },
  };
  return self;
}

/**
 * What the extension has in the documents of a page or an out-of-process frame: for each document that it has
 * entered, the page core's engine, or "idle" if that is not listening for clicks.
 */
export async function recorders(target) {
  const session = await (target.page?.() ?? target).context().newCDPSession(target);
  const worlds = [];
  session.on("Runtime.executionContextCreated", ({ context }) => context.origin === ORIGIN && worlds.push(context.id));
  await session.send("Runtime.enable");
  const expression = `globalThis.surefootRecorder && (getEventListeners(window).click ? surefoot.engine : "idle")`;
  const ask = (contextId) => session.send("Runtime.evaluate", { contextId, expression, includeCommandLineAPI: true });
  const answers = await Promise.all(worlds.map(ask));
  await session.detach();
  return answers.map(({ result }) => result.value).filter(Boolean);
}

/** A test is quicker than a person, so it waits for the recorder to arrive in a new document. */
export function recorderIn(target, ...engines) {
  const expected = engines.length > 0 ? engines.join() : "wasm";
  return until(`the recorder (${expected})`, async () => (await recorders(target)).join() === expected);
}
