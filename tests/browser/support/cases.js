import assert from "node:assert/strict";
import { isFull } from "./extent.js";
import { html, serve } from "./site.js";
import { css, project } from "./surefoot.js";

/**
 * Learns each case on its `before` page and replays it on its `after` page, all in one browser.
 *
 * The element to learn carries `data-pick`, which no `after` page has, so nothing marks the answer.
 * A case expects either the entries that the page `logs`, or a refusal that `says` why and touches nothing.
 */
export async function checkRedesigns(t, cases, env = {}) {
  const site = await serve(t, {});
  const work = project(t);
  // Every refusal is checked in every run.
  const names = Object.keys(cases).filter((name, at) => isFull || cases[name].says || at % 2 === 0);
  const publish = (version) => {
    for (const [index, name] of names.entries()) {
      const page = html(`${tagLog(index)}${cases[name][version]}`);
      site.pages[`/${index}/`] = (_, response) => response.writeHead(200, HTML).end(page);
    }
  };
  for (const [index, name] of names.entries()) {
    const step = { action: "click", ...cases[name].step, target: css("[data-pick]") };
    work.write(file(index), {
      version: 1,
      baseUrl: site.url,
      steps: [{ action: "navigate", url: `/${index}/` }, step],
    });
  }
  const options = ["flows", "--jobs", "3", "--screenshots", "off"];
  publish("before");
  const learnt = await work.surefoot(["learn", ...options]);
  assert.equal(learnt.code, 0, learnt.all);

  for (const [index, name] of names.entries()) {
    const flow = work.readJson(file(index));
    flow.steps[1].target.selectors.shift();
    // A refusal takes the whole deadline, and the last look decides whatever that is.
    if (cases[name].says) flow.steps[1].timeout = 400;
    cases[name].edit?.(flow);
    work.write(file(index), flow);
  }
  publish("after");
  site.log.length = 0;
  const { runs, all } = await work.run(options, env);
  assert.equal(runs.length, names.length, all);

  for (const [index, name] of names.entries()) {
    await t.test(name, () => {
      const { logs = [], says, status, rung } = cases[name];
      const step = runs[index].steps[1];
      const shown = JSON.stringify({ ...step, heal: step.heal?.reasons, sought: work.readJson(file(index)).steps[1] });
      const own = site.log.filter((entry) => entry.startsWith(`${index} `)).map((entry) => entry.replace(/^\d+ /, ""));
      assert.deepEqual(own, logs, shown);
      if (says) assert.match(JSON.stringify(step.failure).replaceAll('\\"', '"'), says, shown);
      else assert.match(step.status, new RegExp(status ?? "passed|healed"), shown);
      if (rung) assert.equal(step.heal.rung, rung, shown);
    });
  }
}

const HTML = { "content-type": "text/html; charset=utf-8" };
const file = (index) => `flows/${String(index).padStart(3, "0")}.flow.json`;

/** Prefixes the page's log entries with its case, logs typing, and keeps links and forms on the page. */
function tagLog(index) {
  return `<script>
    const untagged = log;
    log = (entry) => untagged("${index} " + entry);
    addEventListener("input", (event) => {
      const field = event.composedPath()[0];
      if (field.dataset.typed) log(field.dataset.typed + "=" + field.value);
    });
    addEventListener("submit", (event) => event.preventDefault());
    addEventListener("click", (event) => event.target.closest("a") && event.preventDefault());
  </script>`;
}
