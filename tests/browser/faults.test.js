// Things break under Surefoot. It ends soon, says why, keeps what it had, and leaves nothing behind.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { longTest, sample } from "./support/extent.js";
import { pause } from "./support/fleet.js";
import { startRecording } from "./support/recorder.js";
import { serve, until } from "./support/site.js";
import { css, project, useWholeBrowser } from "./support/surefoot.js";

// These tests end the browser's own processes.
useWholeBrowser();

const PAGE = `<script>log("open")</script><button id="one" data-log="one">One</button> <button id="two">Two</button>`;
const click = (id, more) => ({ action: "click", target: css(id), ...more });
const WAITING = [click("#one"), click("#never", { timeout: 600_000 })];

/** A project with a temporary folder of its own, by which its browsers are known. */
async function stage(t, pages = { "/": PAGE }) {
  const [site, work, temporary] = [await serve(t, pages), project(t), mkdtempSync(join(tmpdir(), "t"))];
  t.after(() => rmSync(temporary, { recursive: true, force: true, maxRetries: 5 }));
  work.env.TMPDIR = temporary;
  const processes = () =>
    execFileSync("ps", ["-Aww", "-o", "pid=,args="], { encoding: "utf8" })
      .split("\n")
      .filter((row) => row.includes(`--user-data-dir=${temporary}`));
  const signal = (isIt, name) => {
    const ids = processes().filter(isIt).map(Number.parseFloat);
    assert.notEqual(ids.length, 0);
    for (const id of ids) process.kill(id, name);
  };
  return {
    site,
    work,
    temporary,
    harm: {
      browser: (name = "SIGKILL") => signal((row) => !row.includes("--type="), name),
      tab: () => signal((row) => row.includes("--type=renderer"), "SIGKILL"),
    },
    isClean: () => until("nothing to be left", () => processes().length + readdirSync(temporary).length === 0, 20_000),
  };
}

/** From now on each write of that process fails, as on a full disk. Gives a function that makes room again. */
function fillDisk({ pid }) {
  const limit = (bytes) => execFileSync("prlimit", ["--pid", pid, `--fsize=${bytes}:`]);
  limit(0);
  return () => limit("unlimited");
}

for (const [what, how, message, run] of [
  ["browser", "SIGKILL", /browser or its tab was closed/, test],
  ["tab", undefined, /tab crashed/, test],
  ["browser", "SIGSTOP", /did not answer/, longTest],
]) {
  run(`a ${what} that gets ${how ?? "killed"} fails its own flow, and the next flow passes`, async (t) => {
    const { site, work, harm, isClean } = await stage(t);
    work.flow(site, [click("#one"), click("#never", { timeout: 15_000 })], {}, "a.flow.json");
    work.flow(site, [click("#one")], {}, "b.flow.json");
    const running = work.run(["a.flow.json", "b.flow.json", "--screenshots", "off"]);
    await until("the click", () => site.log.includes("one"));
    harm[what](how);
    const { code, runs, all } = await running;
    assert.deepEqual([code, ...runs.map((it) => it.status)], [how === "SIGSTOP" ? 1 : 3, "failed", "passed"], all);
    assert.match(runs[0].steps.find((step) => step.failure).failure.message, message);
    assert.deepEqual(site.log, ["open", "one", "open", "one"]);
    await isClean();
  });
}

test("a page that hangs in a loop fails its step, and holds up no other flow", async (t) => {
  const { site, work, isClean } = await stage(t, { "/": `${PAGE}<button id="spin" onclick="for (;;);">Spin</button>` });
  work.flow(site, [click("#spin"), click("#two")], {}, "a.flow.json");
  work.flow(site, [click("#one")], {}, "b.flow.json");
  const { code, runs, steps, all } = await work.run(["a.flow.json", "b.flow.json", "--jobs", "2"]);
  assert.deepEqual([code, ...runs.map((it) => it.status)], [1, "failed", "passed"], all);
  assert.match(JSON.stringify(steps[1].failure), /did not answer within 15s.*stuck in a loop/);
  await isClean();
});

test("a host that is killed, or interrupted at any moment, leaves no browser and no profile", async (t) => {
  const { site, work, temporary, isClean } = await stage(t);
  work.flow(site, WAITING);
  // As a power cut leaves it.
  const abandoned = mkdtempSync(join(temporary, "surefoot-profile-"));
  writeFileSync(join(abandoned, ".lock"), "");
  utimesSync(join(abandoned, ".lock"), 0, 0);
  const killed = work.start(["run", "test.flow.json"]);
  await until("the click", () => site.log.includes("one"));
  killed.child.kill("SIGKILL");
  await isClean();

  for (const delay of sample([0, 5, 10, 20, 40, 70, 100, 150, 200, 300, 400, 600, 800, 1100, 1500], 4, 2)) {
    const { child, ended } = work.start(["run", "test.flow.json"]);
    await pause(delay);
    child.kill("SIGINT");
    const { code, stderr } = await ended;
    assert.ok(code === 130 || child.signalCode === "SIGINT", `After ${delay} ms: ${code} ${stderr}`);
    await isClean();
  }
  work.flow(site, [click("#one")]);
  assert.equal((await work.run()).code, 0);
});

