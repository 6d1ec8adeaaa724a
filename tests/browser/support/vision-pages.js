import assert from "node:assert/strict";
import { modelApi, pick } from "./model-api.js";
import { serve } from "./site.js";
import { css, project } from "./surefoot.js";

/** The colours that the stand-in model looks for. */
export const TARGET = "#ff00ff";
export const OTHER = "#00ffff";
export const findsTarget = (seen) => pick(seen.find(TARGET));

export const OLD = `<button id="export" data-log="export"
  style="position: absolute; left: 240px; top: 120px; width: 120px; height: 40px">Export report</button>`;

/** The redesigned page. The button is now an unlabelled icon that differs from its neighbours only visually. */
export const NEW = toolbar(700, 300);

export function icon(log, colour) {
  return `<button data-log="${log}" style="width: 24px; height: 24px; border: 0; background: ${colour}"></button>`;
}

/** A 3x3 grid of icons with the correct one in the middle, at `x`, `y`. A miss in any direction hits a wrong icon. */
export function toolbar(x, y) {
  const wrong = icon("wrong", "gray").repeat(4);
  return `<div style="position: absolute; left: ${x - 24}px; top: ${y - 24}px; display: grid; grid: auto / repeat(3, 24px)">
    ${wrong}${icon("export", TARGET)}${wrong}</div>`;
}

/**
 * For each case, learns a flow that clicks `#export` on the `before` page. Then runs all flows in one command on the
 * `after` pages, with each case's `respond` as the model. Each result has the `step`, the number of model `requests`,
 * and in `said` the model's refused proposals. `model` holds the options for `modelApi`.
 */
export async function runCases(t, cases, env = {}, jobs = 4, model = {}) {
  const list = Object.entries(cases).map(([name, details], index) => {
    const id = String(index).padStart(2, "0");
    return {
      name,
      path: `/${id}`,
      file: `flows/${id}.flow.json`,
      before: OLD,
      after: NEW,
      respond: findsTarget,
      ...details,
    };
  });
  const pages = (which) => Object.fromEntries(list.map((each) => [each.path, each[which]]));
  const caseOf = (seen) => list.find((each) => seen.question.page_url.endsWith(each.path));
  const site = await serve(t, pages("before"));
  const api = await modelApi(t, (seen, response) => caseOf(seen).respond(seen, response), model);
  const app = project(t);
  const options = ["flows", "--jobs", String(jobs), "--screenshots", "off"];

  for (const { name, path, file } of list) {
    const steps = [
      { action: "navigate", url: path },
      { action: "click", target: css("#export") },
    ];
    app.write(file, { version: 1, name, baseUrl: site.url, viewport: { width: 800, height: 600 }, steps });
  }
  const learnt = await app.surefoot(["learn", ...options]);
  assert.equal(learnt.code, 0, learnt.all);
  for (const { file } of list) {
    const flow = app.readJson(file);
    // Vision is asked at the deadline at the latest, and has a time budget of its own.
    flow.steps[1].timeout = 300;
    app.write(file, flow);
  }
  site.log.length = 0;
  site.pages = pages("after");

  const result = await app.run(options, { ...api.env, ...(typeof env === "function" ? env(api, site) : env) });
  assert.equal(result.runs.length, list.length, result.all);
  const results = {};
  for (const { flow: name, steps } of result.runs) {
    const attempts = steps[1].failure?.attempts.filter((attempt) => attempt.rung === (model.use ?? "vision")) ?? [];
    results[name] = {
      step: steps[1],
      requests: api.seen.filter((seen) => caseOf(seen).name === name).length,
      said: attempts.map(({ proposal, refusal }) => `${proposal}: ${refusal}`).join("\n"),
    };
  }
  return { ...result, site, api, app, results };
}
