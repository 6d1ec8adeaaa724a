import assert from "node:assert/strict";
import { test } from "node:test";
import { command, QUICK_STEPS, receiver, startServer, startWorker } from "./support/fleet.js";
import { until } from "./support/site.js";
import { sqlite } from "./support/sqlite.js";
import { project } from "./support/surefoot.js";

const HOUR = 3_600_000;
const named = (name) => ({ version: 1, name, steps: QUICK_STEPS });

test("schedules are added, listed, paused, resumed and removed, and bad ones are refused", async (t) => {
  const work = project(t);
  work.write("a.flow.json", named("a"));
  const add = (name, ...flags) => work.surefoot(["schedule", "add", name, "a.flow.json", ...flags]);
  const added = await add("Nightly", "--cron", "30 2 * * MON-FRI", "--timezone", "asia/tokyo");
  assert.match(added.stdout, /nightly +30 2 \* \* MON-FRI +Asia\/Tokyo +default +\S+ 02:30:00 JST +-/, added.all);
  assert.match(added.stderr, /none is running/);
  for (const [flags, problem] of [
    [["nightly", "--cron", "@daily"], /already.*\n.*--replace/],
    [["b", "--cron", "61 * * * *"], /"61 \* \* \* \*" is not a cron expression/],
    [["b", "--cron", "0 0 30 2 *"], /no time that is yet to come/],
    [["b", "--cron", "@daily", "--timezone", "Mars/Olympus"], /no time zone "Mars\/Olympus"/],
    [["b", "--cron", "@daily", "--tag", "none"], /No flow is left/],
    [["../b", "--cron", "@daily"], /give a name/],
  ]) {
    const { code, stderr } = await add(...flags);
    assert.equal(code, 2, stderr);
    assert.match(stderr, problem);
  }
  const one = async (...args) => (await command(work, ["schedule", ...args])).schedules[0];
  const { nextMs } = await one("list");
  assert.equal((await one("pause", "NIGHTLY")).nextMs, null);
  assert.equal((await one("resume", "nightly")).nextMs, nextMs);
  await command(work, ["schedule", "remove", "nightly"]);
  assert.equal(await one("list"), undefined);
  assert.equal((await work.surefoot(["schedule", "pause", "nightly"])).code, 2);
});

test("each time fires once between two servers, with the flow as it then is", async (t) => {
  const work = project(t);
  work.write("a.flow.json", named("first"));
  const [server] = [await startServer(work, ["--no-worker"]), await startServer(work, ["--no-worker"])];
  const jobs = async () => (await server.get("/jobs?schedule=often&limit=200")).items;
  const having = (status, name) =>
    until(`${status} ${name}`, async () => (await jobs()).find((it) => it.status === status && it.name === name));
  // A long fraction may not be read back from JSON as it was written.
  const flows = { paths: ["."], options: { threshold: 0.9412345678901233 } };
  await server.post("/schedules", { name: "often", cron: "* * * * * *", flows });
  const first = await having("queued", "first");
  assert.match((await having("skipped", "often")).failure.message, /had not ended/);
  work.write("a.flow.json", named("second"));
  await server.post(`/jobs/${first.id}/cancel`);
  await having("queued", "second");
  await startWorker(work);
  await having("passed", "second");
  work.write("a.flow.json", "{");
  assert.match((await having("failed", "often")).failure.message, /a\.flow\.json/);

  const paused = (await command(work, ["schedule", "pause", "often"])).schedules[0];
  const times = (await jobs()).map((job) => job.firedMs).toSorted();
  assert.deepEqual(
    times,
    times.map((_, at) => times[0] + at * 1000),
  );
  assert.equal(paused.lastMs, times.at(-1));
});

test("times that passed without a server are recorded as missed, and the latest can be caught up", async (t) => {
  const [work, hook] = [project(t), await receiver(t)];
  work.write("a.flow.json", named("a"));
  // Half an hour from now, so that no time is recent enough to count as on time.
  const cron = `${(new Date().getUTCMinutes() + 30) % 60} * * * *`;
  for (const flags of [["plain"], ["eager", "--catch-up"], ["remote", "--catch-up"], ["ancient"]]) {
    await command(work, [
      "schedule",
      "add",
      flags[0],
      "a.flow.json",
      "--cron",
      cron,
      "--timezone",
      "UTC",
      ...flags.slice(1),
    ]);
  }
  const change = (statement) => sqlite(`${work.home}/surefoot.db`, statement);
  change(`UPDATE schedules SET next_ms = next_ms - ${HOUR} * iif(name = 'ancient', 1000, 3)`);
  change("UPDATE schedules SET host = 'another-machine' WHERE name = 'remote'");
  work.write("a.flow.json", named("edited"));
  const secret = "a plain made-up secret";
  const env = { SUREFOOT_WEBHOOK_URL: hook.url, SUREFOOT_WEBHOOK_SECRET: secret };
  const server = await startServer(work, ["--pool", "elsewhere"], env);
  await until("the webhooks", () => hook.posts.length === 4);
  const jobs = async (name) => (await server.get(`/jobs?schedule=${name}&limit=200`)).items;
  const outline = async (name) => (await jobs(name)).map((job) => `${job.status} ${job.name}`);
  assert.deepEqual(await outline("plain"), Array(3).fill("missed plain"));
  assert.deepEqual(await outline("eager"), ["queued edited", "missed eager", "missed eager"]);
  assert.deepEqual(await outline("remote"), ["queued a", "missed remote", "missed remote"]);
  assert.match((await jobs("ancient")).at(-1).failure.message, /nor at 899 times before it/);
  assert.deepEqual(
    hook.verified(secret, { format: "raw" }).map((it) => it.type),
    Array(4).fill("job.missed"),
  );
  const plain = await server.get("/schedules/plain");
  assert.deepEqual([plain.last, plain.nextMs - plain.lastMs], [{ missed: 1 }, HOUR]);
});
