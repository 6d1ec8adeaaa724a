// What users stored with an earlier release opens, whole. The fixtures were written by commit e85f0f8.
import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { command, startServer } from "./support/fleet.js";
import { ORIGINAL, PASSWORD, pages, REDESIGN } from "./support/released.js";
import { serve } from "./support/site.js";
import { sqlite } from "./support/sqlite.js";
import { project, root } from "./support/surefoot.js";

const FLOW = "order.flow.json";
const env = { SUREFOOT_SECRET_PASSWORD: PASSWORD };

function released(t) {
  const work = project(t);
  const fixtures = join(root, "tests/fixtures/released");
  cpSync(fixtures, work.dir, { recursive: true });
  cpSync(join(fixtures, "surefoot.db"), join(work.home, "surefoot.db"));
  return work;
}

test("a released flow, portable file and saved sign-in run as they did", async (t) => {
  const [work, site] = [released(t), await serve(t, pages(...ORIGINAL))];
  const before = work.read(FLOW);
  const imported = await work.surefoot(["import", "order.portable.json", "-o", "imported.flow.json"]);
  assert.equal(imported.code, 0, imported.all);
  assert.deepEqual(work.readJson("imported.flow.json").steps, JSON.parse(before).steps);

  const cookies = [];
  const signIn = site.pages["/"];
  site.pages["/"] = (request, response) => {
    cookies.push(request.headers.cookie);
    response.writeHead(200, { "content-type": "text/html" }).end(signIn);
  };
  const run = await work.run([FLOW, "--strict", "--base-url", site.url, "--state", "state.json"], env);
  assert.equal(run.code, 0, run.all);
  assert.deepEqual(
    run.steps.map((step) => step.status),
    Array(8).fill("passed"),
  );
  assert.deepEqual(cookies, ["user=ada"]);
  assert.equal(work.read(FLOW), before);
});

test("a released database keeps its history, its pending heal and its rejection", async (t) => {
  const [work, site] = [released(t), await serve(t, pages(...REDESIGN))];
  const server = await startServer(work);
  const { items } = await server.get("/runs");
  assert.deepEqual(
    items.map((run) => run.status),
    ["failed", "healed", "passed"],
  );
  const healed = await server.get(`/runs/${items[1].id}`);
  assert.equal(healed.steps.length, 8);
  assert.equal(healed.steps[5].heal.new.fingerprint.name, "Approve now");

  const { heals } = await command(work, ["heals", "list", FLOW]);
  assert.equal(heals.length, 1);
  const accepted = await work.surefoot(["heals", "accept", heals[0].id]);
  assert.equal(accepted.code, 0, accepted.all);
  assert.equal(work.readJson(FLOW).steps[5].target.fingerprint.name, "Approve now");

  const run = await work.run([FLOW, "--base-url", site.url, "--timeout", "4s"], env);
  assert.deepEqual(
    run.steps.map((step) => step.status),
    [...Array(7).fill("passed"), "failed"],
    run.all,
  );
  assert.match(JSON.stringify(run.steps[7].failure), /rejected/);
});

test("the dashboard reads every kind of event, and the result, that a released worker stored for a task", async (t) => {
  // These values have the fields of that commit's types. Its database has no job.
  const usage = { calls: 1, inputTokens: 900, outputTokens: 40, cost: 0.003 };
  const shot = { file: "1.jpg", width: 800, height: 600, outline: null };
  const nothing = (...fields) => Object.fromEntries(fields.map((field) => [field, null]));
  const failure = { kind: "test", message: "No.", attempts: [], ...nothing("sought", "expected", "actual", "remedy") };
  const work = released(t);
  const query = (statement) => sqlite(join(work.home, "surefoot.db"), statement);
  const [[heal]] = query("SELECT heal FROM steps WHERE heal IS NOT NULL");
  const step = {
    ...{ id: "s1", number: 1, title: "Click", status: "healed", durationMs: 5, warnings: [], heal: JSON.parse(heal) },
    ...{ before: shot, after: shot, usage, fromPixels: false, offsetMs: 0, consoleErrors: [], failedRequests: [] },
    ...nothing("url", "selector", "failure", "download", "snapshot", "comparison"),
  };
  const events = Object.entries({
    queued: { pool: "default" },
    started: { attempt: 1, worker: "w" },
    run: { run: "r" },
    plan: { parts: [{ id: 1, task: "Approve it", after: [] }] },
    question: { question: { number: 1, about: "submit", text: "May it?" } },
    answered: { answer: "once", isUnanswered: false },
    action: { action: { number: 1, title: "Click", reason: "Next.", error: null, shot, usage, tool: "click" } },
    step: { step },
    retrying: { run: "r", failure, delayMs: 1000 },
    ended: { status: "failed", run: "r", failure, spent: 0.003 },
  });
  const result = {
    ...{ status: "max_steps_reached", summary: "", failure, assertion: null, warnings: [], usage, durationMs: 9 },
    ...{ flow: work.readJson(FLOW), url: null, steps: 1 },
  };
  const text = (value) => `'${JSON.stringify(value).replaceAll("'", "''")}'`;
  query(`INSERT INTO ledger (id, kind, name, pool, lane, request, is_safe, status, created_ms, due_ms, ended_ms, result)
         VALUES ('j', 'task', 'Approve it', 'default', 'browser', '', 0, 'failed', 1, 1, 2, ${text(result)})`);
  query(
    `INSERT INTO events VALUES ${events.map(([kind, data], at) => `('j', ${at + 1}, 1, '${kind}', ${text(data)})`)}`,
  );

  const server = await startServer(work, ["--no-worker"]);
  const shown = await (await fetch(`${server.url}/dashboard/jobs/j`, { headers: server.headers })).json();
  assert.deepEqual(
    shown.events.map(({ type }) => type),
    events.map(([kind]) => kind),
  );
  assert.equal(shown.events[7].step.heal.rung, JSON.parse(heal).rung);
  assert.deepEqual([shown.result.status, shown.result.flow.steps.length], ["max_steps_reached", 8]);
});
