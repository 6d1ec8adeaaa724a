// The queue on SQLite: what a job carries, who takes it, and when it is tried again.
import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { test } from "node:test";
import { startProgram, startScreen } from "./support/desktop.js";
import { longTest } from "./support/extent.js";
import { command, freePorts, pause, QUICK_STEPS, receiver, startServer, startWorker } from "./support/fleet.js";
import { html, serve, until } from "./support/site.js";
import { sqlite } from "./support/sqlite.js";
import { css, project } from "./support/surefoot.js";

const PAGE = `<button id="pay" data-log="paid">Pay</button>`;
const PAY = { action: "click", target: css("#pay") };
const SECRET = `whsec_${Buffer.from("a made-up key for tests!").toString("base64")}`;

/** A page that is not served until `release()`. `arrivals` counts who is waiting for it. */
function gate(site, path) {
  const waiting = [];
  site.pages[path] = (_, response) => waiting.push(response);
  const release = () => {
    site.pages[path] = PAGE;
    for (const response of waiting) response.writeHead(200, { "content-type": "text/html" }).end(html(PAGE));
  };
  return { release, reached: (count = 1) => until(`${count} at ${path}`, () => waiting.length >= count) };
}

/** The most jobs that were running at one time. */
const overlap = (jobs) =>
  Math.max(...jobs.map(({ startedMs: at }) => jobs.filter((it) => it.startedMs <= at && at < it.endedMs).length));

test("a job carries its files and values to a worker of its pool, which adds its own secrets", async (t) => {
  const form = `<input id="file" type="file" onchange="this.files[0].text().then(log)">
    <input id="name" onchange="log(value)"><input id="word" type="password" onchange="log(value)">${PAGE}`;
  const [site, work] = [await serve(t, { "/": form }), project(t)];
  work.write("flows/common/letter.txt", "Dear reader");
  work.write("flows/common/attach.flow.json", {
    version: 1,
    steps: [{ action: "upload", target: css("#file"), files: ["letter.txt"] }],
  });
  const steps = [
    { action: "call", flow: "../common/attach.flow.json" },
    { action: "fill", target: css("#name"), value: `\${name}` },
    { action: "fill", target: css("#word"), value: { secret: "WORD" } },
    PAY,
  ];
  work.flow({ url: "http://recorded.invalid" }, steps, {}, "flows/sales/order.flow.json");
  work.write("rows.csv", "\uFEFFName;Other\r\nÅsa;1\r\n");
  const flags = ["--pool", "Sales", "--data", "rows.csv", "--base-url", site.url, "--trace"];
  const added = await work.surefoot(["queue", "add", "flows/sales", ...flags, "--json"]);
  assert.match(added.stderr, /No worker is running in the pool "sales"/);
  const [job] = JSON.parse(added.stdout).jobs;
  work.remove("flows");

  const server = await startServer(work, ["--name", "office"]);
  await startWorker(work, ["--pool", "sales", "--name", "vdi-7"], { SUREFOOT_SECRET_WORD: "open sesame" });
  const ended = await server.ended(job);
  assert.deepEqual(
    [ended.status, ended.worker, ended.name],
    ["passed", "vdi-7", "order (row 1)"],
    ended.failure?.message,
  );
  assert.deepEqual(site.log.toSorted(), ["Dear reader", "open sesame", "paid", "Åsa"]);
  const [run, events] = [await server.get(`/runs/${ended.run}`), await server.events(job)];
  assert.equal(run.file, work.path("flows/sales/order.flow.json"));
  assert.ok(
    run.files.some((name) => name.endsWith(".har")),
    run.files.join(),
  );
  assert.deepEqual(
    events.map((event) => event.step?.number ?? event.type),
    ["queued", "started", "run", 1, 2, 3, 4, 5, "ended"],
  );
  assert.doesNotMatch(JSON.stringify([run, events]), /open sesame|surefoot-job-/);
  await until("the job's folders to go", () => readdirSync(work.path("tmp")).every((it) => !it.includes("job-")));
  assert.ok(!existsSync(`${work.home}/runs/${run.id}`));
  assert.match(
    (await work.surefoot(["queue", "workers"])).stdout,
    /office +alive +default +0 of 2.*\nvdi-7 +alive +sales/,
  );
});

