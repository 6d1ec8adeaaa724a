// Measures how long a heal takes on a large page, compared with one query by Playwright's role locator.
import assert from "node:assert/strict";
import { launchChromium } from "../browser/support/chromium.js";
import { serve } from "../browser/support/site.js";
import { css, project, pulledModels } from "../browser/support/surefoot.js";
import { median, table } from "./table.js";

const SIZES = [5_000, 50_000];
const REPEATS = 5;

const times = (count, draw) => Array.from({ length: count }, (_, at) => draw(at)).join("");
const name = (at) =>
  `${["Ada", "Ben", "Cyd", "Dan", "Eve"][at % 5]} ${(at + 1300).toString(36).replace(/\d/g, (digit) => "aeiouylmnr"[digit])}x`;
const mark = (isIt) => (isIt ? 'data-log="it"' : 'data-log="wrong"');

/** Page layouts. `draw(size, label)` returns HTML with about `size` elements, in which the target has that label. */
export const LAYOUTS = {
  "a row of a table": {
    labels: ["Delete", "Remove"],
    draw: (size, label) =>
      `<h1>People</h1><table><thead><tr><th><th>Name<th>Team<th>Seen<th></thead><tbody>${times(
        size / 10,
        (at) =>
          `<tr><td><input type="checkbox"><td><a href="/people/${at}">${name(at)}</a><td>Sales<td>2026-01-02
          <td><button>Edit</button> <button ${mark(at === size / 20)}>${label}</button>`,
      )}</table>`,
  },
  "a field of a long form": {
    labels: ["Postcode", "ZIP code"],
    draw: (size, label) =>
      `<h1>Survey</h1><form>${times(
        size / 50,
        (part) =>
          `<section><h2>Part ${name(part)}</h2>${times(12, (at) => {
            const isIt = part === size / 100 && at === 6;
            return `<div><label for="f${part}-${at}">${isIt ? label : `Question ${name(part * 12 + at)}`}</label>
          <input id="f${part}-${at}" ${mark(isIt)}><small>Optional</small></div>`;
          })}</section>`,
      )}</form>`,
  },
  "a button, by embeddings": {
    labels: ["Merge", "Combine"],
    draw: (size, label) =>
      `<h1>Cards</h1><p><button id="first" data-log="it">${label}</button></p><div>${times(
        size / 5,
        (at) =>
          `<article><h3>${name(at)}</h3><p>In stock <b>now</b></p><button data-log="wrong">Order</button></article>`,
      )}</div>`,
  },
};

export async function speed(t) {
  const [work, site] = [project(t), await serve(t, {})];
  const browser = await launchChromium(t);
  const tab = await browser.newPage();
  const rows = [];
  for (const [layout, { labels, draw }] of Object.entries(LAYOUTS)) {
    for (const size of SIZES) {
      site.pages["/"] = draw(size, labels[0]);
      const flow = await work.learn(site, [{ action: "click", timeout: 120_000, target: css("[data-log=it]") }]);
      // Remove the selectors that would still match after the change below, so that the step has to heal.
      const [, step] = flow.steps;
      step.target.selectors = step.target.selectors.filter(
        ({ css, xpath }) => !css?.includes("data-log") && !css?.startsWith("#") && !xpath,
      );
      const steps = Array.from({ length: REPEATS + 1 }, () => flow.steps.map(({ id: _, ...each }) => each)).flat();
      work.write("test.flow.json", { ...flow, steps });
      site.pages["/"] = `<div>${draw(size, labels[1])}</div>`;
      const run = await work.run(["test.flow.json", "--no-cache", "--screenshots", "off"], {
        SUREFOOT_MODELS_FOLDER: pulledModels(),
      });
      assert.deepEqual(site.log, Array(REPEATS + 1).fill("it"), run.all);
      // The first heal warms the embedding model.
      const heals = run.steps.flatMap(({ heal }) => heal ?? []).slice(1);
      assert.equal(heals.length, REPEATS, run.all);

      const looks = [];
      await tab.goto(site.url);
      const role = step.target.fingerprint.role;
      // On the largest pages one query takes so long that warming up makes no difference, so it is not repeated.
      while (looks.length <= REPEATS && !(looks[0] > 2000)) {
        const began = performance.now();
        await tab.getByRole(role, { name: labels[1] }).count();
        looks.push(performance.now() - began);
      }
      const [ours, theirs] = [median(heals.map(({ searchMs }) => searchMs)), median(looks.slice(-REPEATS))];
      const elements = await tab.evaluate(() => document.querySelectorAll("*").length);
      rows.push([layout, elements, heals[0].rung, ours, Math.round(theirs), (ours / theirs).toFixed(2)]);
    }
  }
  return table(["Target", "Elements", "Rung", "Heal, ms", "Playwright's search, ms", "Ratio"], rows);
}
