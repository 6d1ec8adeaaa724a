// Times whole Surefoot and Playwright processes alternately on the same Chromium. The pages' logs confirm the work.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { serve } from "../browser/support/site.js";
import { chromiumPath, css, project, root } from "../browser/support/surefoot.js";
import { median, table } from "./table.js";

const STRICT = { "content-security-policy": "default-src 'self'" };
const LAUNCH = () => JSON.stringify({ executablePath: chromiumPath() });

export const range = (count) => Array.from({ length: count }, (_, at) => at);
/** Generates a label such as "Balder". The labels differ in letters instead of digits, as real ones do. */
export const word = (at) => `${"BDFGKLMNPR"[at % 10]}${"aeiou"[Math.floor(at / 10) % 5]}lder`;

/** A form of `pairs` fields and buttons. After each round of clicks it logs how many clicks and values it has had. */
export function longForm(pairs, filler = "") {
  const line = (at) => `<p><label>${word(at)} <input id="f${at}"></label> <button id="b${at}">Add ${word(at)}</button>`;
  const script = `let clicks = 0, filled = 0;
    addEventListener("click", ({ target }) => {
      const field = target.previousElementSibling.firstElementChild;
      filled += field.value.startsWith("Value ");
      field.value = "";
      document.querySelector("output").value = ++clicks;
      if (clicks % ${pairs} === 0) log(clicks + " " + filled);
    })`;
  const steps = range(pairs).flatMap((at) => [
    { action: "fill", target: css(`#f${at}`), value: `Value ${at}` },
    { action: "click", target: css(`#b${at}`) },
  ]);
  return {
    page: `<h1>Stock</h1><output></output>${range(pairs).map(line).join("")}${filler}<script>${script}</script>`,
    steps,
  };
}

async function stage(t, pages, headers) {
  const [work, site] = [project(t), await serve(t, pages, headers)];
  symlinkSync(join(root, "node_modules"), work.path("node_modules"));
  const node = (...args) => promisify(execFile)(process.execPath, args, { cwd: work.dir, env: work.env });
  const surefoot = async (...args) => {
    const { code, all } = await work.surefoot(["run", "--strict", ...args]);
    assert.equal(code, 0, all);
  };
  const race = async (what, repeats, expected, ...contestants) => {
    const times = contestants.map(() => []);
    for (const turn of range(repeats)) {
      for (const [at, contestant] of contestants.entries()) {
        const began = performance.now();
        await contestant();
        times[at][turn] = (performance.now() - began) / 1000;
        assert.deepEqual(site.log.splice(0).toSorted(), expected.toSorted());
      }
    }
    const [ours, theirs] = times.map(median);
    return [what, ours.toFixed(2), theirs.toFixed(2), (ours / theirs).toFixed(2)];
  };
  return { work, site, node, surefoot, race };
}

async function oneFlow(t, pairs, repeats) {
  const { page, steps } = longForm(pairs);
  const { work, site, node, surefoot, race } = await stage(t, { "/": page });
  await work.learn(site, steps);
  const actions = range(pairs).flatMap((at) => [
    `getByLabel("${word(at)}", { exact: true }).fill("Value ${at}")`,
    `getByRole("button", { name: "Add ${word(at)}", exact: true }).click()`,
  ]);
  const rows = [];
  for (const shots of ["off", "all"]) {
    const shot = (at) => (shots === "all" ? `await page.screenshot({ path: "shots/${at}.jpg", quality: 75 });` : "");
    work.write(
      "peer.mjs",
      `import { chromium } from "playwright-core";
       const browser = await chromium.launch(${LAUNCH()});
       const page = await browser.newPage();
       ${[`goto("${site.url}")`, ...actions].map((action, at) => `await page.${action}; ${shot(at)}`).join("\n")}
       await browser.close();`,
    );
    const what = `${pairs} fills and ${pairs} clicks${shots === "all" ? ", with a screenshot after each" : ""}`;
    const ours = () => surefoot("test.flow.json", "--screenshots", shots);
    rows.push(await race(what, repeats, [`${pairs} ${pairs}`], ours, () => node("peer.mjs")));
  }
  return rows;
}

async function suite(t, count, repeats, headers) {
  const pages = {
    "/": `<h1>Orders</h1><nav><a href="/help">Help</a> <a id="new" href="/new">New order</a></nav>`,
    "/new": `<h1>New order</h1><form action="/saved"><label>Customer <input id="customer" name="customer"></label>
      <label>Amount <input id="amount" name="amount"></label> <button id="save">Save</button></form>`,
    "/saved": `<h1>Order saved</h1><script src="/saved.js"></script>`,
    "/saved.js": "log(location.search)",
  };
  const { work, site, node, surefoot, race } = await stage(t, pages, headers);
  const flow = await work.learn(site, [
    { action: "click", target: css("#new") },
    { action: "fill", target: css("#customer"), value: "NAME" },
    { action: "fill", target: css("#amount"), value: "120" },
    { action: "click", target: css("#save") },
    { action: "assertText", target: css("h1"), text: "Order saved" },
  ]);
  for (const at of range(count)) work.write(`flows/${at}.flow.json`, JSON.stringify(flow).replaceAll("NAME", word(at)));
  const config = { workers: 2, fullyParallel: true, reporter: "line", use: { launchOptions: JSON.parse(LAUNCH()) } };
  work.write("playwright.config.mjs", `export default ${JSON.stringify(config)}`);
  work.write(
    "peer.spec.mjs",
    `import { expect, test } from "@playwright/test";
     for (const name of ${JSON.stringify(range(count).map(word))}) test(name, async ({ page }) => {
       await page.goto("${site.url}");
       await page.getByRole("link", { name: "New order" }).click();
       await page.getByLabel("Customer").fill(name);
       await page.getByLabel("Amount").fill("120");
       await page.getByRole("button", { name: "Save" }).click();
       await expect(page.getByRole("heading")).toHaveText("Order saved");
     });`,
  );
  return race(
    `${count} flows of three pages, two at a time${headers ? ", under a strict CSP" : ""}`,
    repeats,
    range(count).map((at) => `?customer=${word(at)}&amount=120`),
    () => surefoot("flows", "--jobs", "2", "--screenshots", "off"),
    () => node("node_modules/@playwright/test/cli.js", "test"),
  );
}

export async function pace(t, { share, only }) {
  const [count, repeats] = [Math.ceil(50 * share), share < 1 ? 1 : 3];
  const parts = {
    flow: () => oneFlow(t, count, share < 1 ? 1 : 5),
    suite: async () => [await suite(t, count, repeats)],
    csp: async () => [await suite(t, count, repeats, STRICT)],
  };
  const rows = [];
  for (const [name, part] of Object.entries(parts)) if (!only || only === name) rows.push(...(await part()));
  return table(["Work", "Surefoot, s", "Playwright, s", "Ratio"], rows);
}