test("what could not run on a worker is refused at once, and nothing of its batch is queued", async (t) => {
  const [work, site] = [project(t), { url: "http://127.0.0.1:1" }];
  work.flow(site, [PAY], {}, "good.flow.json");
  const upload = (file) => [{ action: "upload", target: css("#file"), files: [file] }];
  const secret = [{ action: "fill", target: css("#word"), value: { secret: "WORD" } }];
  for (const [steps, flags, problem] of [
    [upload("gone.txt"), [], /test\.flow\.json: .*there is no file/],
    [upload(work.write("here.txt", "x")), [], /from the flow's own folder/],
    [[{ action: "do", text: "pay the bill" }], [], /yet to perform/],
    [secret, ["--data", work.write("rows.csv", "word\nhunter22\n")], /a job carries no secret/],
    [[PAY], ["--timeout", "soon"], /'soon' for '--timeout <TIME>': give a time/],
    [[PAY], ["--page-timezone", "Mars/Olympus"], /no time zone/],
    [[PAY], ["--pool", "a b"], /give a name/],
  ]) {
    work.flow(site, steps);
    const { code, stderr } = await work.surefoot(["queue", "add", "good.flow.json", "test.flow.json", ...flags]);
    assert.equal(code, 2, stderr);
    assert.match(stderr, problem);
  }
  assert.deepEqual((await command(work, ["queue", "list"])).jobs, []);
  const env = { SUREFOOT_DATABASE_URL: "mysql://me:hunter22@127.0.0.1/db" };
  const { code, stderr } = await work.surefoot(["worker"], env);
  assert.ok(code === 2 && stderr.includes("postgres://") && !stderr.includes("hunter22"), stderr);
});

test("only a fault of the environment is retried, and after acting only in a flow that is safe to repeat", async (t) => {
  const [site, work, [closed]] = [await serve(t, { "/": PAGE }), project(t), await freePorts(1)];
  const hook = await receiver(t, [500, 302]);
  const logs = (word) => ({ action: "script", code: `log("${word}")` });
  let visits = 0;
  site.pages["/once-down"] = (_, response) =>
    site.log.filter((entry) => entry === "safe").length < 2 ? response.destroy() : response.end(`visit ${++visits}`);
  work.write("down.flow.json", {
    version: 1,
    screen: `vnc://127.0.0.1:${closed}`,
    steps: [{ action: "typeText", value: "x" }],
  });
  work.flow(site, [logs("unsafe"), { action: "navigate", url: `http://127.0.0.1:${closed}/` }], {}, "unsafe.flow.json");
  work.flow(site, [logs("safe"), { action: "navigate", url: "/once-down" }], { safeToRepeat: true }, "safe.flow.json");
  const check = { action: "assertTitle", title: "<!channel>", timeout: 100 };
  work.flow(site, [logs("wrong"), check], { safeToRepeat: true, name: "<!channel>" }, "wrong.flow.json");
  const env = { SUREFOOT_WEBHOOK_URL: hook.url, SUREFOOT_WEBHOOK_SECRET: SECRET, SUREFOOT_WEBHOOK_ON: "failures" };
  const server = await startServer(work, [], env);

  const waited = await work.surefoot(["queue", "add", ".", "--wait", "--json"]);
  const [down, safe, unsafe, wrong] = JSON.parse(waited.stdout).jobs;
  assert.equal(waited.code, 3);
  assert.deepEqual(
    [down, safe, unsafe, wrong].map((job) => `${job.status} ${job.attempt}`),
    ["failed 4", "passed 2", "failed 1", "failed 1"],
  );
  assert.deepEqual([site.log.toSorted(), visits], [["safe", "safe", "unsafe", "wrong"], 1]);
  assert.match(unsafe.failure.remedy, /had already acted.*safeToRepeat/);
  const events = await server.events(down);
  const waits = events.flatMap((it, at) =>
    it.type === "retrying" ? [[it.delayMs, events[at + 1].atMs - it.atMs]] : [],
  );
  assert.deepEqual(
    waits.map(([planned]) => planned),
    [1000, 2000, 4000],
  );
  assert.ok(
    waits.every(([planned, taken]) => taken > planned - 100),
    JSON.stringify(waits),
  );
  const today = (await server.get("/trend?days=2")).days.reduce(
    (sum, day) => [sum[0] + day.passed, sum[1] + day.failed],
    [0, 0],
  );
  assert.deepEqual([today, (await server.get("/runs")).items.length], [[1, 3], 8]);

  await until("the webhooks", async () => (await server.get("/jobs")).items.every((job) => job.webhook !== "pending"));
  const arrived = hook.verified(SECRET).filter((_, at) => hook.posts[at].status === 204);
  assert.deepEqual(
    arrived.map((it) => `${it.type} ${it.data.id}`).toSorted(),
    [down, safe, unsafe, wrong].filter((it) => it !== safe).map((it) => `job.failed ${it.id}`),
  );
  assert.deepEqual([hook.posts.length, new Set(hook.posts.map((it) => it.headers["webhook-id"])).size], [5, 3]);
  assert.ok(arrived.every((it) => !it.text.includes("<")));
  assert.throws(() => hook.verified(`whsec_${Buffer.from("another key").toString("base64")}`));
});

test("two jobs run at once, a job can be cancelled, and a worker that is told to stop finishes what it has", async (t) => {
  const [site, work] = [await serve(t, {}), project(t)];
  const front = gate(site, "/");
  work.flow(site, [PAY], {});
  const [server, worker] = [await startServer(work, ["--no-worker"]), await startWorker(work)];
  const jobs = [];
  for (let count = 0; count < 5; count++)
    jobs.push(await server.queue("test.flow.json", { options: { timeout: "2m" } }));
  await front.reached(2);
  const having = async (status) => (await server.get(`/jobs?status=${status}`)).items;
  const [running, queued] = [await having("running"), await having("queued")];
  assert.deepEqual([running.length, queued.length], [2, 3]);
  await command(work, ["queue", "cancel", queued[0].id, running[0].id]);
  assert.equal((await server.ended(running[0])).status, "cancelled");
  await front.reached(3);

  const stopped = worker.kill("SIGTERM");
  await until("the worker to hear it", () => worker.said().includes("Stopping"));
  front.release();
  assert.equal((await stopped).code, 0, worker.said());
  assert.deepEqual([site.log.length, (await having("passed")).length, (await having("queued")).length], [2, 2, 1]);
  await startWorker(work);
  const ended = await Promise.all(jobs.map(server.ended));
  assert.deepEqual([site.log.length, overlap(ended.filter((job) => job.startedMs))], [3, 2]);
});

test("a worker that is full leaves its other pool's job to a free one, and a cancelled job never acts", async (t) => {
  const [site, work] = [await serve(t, { "/free": "" }), project(t)];
  const front = gate(site, "/");
  work.flow(site, [{ ...PAY, soft: true }, PAY]);
  work.write("free.flow.json", { version: 1, steps: QUICK_STEPS });
  const server = await startServer(work, ["--pool", "a,b", "--concurrency", "1"]);
  const slow = await server.queue("test.flow.json", { pool: "a", options: { timeout: "2m" } });
  await front.reached();
  const quick = await server.queue("free.flow.json", { pool: "b" });
  const tickets = () =>
    sqlite(`${work.home}/surefoot.db`, "SELECT lock_by IS NULL FROM Jobs WHERE job_type LIKE '%.b' ORDER BY 1").flat();
  await until("the server to offer the job to others", () => tickets().length > 1);
  await pause(600);
  assert.deepEqual(tickets(), [0, 1], "it does not take the job back");
  await startWorker(work, ["--pool", "b", "--name", "free"]);
  assert.equal((await server.ended(quick)).worker, "free");

  await server.post(`/jobs/${slow.id}/cancel`);
  front.release();
  assert.deepEqual([(await server.ended(slow)).status, site.log], ["cancelled", []]);
});

longTest("a second signal breaks a job off, and another worker takes it if it had not acted", async (t) => {
  const [site, work] = [await serve(t, {}), project(t)];
  const front = gate(site, "/");
  work.flow(site, [PAY]);
  const [server, worker] = [await startServer(work, ["--no-worker"]), await startWorker(work)];
  const job = await server.queue();
  await front.reached();
  worker.kill("SIGINT");
  await until("the worker to hear it", () => worker.said().includes("Stopping"));
  await worker.kill("SIGINT");
  front.release();
  await startWorker(work);
  const { status, attempt } = await server.ended(job);
  assert.deepEqual([status, attempt, site.log], ["passed", 2, ["paid"]]);
});

test("desktop jobs wait for a worker that has a desktop, and run there one at a time", async (t) => {
  const work = project(t);
  const screen = await startScreen(t, work);
  const flow = (target) => ({ version: 1, screen: "desktop", steps: [{ action: "click", target }] });
  work.write("test.flow.json", flow({ pixels: { text: "Save" } }));
  const server = await startServer(work);
  const flows = { paths: ["test.flow.json"], options: { timeout: "500ms" } };
  const first = await server.post("/jobs", { flows });
  assert.match(first.notices[0], /No worker with a desktop/);
  await startWorker(work, ["--name", "desk", "--concurrency", "4"], screen.env);
  // Nothing was done to a screen that is blank, so even a flow that is not safe to repeat gets another try.
  const retry = await until("a retry", async () => (await server.events(first.jobs[0])).find((it) => it.failure));
  assert.deepEqual([retry.type, retry.failure.message.includes("blank")], ["retrying", true]);
  const program = await startProgram(t, work, screen);
  const ended = await Promise.all([first.jobs[0], await server.queue(), await server.queue()].map(server.ended));
  assert.deepEqual(
    ended.map((job) => `${job.worker} ${job.status}`),
    Array(3).fill("desk passed"),
    ended[0].failure?.message,
  );
  assert.deepEqual([overlap(ended), program.received().length], [1, 3]);
});

test("a worker's heals and baselines are remembered under the flow's own file, and accepted into it", async (t) => {
  const page = (label, id = "") =>
    `<h1>Orders</h1><p><button ${id} data-log="${label}">${label}</button> <button>Help</button>`;
  const [site, work] = [await serve(t, { "/": page("Delete", 'id="go"') }), project(t)];
  const flow = await work.learn(site, [{ action: "click", timeout: 1500, target: css("#go") }]);
  flow.steps.push({ action: "assertScreenshot", baseline: "files/page.png", timeout: 300 });
  work.write("test.flow.json", flow);
  const server = await startServer(work);
  const run = async () => server.get(`/runs/${(await server.ended(await server.queue())).run}`);
  await run();
  site.pages["/"] = `<main>${page("Remove")}</main>`;
  const [first, second] = [await run(), await run()];
  assert.deepEqual([first.steps[1].heal.rung, second.steps[1].heal.rung], ["fingerprint", "remembered"]);
  const [healer] = (await server.get("/trend?timezone=Asia/Kathmandu")).healers;
  assert.deepEqual([healer.title, healer.heals, healer.runs], [first.steps[1].title, 2, 4]);

  const [heal, baseline] = (await server.get("/heals")).items;
  assert.equal(
    (await server.ask("GET", heal.old.picture.replace("/api/v1", ""))).headers.get("content-type"),
    "image/jpeg",
  );
  assert.equal((await command(work, ["prune", "--older-than", "0s"])).keptForReview, 2);
  assert.ok(existsSync((await command(work, ["heals", "list"])).heals[0].new.picture));
  for (const { id } of [heal, baseline]) await server.post(`/heals/${id}/accept`);
  assert.ok(existsSync(work.path("files/page.png")));
  assert.equal((await run()).status, "passed");
  assert.deepEqual(site.log, ["Delete", "Remove", "Remove", "Remove"]);
});
