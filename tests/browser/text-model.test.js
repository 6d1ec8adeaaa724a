import assert from "node:assert/strict";
import { test } from "node:test";
import { people } from "./cases/markup.js";
import { choose, modelApi } from "./support/model-api.js";
import { serve } from "./support/site.js";
import { css, project } from "./support/surefoot.js";
import { findsTarget, NEW, OLD, runCases, TARGET } from "./support/vision-pages.js";

const TEXT = { use: "text" };
const button = (label, log = "wrong") => `<button data-log="${log}">${label}</button>`;
const FIGURES = button("Get the figures", "export");
const picks = (seen) => choose(seen, "Get the figures");

test("the verifier has the last word on a pick, and vetoed controls are not offered", async (t) => {
  const row = (name) => [name, "2026-01-02", "Active"];
  const cases = {
    none: { after: button("Ask a colleague"), respond: picks, said: /did not find it: Nothing does the same/ },
    "a number that was not offered": {
      after: FIGURES,
      respond: (seen) => ({ ...picks(seen), pick: 7 }),
      said: /not offered/,
    },
    "under the floor": {
      after: FIGURES,
      respond: (seen) => ({ ...picks(seen), confidence: 0.5 }),
      said: /under the floor/,
    },
    "one of two with one label": { after: FIGURES + FIGURES, respond: picks, said: /matches as well/ },
    "only its opposite is there": { after: button("Import report"), said: /not asked, since a veto/ },
    "only other rows are there": {
      before: people([row("Ann"), row("Ben")], "Ben").replace('id="delete-1"', 'id="export"'),
      after: people([row("Ann"), row("Cy")]),
      said: /not asked, since a veto/,
    },
  };
  const { site, results } = await runCases(t, cases, {}, 4, TEXT);
  assert.deepEqual(site.log, []);
  for (const [name, { said, respond }] of Object.entries(cases)) {
    await t.test(name, () => {
      assert.match(results[name].said, said);
      assert.equal(results[name].requests, respond ? 1 : 0);
    });
  }
});

test("a pick is refused if its element shows something else by the time of the answer", async (t) => {
  const site = await serve(t, { "/": OLD });
  const app = project(t);
  const flow = await app.learn(site, [{ action: "click", target: css("#export") }]);
  app.write("test.flow.json", { ...flow, steps: flow.steps.map((step) => ({ ...step, timeout: step.target && 300 })) });
  const [asked, changed] = [deferred(), deferred()];
  site.pages = {
    "/": `${FIGURES}<script>
      fetch("/asked").then(() => { document.querySelector("button").textContent = "Ask a colleague"; fetch("/changed"); });
    </script>`,
    "/asked": (_, response) => asked.promise.then(() => response.end()),
    "/changed": (_, response) => changed.resolve(response.end()),
  };
  const slowly = (seen) => {
    asked.resolve();
    return changed.promise.then(() => picks(seen));
  };
  const api = await modelApi(t, slowly, TEXT);
  const { steps } = await app.run(["test.flow.json"], api.env);
  assert.deepEqual(site.log, []);
  assert.match(JSON.stringify(steps[1].failure), /the page changed while the model was answering/);
});

test("a large page is cut by relevance, however deep the control lies, and holds no secret", async (t) => {
  const secret = "hunter2-correct-horse";
  const crowd = Array.from(
    { length: 900 },
    (_, at) => `<a href="/topic/${at}?token=abc" data-log="wrong">Topic ${at}</a> `,
  ).join("");
  const field = `<input id="token" aria-label="Token" oninput="echo.textContent = 'Hello ' + value"><button id="echo" data-log="wrong">Hello</button>`;
  const page = (control) => `${crowd}${"<div>".repeat(60)}${field}${control}`;
  const site = await serve(t, { "/": page(`<button id="export" class="report">Export report</button>`) });
  const [app, api, env] = [project(t), await modelApi(t, picks, TEXT), { SUREFOOT_SECRET_TOKEN: secret }];
  const steps = [
    { action: "fill", value: { secret: "TOKEN" }, target: css("#token") },
    { action: "click", target: css("#export") },
  ];
  await app.learn(site, steps, {}, "test.flow.json", env);
  site.pages["/"] = page(FIGURES.replace(">", ' class="report">'));

  const { code, all } = await app.run(["test.flow.json", "--screenshots", "off"], { ...api.env, ...env });
  assert.deepEqual([code, site.log], [0, ["export"]], all);
  const [{ text, controls, words, image }] = api.seen;
  assert.ok(text.length > 14_000 && text.length < 18_000 && controls.length > 100, `${text.length} bytes`);
  assert.ok(!image && !words.includes(secret) && !words.includes("token=abc"));
  assert.ok(controls.some(({ label }) => label === "Hello [secret]"));
});

test("words are tried before the picture, which comes with the control as it used to look", async (t) => {
  const site = await serve(t, { "/": OLD.replace("height: 40px", "height: 40px; border: 0; background: #00c800") });
  const app = project(t);
  await app.learn(site, [{ action: "click", target: css("#export") }]);
  assert.equal((await app.run()).code, 0);
  site.pages["/"] = NEW;
  const [text, vision] = [await modelApi(t, picks, TEXT), await modelApi(t, findsTarget)];

  const { all, runs, steps } = await app.run(["test.flow.json"], { ...text.env, ...vision.env });
  assert.deepEqual([site.log, steps[1].heal.rung, text.seen.length], [["export", "export"], "vision", 1], all);
  const [{ crop, find }] = vision.seen;
  assert.deepEqual([crop.width, crop.height, find(TARGET, crop)], [144, 64, undefined]);
  assert.ok(Math.abs(find("#00c800", crop).width - 120) <= 4);
  assert.deepEqual(runs[0].usage, { calls: 2, inputTokens: 2000, outputTokens: 200, cost: 0.006 });
  assert.match(app.read(runs[0].report), /2 model calls, 2000 tokens in and 200 out, \$0\.0060/);

  // The next run has it from memory, and needs no model at all.
  const again = await app.run();
  assert.deepEqual(
    [site.log.length, again.steps[1].heal.rung, again.runs[0].usage],
    [3, "remembered", null],
    again.all,
  );
});

test("no call is made that could take a command over its spending cap", async (t) => {
  const each = { after: FIGURES, respond: picks };
  // A call is billed $0.003, and could cost about $0.043.
  const { site, stdout, results } = await runCases(
    t,
    { a: each, b: each, c: each },
    { SUREFOOT_MODELS_SPEND_CAP: "0.047" },
    1,
    TEXT,
  );
  assert.deepEqual(
    [site.log, Object.values(results).map(({ requests }) => requests)],
    [
      ["export", "export"],
      [1, 1, 0],
    ],
  );
  assert.match(results.c.said, /\$0\.0060 of the spending cap of \$0\.047.*SUREFOOT_MODELS_SPEND_CAP/);
  assert.equal(JSON.parse(stdout).usage.cost, 0.006);
});

function deferred() {
  const self = {};
  self.promise = new Promise((resolve) => Object.assign(self, { resolve }));
  return self;
}
