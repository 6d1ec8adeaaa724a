// What users stored with an earlier release opens, whole. The fixtures were written by commit e85f0f8.
import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { command, startServer } from "./support/fleet.js";
import { ORIGINAL, PASSWORD, pages, REDESIGN } from "./support/released.js";
import { serve } from "./support/site.js";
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
