// Pixel steps on a canvas among steps on elements, and recording over VNC.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { outline, serveNoVnc, startProgram, startScreen, VNC_PASSWORD } from "./support/desktop.js";
import { openPanel } from "./support/extension.js";
import { longTest } from "./support/extent.js";
import { modelApi, pick } from "./support/model-api.js";
import { record } from "./support/recorder.js";
import { serve, until } from "./support/site.js";
import { css, project } from "./support/surefoot.js";

const PASSWORD = "made-up-Pw7";
const SAVED = [["Save", { Customer: "Ann@Lee", Password: PASSWORD, Reference: "" }, false]];
const STEPS = ["fill Customer Ann@Lee", "fill Password PASSWORD_SCREEN", "click Save !"];
const SECRET = { SUREFOOT_SECRET_PASSWORD_SCREEN: PASSWORD };

/** Fills in the program's form through the page's canvas, at a person's pace. */
async function fillIn(page, program) {
  const canvas = page.locator("canvas").first();
  const isDrawn = (own, [x, y]) => own.getContext("2d").getImageData(x, y, 1, 1).data[0] > 200;
  await until("the screen", () => canvas.evaluate(isDrawn, program.at("Customer")));
  const [{ x, y, width }, own] = [await canvas.boundingBox(), await canvas.evaluate((own) => own.width)];
  for (const [name, text] of [
    ["Customer", "Ann@Lee"],
    ["Password", PASSWORD],
    ["Save", ""],
  ]) {
    const [across, down] = program.at(name).map((length) => (length * width) / own);
    await page.mouse.click(x + across, y + down, { delay: 40 });
    await sleep(300);
    await page.keyboard.type(text, { delay: 30 });
    await sleep(1200);
  }
  assert.deepEqual(program.received(), SAVED);
}

async function stage(t) {
  const work = project(t);
  const screen = await startScreen(t, work);
  return { work, screen, program: await startProgram(t, work, screen) };
}

longTest("input to noVNC's canvas becomes pixel steps among those on elements", async (t) => {
  const { work, screen, program } = await stage(t);
  const site = await serveNoVnc(t, screen);
  const flow = await record(work, site.url, async (page) => {
    await page.getByText("Connect").click();
    await fillIn(page, program);
    await page.getByText("Done").click();
  });
  assert.deepEqual(outline(flow), ["navigate", "click Connect", ...STEPS, "click Done"]);
  assert.ok(!work.read("test.flow.json").includes(PASSWORD));

  await program.draw({ theme: "dark", at: [250, 90], font: ["Liberation Sans", -16] });
  site.log.length = 0;
  const { code, steps, all } = await work.run(["test.flow.json", "--strict"], SECRET);
  assert.deepEqual([code, program.received(), site.log], [0, SAVED, ["connect", "done"]], all);
  assert.deepEqual(
    steps.map((step) => step.fromPixels),
    [false, false, true, true, true, false],
  );
});

longTest("a recording over VNC is made in a window that shows the screen", async (t) => {
  const { work, screen, program } = await stage(t);
  work.env.SUREFOOT_SECRET_VNC_PASSWORD = VNC_PASSWORD;
  const flow = await record(work, screen.address, (page) => fillIn(page, program));
  // A screen has no origin, so its secrets are named after the flow.
  assert.deepEqual([flow.screen, outline(flow)], [screen.address, STEPS.with(1, "fill Password PASSWORD_SCREEN_TEST")]);
  await program.draw({ at: [400, 200] });
  const { code, all } = await work.run(["test.flow.json"], {
    SUREFOOT_SECRET_PASSWORD_SCREEN_TEST: PASSWORD,
    SUREFOOT_BROWSER: "none-is-needed",
  });
  assert.deepEqual([code, program.received()], [0, SAVED], all);
});

test("the side panel records a canvas without its password, and replays it in the tab", async (t) => {
  const { screen, program } = await stage(t);
  const site = await serveNoVnc(t, screen);
  const browser = await openPanel(t, site.url, { env: SECRET });
  await browser.record();
  await browser.page.getByText("Connect").click();
  await fillIn(browser.page, program);
  await browser.stop();
  const journal = await browser.panel.evaluate(async () => JSON.stringify(await chrome.storage.session.get(null)));
  assert.ok(!journal.includes(PASSWORD.slice(0, 5)) && !journal.includes("data:image"));
  const flow = browser.app.readJson(await browser.save("Remote"));
  assert.deepEqual(outline(flow), ["navigate", "click Connect", ...STEPS]);
  assert.ok(existsSync(browser.app.path(`home/flows/${flow.steps.at(-1).target.pixels.image}`)));
  await program.draw();
  assert.deepEqual(await browser.replay(), Array(5).fill("passed"), await browser.panel.locator("main").innerText());
  assert.deepEqual(program.received(), SAVED);
});

