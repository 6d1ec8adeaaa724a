import assert from "node:assert/strict";
import { cpSync, readdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { PNG } from "pngjs";
import { launchChromium } from "./support/chromium.js";
import { serve } from "./support/site.js";
import { css, project } from "./support/surefoot.js";

const GREEN = [0, 200, 0];
const BLUE = [0, 0, 220];

/** Opens a report as its reader would: from a copy of its folder, with the original gone. */
async function open(t, work, run) {
  cpSync(dirname(run.report), work.path("sent on"), { recursive: true });
  rmSync(work.home, { recursive: true });
  const browser = await launchChromium(t);
  const page = await browser.newPage();
  await page.goto(pathToFileURL(work.path("sent on/report.html")).href);
  return page;
}

/** Asserts that the pixels of `colour`, as drawn in `frame`, are the very ones inside the outline. */
async function assertOutlined(frame, colour) {
  await frame.scrollIntoViewIfNeeded();
  await frame.locator("img").evaluate((image) => image.decode());
  const outline = frame.locator(".outline");
  const box = await outline.boundingBox();
  // Without the outline, which would hide any of the target that lay outside it.
  await outline.evaluate((element) => element.remove());
  const { width, data } = PNG.sync.read(await frame.page().screenshot());
  const area = await frame.boundingBox();
  const [xs, ys] = [[], []];
  for (let y = Math.ceil(area.y); y < area.y + area.height; y++) {
    for (let x = Math.ceil(area.x); x < area.x + area.width; x++) {
      if (colour.every((value, channel) => Math.abs(data[(y * width + x) * 4 + channel] - value) < 60)) {
        xs.push(x);
        ys.push(y);
      }
    }
  }
  const drawn = [Math.min(...xs), Math.min(...ys), Math.max(...xs) + 1, Math.max(...ys) + 1];
  const outlined = [box.x, box.y, box.x + box.width, box.y + box.height];
  assert.ok(
    drawn.every((edge, index) => Math.abs(edge - outlined[index]) <= 2.5),
    `the target is at ${drawn}, the outline at ${outlined}`,
  );
}

async function assertFitsAPhone(page) {
  await page.setViewportSize({ width: 320, height: 640 });
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 320);
}

const button = (id, colour, place) =>
  `<button id="${id}" aria-label="Pay" style="all: unset; position: absolute; background: rgb(${colour}); ${place}"></button>`;

test("the outline lies on a small target in a frame, far down a page, at pixel ratio 2", async (t) => {
  const site = await serve(t, {});
  site.pages = {
    "/": `<iframe src="${site.otherUrl}/frame" style="margin: 2000px 0 300px 500px; border: 9px solid #999"></iframe>`,
    "/frame": button("pay", GREEN, "left: 200px; top: 90px; width: 18px; height: 14px"),
  };
  const work = project(t);
  work.flow(site, [{ action: "click", target: css("#pay", "iframe") }], {
    viewport: { width: 1000, height: 600, scale: 2 },
  });
  const { runs, code, all } = await work.run();
  assert.equal(code, 0, all);

  const page = await open(t, work, runs[0]);
  const closeUp = page.locator("#step-2").getByRole("button", { name: "Target" });
  await assertOutlined(closeUp, GREEN);
  await closeUp.click();
  await assertOutlined(page.locator(":popover-open"), GREEN);
});

test("a heal shows the old control beside the new one", async (t) => {
  const site = await serve(t, { "/": button("pay", GREEN, "left: 100px; top: 80px; width: 90px; height: 40px") });
  const work = project(t);
  const flow = await work.learn(site, [{ action: "click", target: css("#pay") }]);
  flow.steps[1].target.selectors = [{ css: "#pay" }];
  work.write("test.flow.json", flow);
  assert.equal((await work.run()).code, 0);
  site.pages["/"] = button("checkout", BLUE, "left: 300px; top: 200px; width: 120px; height: 40px");
  const { runs, all } = await work.run();
  assert.equal(runs[0].status, "healed", all);

  const page = await open(t, work, runs[0]);
  const [old, now] = [page.locator(".old .frame"), page.locator(".new .frame")];
  await assertOutlined(old, GREEN);
  await assertOutlined(now, BLUE);
  const [left, right] = [await old.boundingBox(), await now.boundingBox()];
  assert.ok(left.y === right.y && left.x + left.width <= right.x);
  assert.deepEqual(await page.getByRole("row", { name: /^Id/ }).getByRole("cell").allTextContents(), [
    "pay",
    "checkout",
  ]);
  assert.match(await page.locator(".heal h3").textContent(), /Healed by fingerprint, with \d+% confidence/);
  await assertFitsAPhone(page);
});

test("a failure is explained, and the page's text stays text", async (t) => {
  const hostile = `"'></dd></title><img src=x onerror=alert(1)><script>alert(2)</script>{{ 7 * 7 }}`;
  const site = await serve(t, { "/": `<h1>${hostile.replaceAll("<", "&lt;")}</h1>` });
  const work = project(t);
  const steps = [{ action: "assertText", text: "Welcome", timeout: 3000, target: css("h1") }, { action: "reload" }];
  work.flow(site, steps, { name: hostile });
  const { runs, code, all } = await work.run();
  assert.equal(code, 1, all);

  const page = await open(t, work, runs[0]);
  const detail = (label) => page.locator(`#step-2 dt:text-is("${label}") + dd`).textContent();
  assert.match(await detail("Expected"), /Welcome/);
  assert.equal(await detail("Actual"), runs[0].steps[1].failure.actual);
  assert.match(await detail("Actual"), /<script>alert/);
  assert.equal(await page.locator("h1 bdi").textContent(), hostile);
  assert.equal(await page.locator("script, [onerror]").count(), 0);
  assert.deepEqual(await page.locator(".status").allTextContents(), ["passed", "failed", "skipped"]);
  await assertFitsAPhone(page);
});

test("a remedy's command is shown as code, and a suite's report fits a phone", async (t) => {
  const work = project(t);
  work.flow(await serve(t, { "/": "<h1>Hello</h1>" }), [{ action: "click", timeout: 100, target: css("#gone") }]);
  const { code, all } = await work.run(["test.flow.json", "--html", "suite.html"]);
  assert.equal(code, 1, all);

  const page = await (await launchChromium(t)).newPage();
  await page.goto(pathToFileURL(work.path("suite.html")).href);
  assert.deepEqual(await page.locator(".remedy code").allTextContents(), ["surefoot repair"]);
  assert.doesNotMatch(await page.locator("body").innerText(), /`/);
  await assertFitsAPhone(page);
});

test("processes that run at once each keep their own report in one history", async (t) => {
  const work = project(t);
  work.flow(await serve(t, { "/": "<h1>Hello</h1>" }), []);
  const results = await Promise.all([work.run(), work.run()]);
  for (const { code, all } of results) assert.equal(code, 0, all);
  const ids = results.map(({ runs }) => runs[0].id);
  assert.deepEqual(readdirSync(join(work.home, "runs")).sort(), ids.sort());
});
