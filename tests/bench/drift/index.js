// The drift benchmark: learns a step on each page, changes the page, replays, and has the page log what was touched.
import assert from "node:assert/strict";
import { launchChromium } from "../../browser/support/chromium.js";
import { serve } from "../../browser/support/site.js";
import { css, project, pulledModels } from "../../browser/support/surefoot.js";
import { HTML, makeCases, withHead } from "./cases.js";
import { freezePages } from "./pages.js";

/**
 * How long a step searches before it fails. It allows for the second that a page must be idle before a changed label is
 * accepted.
 */
const STEP_TIMEOUT = 1500;

/** A script that logs the position of each element that is clicked or typed into, and prevents navigation. */
const witness = (number) => `<script src="/log.js"></script><script>
  const tell = (event) => log("${number} " + [...document.body.querySelectorAll("*")].indexOf(event.target));
  addEventListener("click", (event) => { event.preventDefault(); tell(event); }, true);
  addEventListener("input", tell, true);
</script>`;

/**
 * Returns the cases. `outcomes` maps each contender to "right", "stopped" or "wrong". `steps` has Surefoot's results.
 */
export async function drift(t, { seed, share, only }) {
  const [work, site] = [project(t), await serve(t, {})];
  const browser = await launchChromium(t);
  const made = await makeCases(t, browser, await freezePages(t, work, browser), seed, share);
  const cases = made.filter(({ kind }) => !only || kind.includes(only));
  for (const [number, each] of cases.entries()) {
    Object.assign(each, {
      number,
      file: `flows/${String(number).padStart(3, "0")}.flow.json`,
      outcomes: {},
      steps: {},
    });
  }

  const sheets = [...new Set(cases.flatMap(({ before, after }) => [before.css, after.css]))];
  for (const [at, sheet] of sheets.entries()) site.pages[`/${at}.css`] = sheet;
  function publish(side) {
    for (const { number, [side]: page } of cases) {
      const html = withHead(page.html, `/${sheets.indexOf(page.css)}.css`, witness(number));
      site.pages[`/${number}/`] = (_, response) => response.writeHead(200, HTML).end(html);
    }
    site.log.length = 0;
  }
  function judge(contender, tried) {
    for (const { number, after, outcomes } of tried) {
      const touched = site.log
        .filter((entry) => entry.startsWith(`${number} `))
        .map((entry) => Number(entry.split(" ")[1]));
      const isRight = touched.every((position) => after.positions.includes(position));
      outcomes[contender] = touched.length === 0 ? "stopped" : isRight ? "right" : "wrong";
    }
    site.log.length = 0;
  }
  const options = ["--jobs", "3", "--screenshots", "off"];
  async function replay(contender, tried, flags, env) {
    if (tried.length === 0) return;
    const { runs, all } = await work.run([...tried.map(({ file }) => file), ...options, ...flags], env);
    assert.equal(runs.length, tried.length, all);
    for (const [at, { steps }] of tried.entries()) steps[contender] = runs[at].steps[1];
    judge(contender, tried);
  }

  publish("before");
  for (const { number, file, before } of cases) {
    const step = {
      ...(before.isField ? { action: "fill", value: "x" } : { action: "click" }),
      target: css(before.path),
    };
    work.write(file, { version: 1, baseUrl: site.url, steps: [{ action: "navigate", url: `/${number}/` }, step] });
  }
  const learnt = await work.surefoot(["learn", "flows", ...options]);
  assert.equal(
    learnt.code,
    0,
    learnt.all
      .split("\n")
      .filter((line) => /failed|It |sought/.test(line))
      .join("\n"),
  );
  for (const each of cases) {
    const flow = work.readJson(each.file);
    // Drop the first selector, which we wrote only to learn the step. A real recording would not have it.
    flow.steps[1].target.selectors.shift();
    flow.steps[1].timeout = STEP_TIMEOUT;
    each.recorded = flow.steps[1].target;
    work.write(each.file, flow);
  }
  const tab = await browser.newPage();
  for (const each of cases) {
    await tab.goto(`${site.url}/${each.number}/`);
    each.locator = await tab.locator(each.before.path).normalize();
  }

  publish("after");
  await replay("fingerprint", cases, [], { SUREFOOT_HEAL_EMBEDDINGS: "off" });
  for (const { outcomes, steps } of cases) {
    outcomes.selectors = steps.fingerprint.heal ? "stopped" : outcomes.fingerprint;
    outcomes.embeddings = outcomes.fingerprint;
  }
  // Embeddings are tried only when the earlier rungs find nothing, so replay only those cases.
  const withModel = { SUREFOOT_MODELS_FOLDER: pulledModels() };
  await replay(
    "embeddings",
    cases.filter(({ outcomes }) => outcomes.fingerprint === "stopped"),
    [],
    withModel,
  );
  for (const { outcomes } of cases) outcomes.remembered = outcomes.embeddings;
  await replay(
    "remembered",
    cases.filter(({ steps }) => steps.fingerprint.heal ?? steps.embeddings?.heal),
    [],
    withModel,
  );

  for (const { number, locator, before } of cases) {
    await tab.goto(`${site.url}/${number}/`);
    // The page is static, so skip a locator that matches no element or several. Waiting would not help.
    if ((await locator.count()) !== 1) continue;
    const timeout = STEP_TIMEOUT;
    await (before.isField ? locator.fill("x", { timeout }) : locator.click({ timeout })).catch(() => {});
  }
  judge("playwright", cases);
  return cases;
}