for (const [what, run] of [
  ["host", test],
  ["browser", test],
  ["tab", longTest],
]) {
  run(`a recording keeps its steps when its ${what} is killed`, async (t) => {
    const { site, work, harm, isClean } = await stage(t);
    const { page, child, ended } = await startRecording(work, site.url);
    await page.click("#one");
    await until("the step", () => work.read("test.flow.json").includes("One"));
    (harm[what] ?? (() => child.kill("SIGKILL")))();
    const { code, stderr } = await ended;
    if (what !== "host") assert.ok(code === 3 && stderr.includes(`The ${what} crashed`), stderr);
    await isClean();
    assert.deepEqual(
      work.readJson("test.flow.json").steps.map((step) => step.action),
      ["navigate", "click"],
    );
  });
}

test("on a full disk a recording goes on, and its file is never damaged", async (t) => {
  const { site, work, isClean } = await stage(t);
  const { page, child, output, ended } = await startRecording(work, site.url);
  const warned = (times) => until("a warning", () => output.stderr.split("make room").length > times);
  const makeRoom = fillDisk(child);
  await page.click("#one");
  await warned(1);
  assert.equal(work.readJson("test.flow.json").steps.length, 1);
  makeRoom();
  await page.click("#two");
  await until("both steps", () => work.readJson("test.flow.json").steps.length === 3);
  fillDisk(child);
  await page.click("#one");
  await warned(2);
  child.kill("SIGINT");
  const { code, stdout, stderr } = await ended;
  assert.ok(code === 3 && /test\.flow\.json cannot be written.*\n.*room/.test(stderr), stderr);
  assert.equal(JSON.parse(stdout.trim().split("\n").at(-1)).steps.length, 4);
  assert.ok(readdirSync(work.dir).every((name) => !name.startsWith(".surefoot-")));
  await isClean();
});

test("a run on a full disk exits 3 with its result, and two runs then share that home", async (t) => {
  const { site, work, isClean } = await stage(t);
  work.flow(site, [click("#one")]);
  const { child, ended } = work.start(["run", "test.flow.json", "--json"]);
  site.pages["/"] = (_, response) => {
    fillDisk(child);
    site.pages["/"] = PAGE;
    response.writeHead(302, { location: "/" }).end();
  };
  const { code, stdout } = await ended;
  const [{ failure, steps }] = JSON.parse(stdout).runs;
  assert.deepEqual([code, steps.map((step) => step.status)], [3, ["passed", "passed"]]);
  assert.match(failure.remedy, /room/);

  const both = await Promise.all([work.run(), work.run()]);
  assert.deepEqual(
    both.map((it) => it.code),
    [0, 0],
    both[0].all + both[1].all,
  );
  assert.equal(
    JSON.parse((await work.surefoot(["prune", "--older-than", "0s", "--dry-run", "--json"])).stdout).runs,
    2,
  );
  await isClean();

  // Damage past the first page shows only when a table is read.
  const database = `${work.home}/surefoot.db`;
  assert.ok(!statSync(`${database}-wal`, { throwIfNoEntry: false })?.size, "The one file holds it all");
  const damaged = readFileSync(database).fill(0x55, 4096);
  writeFileSync(database, damaged);
  const refused = await work.run();
  assert.ok(refused.code === 3 && /surefoot\.db is damaged.*Move it away/s.test(refused.all), refused.all);
  assert.deepEqual(readFileSync(database), damaged);
});

test("a flow opens the local pages of its project, and by no route any others", async (t) => {
  const [work, other] = [project(t), project(t)];
  const outside = pathToFileURL(other.write("private.html", "<p>Not for flows</p>")).href;
  const own = (name, html) => pathToFileURL(work.write(name, html)).href;
  const [open, read] = [
    (url) => ({ action: "navigate", url }),
    (...frames) => ({ action: "assertText", target: css("p", ...frames), text: "x", timeout: 500 }),
  ];
  execFileSync("ln", ["-s", other.dir, work.path("link")]);
  const [code, archive] = [
    other.write("private.js", "document.body.innerHTML = '<p>Not for flows</p>'"),
    other.write("private.zip", "PK Not for flows"),
  ].map((file) => pathToFileURL(file).href);
  const saves = { action: "click", target: css("a"), effect: { downloads: "private.zip" }, timeout: 1000 };
  work.write("own.js", "document.body.innerHTML = '<p>x</p>'");
  const flows = {
    code: [open(own("code.html", `<body><script src="${code}"></script>`)), read()],
    download: [open(own("download.html", `<a href="${archive}">Save</a>`)), saves],
    direct: [open(outside), read()],
    dots: [open(`${pathToFileURL(work.dir)}/%2e%2e/${outside.split("/").slice(-2).join("/")}`), read()],
    frame: [open(own("frame.html", `<iframe src="${outside}"></iframe>`)), read("iframe")],
    link: [open(`${pathToFileURL(work.dir)}/link/private.html`), read()],
    own: [open(own("own.html", "<body><script src=own.js></script>")), read()],
    script: [open(own("blank.html", "")), { action: "script", code: `location = "${outside}"` }, read()],
  };
  for (const [name, steps] of Object.entries(flows)) work.write(`${name}.flow.json`, { version: 1, steps });
  const { runs, all } = await work.run(["."]);
  for (const run of runs) {
    const failure = run.steps.find((step) => step.failure)?.failure;
    assert.equal(/outside the project/.test(failure?.message), run.flow !== "own", `${run.flow}: ${failure?.message}`);
  }
  assert.ok(runs.length === 8 && !all.includes("Not for flows"));
  assert.ok(readdirSync(work.home, { recursive: true }).every((name) => !name.endsWith("private.zip")));
  const allowed = await work.run(["direct.flow.json", "--base-url", outside]);
  assert.match(allowed.steps[1].failure.actual, /Not for flows/);
});
