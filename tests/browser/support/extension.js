import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { FLAGS } from "./chromium.js";
import { until } from "./site.js";
import { chromiumPath, project } from "./surefoot.js";

const ID = "eadnocjeflgcbgghomdnnbkllbboaldl";
const ORIGIN = `chrome-extension://${ID}`;

// A side panel starts life as a target of type "other", which Playwright would pass over.
process.env.PW_CHROMIUM_ATTACH_TO_OTHER = "1";

/**
 * Chromium with the extension and the host as `surefoot install` sets them up. `page` is a tab on `url`, and
 * `panel` is the real side panel beside it, opened by the toolbar button. `prepare` runs before the browser starts.
 * `app` is the project of an earlier browser, whose home and profile this one uses.
 */
export async function openPanel(
  t,
  url,
  { env = {}, app: earlier, prepare, withIntruder = false, headless = true, args = [] } = {},
) {
  const app = earlier ?? project(t);
  const profile = app.path("profile");
  const install = async () => {
    const result = await app.surefoot(["install", "--user-data-dir", profile]);
    assert.equal(result.code, 0, result.all);
  };
  await install();
  prepare?.(app);
  const context = await chromium.launchPersistentContext(profile, {
    executablePath: chromiumPath(),
    env: { ...app.env, ...env },
    headless,
    viewport: null,
    ignoreDefaultArgs: ["--disable-extensions", "--disable-back-forward-cache"],
    args: [
      ...FLAGS,
      "--window-size=1280,860",
      ...args,
      `--load-extension=${[join(app.home, "extension"), ...(withIntruder ? [intruder(app)] : [])]}`,
    ],
  });
  app.beforeRemoval(() => context.close());
  context.setDefaultTimeout(60_000);
  const browser = await context.browser().newBrowserCDPSession();
  const [page] = context.pages();
  await page.goto(url);

  const worker = await until("the worker", () =>
    context.serviceWorkers().find((worker) => worker.url().startsWith(ORIGIN)),
  );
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

    /** Chooses from the Add menu, and points at an element if the choice asks for one. */
    async add(choice, element) {
      const count = await steps.count();
      await self.press("Add");
      await self.press(choice);
      if (element) await self.pointAt(element);
      await until("the new step", async () => (await steps.count()) > count);
    },

    async pointAt(element) {
      await self.status("Click ");
      await element.click();
      await panel.getByRole("status").filter({ hasText: "Click " }).waitFor({ state: "detached" });
    },

    /** Waits until the steps have these titles. */
    async shows(...titles) {
      await until("", async () => (await self.titles()).join() === titles.join(), 20_000).catch(() => {});
      assert.deepEqual(await self.titles(), titles);
    },

    /** Saves the flow under this name, and returns the file path that the panel shows. */
    async save(name) {
      await panel.getByLabel("Name").fill(name);
      await self.press("Save");
      return self.path("File");
    },

    /** Replays the open flow, waits for the run to end, and returns each step's outcome. */
    async replay() {
      const before = await panel.locator(".path code").allInnerTexts();
      await self.press("Replay");
      // Each run has its own report, so a new report path shows that this run has ended and not just the previous one.
      await until("the run", async () => !before.includes(await self.path("Report")));
      await self.status(/Passed|Healed|Failed/);
      return self.outcomes();
    },

    /** Closes the open flow, if any, and opens the named one from the library. */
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
 * Writes a second extension that inserts its own frame into a page, as password managers do, once the page has an
 * element with the id `intrude`. Chrome then refuses the debugger to every other extension.
 */
function intruder(app) {
  const everywhere = { matches: ["<all_urls>"] };
  app.write("intruder/manifest.json", {
    manifest_version: 3,
    name: "Intruder",
    version: "1",
    content_scripts: [{ ...everywhere, js: ["content.js"] }],
    web_accessible_resources: [{ ...everywhere, resources: ["frame.html"] }],
  });
  app.write("intruder/frame.html", "<p>Fill password?");
  app.write(
    "intruder/content.js",
    `const frame = Object.assign(document.createElement("iframe"), { src: chrome.runtime.getURL("frame.html"), hidden: true });
    setInterval(() => frame.isConnected || document.getElementById("intrude")?.append(frame), 10);`,
  );
  return app.path("intruder");
}

/**
 * Returns the recorder's state in each document of a page or out-of-process frame that the extension has injected: the
 * page core's engine (such as "wasm"), or "idle" if it is not listening for clicks.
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

/** Waits until the recorder is running in a new document. Tests need this because they act faster than a person. */
export function recorderIn(target, ...engines) {
  const expected = engines.length > 0 ? engines.join() : "wasm";
  return until(`the recorder (${expected})`, async () => (await recorders(target)).join() === expected);
}
