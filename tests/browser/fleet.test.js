// Workers are killed and the database crashes. The application says what was done to it.
import assert from "node:assert/strict";
import { test } from "node:test";
import { isFull } from "./support/extent.js";
import { command, pause, startServer, startWorker } from "./support/fleet.js";
import { postgres } from "./support/services.js";
import { html, serve, until } from "./support/site.js";
import { css, project } from "./support/surefoot.js";

const PAGE = html(`<button onclick="fetch('/pay' + location.search).then(() => textContent = 'Paid')">Pay</button>`);

/**
 * Queues `count` jobs, of which every other is safe to repeat. `mishaps` maps a request, such as "/pay safe-1",
 * to what happens while the application holds that request for the first time.
 */
async function survive(t, work, env, count, mishaps) {
  const [paid, troubles] = [new Map(), []];
  const handle = async (_, response, url) => {
    const order = url.searchParams.get("order");
    if (url.pathname === "/pay") paid.set(order, (paid.get(order) ?? 0) + 1);
    const mishap = mishaps.get(`${url.pathname} ${order}`);
    mishaps.delete(`${url.pathname} ${order}`);
    await troubles[troubles.push(mishap?.(order.replace(/-(\d+)/, " (row $1)"))) - 1]?.catch(() => {});
    response.writeHead(200, { "content-type": "text/html" }).end(PAGE);
  };
  const site = await serve(t, { "/": handle, "/pay": handle });
  for (const name of ["safe", "unsafe"]) {
    const steps = [
      { action: "navigate", url: `/?order=${name}-\${number}` },
      { action: "click", target: css("button") },
      { action: "assertText", target: css("button"), text: "Paid" },
    ];
    work.write(`${name}.flow.json`, { version: 1, name, baseUrl: site.url, safeToRepeat: name === "safe", steps });
  }
  work.write("rows.csv", ["number", ...Array.from({ length: count / 2 }, (_, at) => at + 1)].join("\n"));
  const flags = ["--data", "rows.csv", "--timeout", "2m", "--wait", "--json"];
  const waited = await work.surefoot(["queue", "add", "safe.flow.json", "unsafe.flow.json", ...flags], env);
  await Promise.all(troubles);
  const { jobs } = JSON.parse(waited.stdout);
  const order = (job) => job.name.replace(/ \(row (\d+)\)/, "-$1");
  const outline = (job) => `${job.status} in ${job.attempt}, paid ${paid.get(order(job)) ?? 0}`;
  const tally = {};
  for (const job of jobs) tally[outline(job)] = (tally[outline(job)] ?? 0) + 1;
  t.diagnostic(JSON.stringify(tally));

  // A job may die with its neighbour's worker before it sends the request that its own mishap waits for.
  const hasPassed = (request) => jobs.some((job) => request.endsWith(` ${order(job)}`) && job.status === "passed");
  assert.deepEqual([jobs.length, [...mishaps.keys()].filter(hasPassed)], [count, []]);
  for (const job of jobs) {
    const [times, about] = [paid.get(order(job)) ?? 0, JSON.stringify(job)];
    assert.ok(job.endedMs && job.run, about);
    assert.ok(job.isSafeToRepeat || times <= 1, `It was paid ${times} times: ${about}`);
    if (job.status === "passed") assert.ok(times >= 1, about);
    else
      assert.ok(
        /went silent/.test(job.failure.message) && ((job.hasActed && !job.isSafeToRepeat) || job.attempt === 4),
        about,
      );
  }
  return { jobs, outline: (name) => outline(jobs.find((job) => order(job) === name)) };
}

/** The rows of a full run at which something goes wrong, after the first few. */
const later = (every, first) =>
  isFull ? Array.from({ length: Math.floor(90 / every) }, (_, at) => first + at * every) : [];

