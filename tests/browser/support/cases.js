import assert from "node:assert/strict";
import { html, serve } from "./site.js";
import { css, project } from "./surefoot.js";

/**
 * Learns each case on its `before` page and replays it on its `after` page, all in one browser.
 *
 * The element to learn carries `data-pick`, which no `after` page has, so nothing marks the answer.
 * A case expects either the entries that the page `logs`, or a refusal that `says` why and touches nothing.
 */
export async function checkRedesigns(t, cases, env = {}) {
  const { site, work, names } = await learnCases(t, cases);
  const { runs, all } = await work.run(OPTIONS, env);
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

/**
 * Returns each case as the matcher's quick tests take it: the target that `learn` wrote, the snapshot that the engine
 * took of the `after` page, and what is expected. The page's own marks say which candidates are right.
 */
export async function captureCases(t, cases) {
  const { site, work, names } = await learnCases(t, cases);
  for (const [index, name] of names.entries()) {
    const flow = work.readJson(file(index));
    const { logs: [entry] = [], step } = cases[name];
    const wanted = JSON.stringify([entry?.split("=")[0] ?? null, step?.text ?? null]);
    flow.steps[1].timeout = 1;
    flow.steps.splice(1, 0, {
      id: "marks",
      action: "script",
      code: `log(JSON.stringify((${rightBoxes})(...${wanted})))`,
    });
    work.write(file(index), flow);
  }
  const { stderr, runs } = await work.run(OPTIONS, { SUREFOOT_LOG: "surefoot_snapshots=trace" });
  assert.equal(runs.length, names.length, stderr.slice(-2000));
  const looks = [...stderr.matchAll(/surefoot_snapshots: input=(.*)/g)].map(([, json]) => JSON.parse(json));
  return names.map((name, index) => {
    const { says, status } = cases[name];
    const { target, snapshot } = looks.find(({ url }) => new URL(url).pathname === `/${index}/`);
    numberHandles(snapshot);
    const boxes = JSON.parse(site.log.find((entry) => entry.startsWith(`${index} [`)).replace(/^\d+ /, ""));
    const isRight = ({ fingerprint }) => boxes.some((box) => holdsCentre(box, fingerprint.box));
    const handles = snapshot.candidates.filter((it) => it.visible && isRight(it)).map((it) => it.handle);
    assert.ok(says || handles.length > 0, `${name}: no candidate is the marked one`);
    const expected = says ? { says: says.source } : { handles, heals: { passed: false, healed: true }[status] };
    return { name, expected, target, snapshot };
  });
}

/** Learns each case, and leaves the site on the `after` pages. */
async function learnCases(t, cases) {
  const [site, work, names] = [await serve(t, {}), project(t), Object.keys(cases)];
  const publish = (version) => {
    for (const [index, name] of names.entries()) {
      const page = html(`${tagLog(index)}${cases[name][version]}`);
      site.pages[`/${index}/`] = (_, response) => response.writeHead(200, HTML).end(page);
    }
  };
  for (const [index, name] of names.entries()) {
    const step = { action: "click", ...cases[name].step, target: css("[data-pick]") };
    const steps = [{ action: "navigate", url: `/${index}/` }, step];
    work.write(file(index), { version: 1, baseUrl: site.url, steps });
  }
  publish("before");
  const learnt = await work.surefoot(["learn", ...OPTIONS]);
  assert.equal(learnt.code, 0, learnt.all);

  for (const [index, name] of names.entries()) {
    const flow = work.readJson(file(index));
    flow.steps[1].target.selectors.shift();
    // A refusal waits for the step's whole timeout, and a short one gives the same answer.
    if (cases[name].says) flow.steps[1].timeout = 400;
    cases[name].edit?.(flow);
    work.write(file(index), flow);
  }
  publish("after");
  site.log.length = 0;
  return { site, work, names };
}

/** Runs in the page. Returns the boxes of the elements that log `mark`, or without one of those that show `text`. */
function rightBoxes(mark, text) {
  const all = (root) =>
    [...root.querySelectorAll("*")].flatMap((it) => [it, ...(it.shadowRoot ? all(it.shadowRoot) : [])]);
  const isRight = (it) =>
    mark
      ? [it.dataset.log, it.dataset.typed].includes(mark)
      : it.children.length === 0 && it.textContent.trim() === text;
  return all(document)
    .filter(isRight)
    .map((it) => it.getBoundingClientRect());
}

/** A page's handles begin at a random number. Counting from 1 instead makes a second capture equal the first. */
function numberHandles({ candidates, hits }) {
  const numbers = new Map(candidates.map(({ handle }, index) => [handle, index + 1]));
  for (const candidate of candidates) candidate.handle = numbers.get(candidate.handle);
  for (const hit of hits) hit.handles = hit.handles.map((handle) => numbers.get(handle) ?? 0);
}

function holdsCentre(box, { x, y, width, height }) {
  const [across, down] = [x + width / 2, y + height / 2];
  return across >= box.left && across <= box.right && down >= box.top && down <= box.bottom;
}

const OPTIONS = ["flows", "--jobs", "3", "--screenshots", "off"];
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
