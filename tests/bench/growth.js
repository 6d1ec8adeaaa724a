// Measures how time and memory grow with more steps and larger pages, and how much recording slows down a click.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { launchChromium } from "../browser/support/chromium.js";
import { pause } from "../browser/support/fleet.js";
import { record } from "../browser/support/recorder.js";
import { serve } from "../browser/support/site.js";
import { project } from "../browser/support/surefoot.js";
import { longForm, range } from "./pace.js";
import { LAYOUTS } from "./speed.js";
import { median, table } from "./table.js";

/** Runs the flow, and returns the seconds it took and the host's peak memory in MB, read from Linux's /proc. */
async function measure(work, site, expected) {
  const began = performance.now();
  const { child, ended } = work.start(["run", "test.flow.json", "--strict", "--screenshots", "off"]);
  let peak;
  const watch = setInterval(() => {
    try {
      peak = readFileSync(`/proc/${child.pid}/status`, "utf8").match(/VmHWM:\s*(\d+)/)[1] / 1000;
    } catch {
      // The process has just exited.
    }
  }, 10);
  const { code, stderr, stdout } = await ended;
  clearInterval(watch);
  assert.deepEqual([code, site.log.splice(0).at(-1)], [0, expected], stderr + stdout.slice(-500));
  return [(performance.now() - began) / 1000, peak];
}

/** Builds table rows, each with the ratio of its time to the previous row's. */
function compared(what, sizes, measures) {
  return measures.map(([seconds, peak], at) => {
    const times = at > 0 ? `${(seconds / measures[at - 1][0]).toFixed(1)}×` : "";
    return [`${sizes[at]} ${what}`, seconds.toFixed(1), times, peak.toFixed(0)];
  });
}

async function steps(t, share) {
  const { page, steps } = longForm(5);
  const [work, site] = [project(t), await serve(t, { "/": page })];
  const flow = await work.learn(site, steps);
  const [open, ...round] = flow.steps.map(({ id: _, ...step }) => step);
  const bare = round.map((step) => ({ ...step, target: { selectors: step.target.selectors.slice(0, 1) } }));
  const [sizes, rows] = [[1000, 10_000].map((size) => Math.ceil((size * share) / 10) * 10), []];
  for (const [what, repeat] of Object.entries({
    "learnt steps, in a loop": (times) => [{ action: "repeat", times }, ...round, { action: "end" }],
    "steps, written out": (times) => range(times).flatMap(() => bare),
    "learnt steps, written out": (times) => range(times).flatMap(() => round),
  })) {
    const measures = [];
    // Use a tenth of the size here: a flow is loaded whole, and 10,000 learnt steps would make a file of 30 MB.
    const own = what === "learnt steps, written out" ? sizes.map((size) => Math.ceil(size / 100) * 10) : sizes;
    for (const size of own) {
      work.write("test.flow.json", { ...flow, steps: [open, ...repeat(size / 10)] });
      const clicks = size / 2;
      measures.push(await measure(work, site, `${clicks} ${clicks}`));
    }
    rows.push(...compared(what, own, measures));
  }
  return rows;
}

async function elements(t, share) {
  const [sizes, measures, pairs] = [[5000, 50_000].map((size) => size * share), [], Math.ceil(50 * share)];
  for (const size of sizes) {
    const { page, steps } = longForm(pairs, LAYOUTS["a row of a table"].draw(size, "Delete"));
    const [work, site] = [project(t), await serve(t, { "/": page })];
    await work.learn(site, steps);
    measures.push(await measure(work, site, `${pairs} ${pairs}`));
  }
  return compared(`elements, ${2 * pairs} steps`, sizes, measures);
}

/**
 * Returns the median of how many milliseconds a click keeps the page's main thread busy, including follow-up work, and of
 * how long it takes from the press to the page's own `click` handler. With `rests`,
 * the pointer arrives 150 ms before the press, like a mouse. Without it, both come together, like a touch.
 */
async function clicks(page, count, rests) {
  const session = await page.context().newCDPSession(page);
  await session.send("Performance.enable");
  const busy = async () =>
    (await session.send("Performance.getMetrics")).metrics.find((it) => it.name === "TaskDuration").value;
  const [times, delays] = [[], []];
  await page.evaluate(() => {
    document.onpointerdown = (event) => Object.assign(window, { pressed: event.timeStamp });
    document.onclick = () => Object.assign(window, { delay: performance.now() - window.pressed });
  });
  for (const at of range(count)) {
    const [x, y] = await page.evaluate((at) => {
      const all = document.querySelectorAll("button, input");
      const control = all[(at * 97 + 7) % all.length];
      control.scrollIntoView({ block: "center" });
      const { x, y, width, height } = control.getBoundingClientRect();
      return [x + width / 2, y + height / 2];
    }, at);
    await page.mouse.move(...(rests ? [x, y] : [1, 1]));
    await pause(150);
    const before = await busy();
    await page.mouse.click(x, y);
    await pause(150);
    times.push(((await busy()) - before) * 1000);
    delays.push(await page.evaluate(() => window.delay));
  }
  return { busy: median(times), delay: median(delays) };
}

async function recording(t, share) {
  const [rows, count] = [[], Math.ceil(21 * share)];
  const browser = await launchChromium(t);
  for (const [layout, { labels, draw }] of Object.entries(LAYOUTS).slice(0, Math.ceil(3 * share))) {
    const [work, site] = [project(t), await serve(t, { "/": draw(5000, labels[0]).replaceAll("data-log", "data-x") })];
    const page = await browser.newPage();
    await page.goto(site.url);
    const plain = [await clicks(page, count, true), await clicks(page, count, false)];
    await page.close();
    let times;
    const flow = await record(work, site.url, async (page) => {
      times = [await clicks(page, count, true), await clicks(page, count, false)];
    });
    assert.ok(flow.steps.length > 1);
    rows.push([
      layout.replace(", by embeddings", " of a card"),
      ...[
        plain[0].busy,
        times[0].busy - plain[0].busy,
        times[1].busy - plain[1].busy,
        times[1].delay - plain[1].delay,
      ].map((it) => it.toFixed(1)),
    ]);
  }
  return rows;
}

export async function growth(t, { share, only }) {
  const part = (name, run) => (!only || only === name ? run(t, share) : []);
  return [
    table(
      ["Work", "Seconds", "Ratio to a tenth of the size", "The host's peak, MB"],
      [...(await part("steps", steps)), ...(await part("elements", elements))],
    ),
    table(
      [
        "A click among 5,000 elements, on",
        "Alone, ms",
        "Recording adds, ms",
        "Adds with no hover first, ms",
        "Of that, before the page gets the click, ms",
      ],
      await part("recording", recording),
    ),
  ].join("\n\n");
}
