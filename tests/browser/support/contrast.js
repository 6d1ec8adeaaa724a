import assert from "node:assert/strict";
import { html, serve } from "./site.js";
import { css, project } from "./surefoot.js";

/** Handlers for a site's pages. */
export const answer =
  (status, body = "", headers = {}) =>
  (_, response) =>
    response.writeHead(status, { "content-type": "text/html; charset=utf-8", ...headers }).end(body && html(body));
export const redirect = (location) => answer(303, "", { location });
export const byMethod = (get, post) => (request, response) =>
  (request.method === "GET" ? answer(200, get) : post)(request, response);

export const on = (action, selector, more = {}) => ({ action, target: css(selector), ...more });

/**
 * Runs many small flows at once, each on a site of its own. A case has `pages` and `steps`. If it has `later`, the flow
 * is learnt first, and the pages in `later` replace the originals before the run. `fails` or `heals` gives the expected
 * `[step number, message pattern]`. A case with neither must pass.
 */
export async function contrast(t, cases, { env = {}, args = [] } = {}) {
  const [work, sites] = [project(t), {}];
  const entries = Object.entries(cases);
  for (const [index, [name, { pages, steps, later, more }]] of entries.entries()) {
    sites[name] = await serve(t, { ...pages });
    work.flow(sites[name], steps, { name, ...more }, `flows/${later ? "learnt" : "typed"}/${index}.flow.json`);
  }
  const quickly = ["--jobs", "3", "--screenshots", "off"];
  if (entries.some(([, { later }]) => later)) {
    const learnt = await work.surefoot(["learn", "flows/learnt", ...quickly], env);
    assert.equal(learnt.code, 0, learnt.all);
  }
  for (const [name, { later }] of entries) {
    Object.assign(sites[name].pages, later);
    sites[name].log.length = 0;
  }
  const { runs, all } = await work.run(["flows", ...quickly, ...args], env);
  assert.equal(runs.length, entries.length, all);
  for (const [name, { fails, heals, log }] of entries) {
    await t.test(name, () => {
      const { steps } = runs.find((run) => run.flow === name);
      const odd = steps.filter(({ status }) => status === "failed" || status === "healed");
      const said = odd.map(({ failure, heal }) => {
        const { message, expected, actual } = failure ?? { message: heal.reasons, ...heal.outcome };
        return [message, expected, actual].join(" | ");
      });
      const [number, pattern] = fails ?? heals ?? [];
      const expected = number ? [[number, fails ? "failed" : "healed"]] : [];
      assert.deepEqual(
        odd.map((step) => [step.number, step.status]),
        expected,
        `${odd.map((step) => `${step.number} ${step.status}`)}: ${said}`,
      );
      if (pattern) assert.match(said[0], pattern);
      if (log) assert.deepEqual(sites[name].log, log);
    });
  }
  return { work, sites };
}