test("on PostgreSQL, every job ends and no unsafe flow runs twice", async (t) => {
  const [database, work] = [await postgres(t), project(t)];
  const env = { SUREFOOT_DATABASE_URL: database.url, SUREFOOT_STORAGE_URL: "shared", SUREFOOT_QUEUE_HEARTBEAT: "1s" };
  const workers = new Map();
  const start = async (name) => {
    const flags = ["--name", name, "--concurrency", isFull ? "2" : "1"];
    workers.set(name, await startWorker(work, flags, { ...env, SUREFOOT_HOME: work.path(name) }));
  };
  await Promise.all(["a", "b", "c"].map(start));
  let last = Promise.resolve();
  const inTurn = (mishap) => (job) => {
    last = last.then(() => mishap(job));
    return last;
  };
  const kill = inTurn(async (job) => {
    const name = database.sql(`SELECT worker FROM surefoot.ledger WHERE name = '${job}'`);
    await workers.get(name).kill();
    await start(name);
  });
  const crash = (ms) =>
    inTurn(async () => {
      await database.stop();
      await pause(ms);
      await database.start();
    });
  const mishaps = new Map([
    ["/pay safe-1", kill],
    ["/ unsafe-1", kill],
    ["/pay unsafe-2", kill],
    ["/ unsafe-4", crash(500)],
    ...later(15, 10).flatMap((row) => [
      [`/pay safe-${row}`, kill],
      [`/pay unsafe-${row}`, kill],
      [`/ unsafe-${row + 5}`, kill],
    ]),
    // The longer outage outlasts every lease.
    ...later(45, 22).flatMap((row) => [
      [`/pay safe-${row}`, crash(1000)],
      [`/pay unsafe-${row}`, crash(10_000)],
    ]),
  ]);
  const { jobs, outline } = await survive(t, work, env, isFull ? 200 : 8, mishaps);
  assert.match(outline("safe-1"), /^passed in \d, paid [2-4]/);
  assert.match(outline("unsafe-2"), /^failed in \d, paid 1/);
  if (!isFull) assert.deepEqual(["unsafe-1", "unsafe-4"].map(outline), ["passed in 2, paid 1", "passed in 1, paid 1"]);
  assert.equal(
    database.sql("SELECT count(*), count(DISTINCT job) FROM surefoot.runs WHERE is_void = 0"),
    `${jobs.length}|${jobs.length}`,
  );

  // One history: a server on another machine shows what each worker saw, the dead one too.
  const server = await startServer(work, ["--no-worker"], env);
  for (const job of [jobs.at(-1), jobs.find((it) => it.name === "unsafe (row 2)")]) {
    const [shot] = (await server.get(`/runs/${job.run}/screenshots`)).items;
    assert.equal((await server.get(`/runs/${job.run}/files/${shot.file}`)).readUInt16BE(), 0xffd8);
  }
  const passed = jobs.filter((job) => job.status === "passed").length;
  assert.equal(
    (await server.get("/trend")).days.reduce((sum, day) => sum + day.passed, 0),
    passed,
  );
  assert.ok((await server.get("/runs?flow=UNSAFE&limit=1&since=2020-01-01T00:00:00Z")).next);
  await server.post("/schedules", {
    name: "often",
    cron: "* * * * * *",
    flows: { paths: ["safe.flow.json"], pool: "none", variables: { number: "0" } },
  });
  await until("the schedule", async () => (await server.get("/schedules/often")).last.skipped);
  await server.post("/tokens", { name: "ci", credit: 1 });
  assert.equal((await server.post("/tokens/ci/credit", { dollars: 0.5 })).credit, 1.5);
  assert.equal((await server.get("/spend")).total, 0);
  await server.post("/schedules/often/pause");
  const [foreseen, pruned] = [
    await command(work, ["prune", "--older-than", "0s", "--dry-run"], env),
    await command(work, ["prune", "--older-than", "0s"], env),
  ];
  assert.deepEqual([pruned.runs > jobs.length, pruned.objects > 0, pruned], [true, true, foreseen]);
});

test("on SQLite, the same holds when the one server is killed and started again", async (t) => {
  const work = project(t);
  const start = () => startServer(work, isFull ? [] : ["--concurrency", "1"], { SUREFOOT_QUEUE_HEARTBEAT: "1s" });
  let server = start();
  await server;
  const kill = () => {
    server = server.then((it) => it.kill()).then(start);
    return server;
  };
  const requests = [
    "/pay safe-1",
    "/pay unsafe-2",
    ...later(20, 10).flatMap((row) => [`/pay safe-${row}`, `/ unsafe-${row}`, `/pay unsafe-${row + 7}`]),
  ];
  const { outline } = await survive(t, work, {}, isFull ? 200 : 4, new Map(requests.map((it) => [it, kill])));
  assert.deepEqual(["safe-1", "unsafe-2"].map(outline), ["passed in 2, paid 2", "failed in 1, paid 1"]);
});