/** A canvas with a toolbar. Each button is a label and a colour, and the page logs the one that is clicked. */
const toolbar = (...buttons) => `<canvas width="700" height="300" style="margin:40px 0 0 70px"></canvas><script>
  const [canvas, buttons] = [document.querySelector("canvas"), ${JSON.stringify(buttons)}];
  const pen = Object.assign(canvas.getContext("2d"), { font: "14px sans-serif", textAlign: "center" });
  pen.fillText("Quarterly report", 100, 40);
  buttons.forEach(([label, colour], at) => {
    Object.assign(pen, { fillStyle: colour }).fillRect(40 + at * 130, 80, 110, 26);
    Object.assign(pen, { fillStyle: "#fff" }).fillText(label, 95 + at * 130, 98);
  });
  canvas.onclick = ({ offsetX, offsetY }) => Math.abs(offsetY - 93) < 13 && log(buttons[Math.floor((offsetX - 40) / 130)][0]);
</script>`;
const [GREEN, GREY] = ["#007a30", "#444444"];
const onCanvas = (text) => ({ action: "click", timeout: 1000, target: { ...css("canvas"), pixels: { text } } });

test("other words need the vision model, which looks twice, and its heal is remembered and accepted", async (t) => {
  const site = await serve(t, { "/": toolbar(["Print", GREY], ["Publish", GREEN]) });
  const [work, api] = [project(t), await modelApi(t, (seen) => pick(seen.find(GREEN)))];
  const run = async (env) => {
    site.log.length = 0;
    const { steps, all } = await work.run(["test.flow.json"], env);
    return { ...steps[1], all, log: [...site.log] };
  };
  work.flow(site, [onCanvas("Release")], { viewport: { width: 900, height: 500, scale: 1 } });
  assert.deepEqual((await run()).log, []);

  const healed = await run(api.env);
  assert.deepEqual([healed.heal?.rung, healed.log], ["vision", ["Publish"]], healed.all);
  assert.deepEqual(
    api.seen.map(({ image }) => image.width),
    [700, 1200],
  );
  assert.ok(Math.abs(healed.heal.point.x - (8 + 70 + 225)) < 4 && Math.abs(healed.heal.point.y - (8 + 40 + 93)) < 4);
  assert.deepEqual([(await run()).heal.rung, site.log], ["remembered", ["Publish"]]);
  assert.equal((await work.surefoot(["heals", "accept", "--all"])).code, 0);
  assert.ok(existsSync(work.path(work.readJson("test.flow.json").steps[1].target.pixels.image)));
  assert.deepEqual([(await run()).selector, site.log], ["its picture", ["Publish"]]);

  site.pages["/"] = toolbar(["Print", GREY], ["Unpublish", GREEN]);
  const refused = await run(api.env);
  assert.deepEqual(refused.log, []);
  assert.match(refused.failure.attempts.at(-1).refusal, /does not mean "Publish"/);
});

test("where the browser may take no screenshots, the host takes them from the desktop", async (t) => {
  const screen = await startScreen(t, project(t), "1920x1200");
  const site = await serve(t, { "/": `<div id="intrude"></div>${toolbar(["Print", GREY], ["Publish", GREEN])}` });
  const prepare = (app) => {
    app.flow(site, [{ ...onCanvas("Publish"), timeout: 8000 }], { name: "Report" }, "home/flows/report.flow.json");
    app.write("profile/Default/Preferences", { disable_screenshots: true });
  };
  const args = ["--force-device-scale-factor=1.25", "--window-position=90,40"];
  const env = { ...screen.env, SUREFOOT_DESKTOP_CAPTURE: "true" };
  const browser = await openPanel(t, "about:blank", { withIntruder: true, prepare, env, headless: false, args });
  await browser.open("Report");
  assert.deepEqual(await browser.replay(), ["passed", "passed"], await browser.panel.locator("main").innerText());
  assert.deepEqual(site.log, ["Publish"]);
  assert.match(await browser.panel.evaluate(() => chrome.tabs.captureVisibleTab().catch(String)), /disabled/);
});

test("a click on a canvas may open a tab, and one on a blank canvas goes by its place", async (t) => {
  const opens = `<script>canvas.addEventListener("click", () => open("/pad"))</script>`;
  const site = await serve(t, {
    "/": toolbar(["Print", GREY], ["Publish", GREEN]) + opens,
    "/pad": `<canvas style="border:1px solid" onclick="log(event.offsetX > 150 ? 'right' : 'left')"></canvas>`,
  });
  const work = project(t);
  const flow = await record(work, site.url, async (page, { entered }) => {
    const opened = page.context().waitForEvent("page");
    await page.locator("canvas").click({ position: { x: 225, y: 93 } });
    const pad = (await opened).locator("canvas");
    await pad.waitFor();
    await entered(pad.page());
    await pad.click({ position: { x: 250, y: 40 } });
    await until("the step", () => work.readJson("test.flow.json").steps.length === 3);
  });
  assert.deepEqual(
    flow.steps.slice(1).map(({ target }) => target.pixels?.text),
    ["Publish", undefined],
  );
  const log = site.log.splice(0);
  const { code, all } = await work.run();
  assert.deepEqual([code, log, site.log], [0, ["Publish", "right"], log], all);
});
