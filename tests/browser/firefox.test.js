// What is particular to Firefox: choosing it, its limits, its port, and recording in its window.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import test from "node:test";
import { WebSocket } from "ws";
import { certificate } from "./support/access.js";
import { startScreen } from "./support/desktop.js";
import { isFull, longTest } from "./support/extent.js";
import { pause, startWorker } from "./support/fleet.js";
import { startMcp } from "./support/mcp.js";
import { outline } from "./support/recorder.js";
import { proxy } from "./support/services.js";
import { html, serve, until } from "./support/site.js";
import { css, headlessBrowserPath, project } from "./support/surefoot.js";

const FIREFOX = ["--browser", "firefox"];
const WHO = `<button onclick="log(/Firefox/.test(navigator.userAgent) ? 'Firefox' : 'Chromium')">Who</button>`;
const ASK = [{ action: "click", target: css("button") }];

test("several browsers each run each flow, and reports and baselines keep them apart", async (t) => {
  const [work, site] = [project(t), await serve(t, { "/": WHO })];
  await work.learn(site, [...ASK, { action: "assertScreenshot", baseline: "shot.png" }]);
  work.write("surefoot.toml", `browser = ["${headlessBrowserPath()}", "firefox"]`);
  const fromTheFile = { SUREFOOT_BROWSER: "" };
  const first = await work.run(["test.flow.json", "--junit", "all.xml", "--timeout", "3s"], fromTheFile);
  assert.deepEqual(site.log.splice(0), ["Chromium", "Firefox"]);
  assert.deepEqual(
    first.runs.map(({ flow, browser, status }) => [flow.replace(browser, "…"), browser.slice(0, 7), status]),
    [
      ["test […]", "chromiu", "passed"],
      ["test […]", "firefox", "failed"],
    ],
  );
  assert.match(work.read("all.xml"), /name="test \[chromium.*name="test \[firefox\]"/s);
  assert.match(first.runs[1].steps[2].failure.message, /no baseline shot\.firefox\.png yet/);

  const { id } = first.runs[1].steps[2].comparison;
  assert.equal((await work.surefoot(["heals", "accept", id])).code, 0);
  const second = await work.run(["test.flow.json", ...FIREFOX], fromTheFile);
  assert.deepEqual([second.code, second.runs.length, existsSync(work.path("shot.firefox.png"))], [0, 1, true]);
});

test("what Firefox cannot do is refused before the first step", async (t) => {
  const [work, site] = [project(t), await serve(t, { "/": `<script>log("opened")</script>` })];
  const local = `file://${work.write("page.html", "<h1>Local</h1>")}`;
  for (const [steps, more, says] of [
    [[{ action: "press", key: "CapsLock" }], {}, /step 2.*cannot press the key CapsLock/],
    [[{ action: "setNetwork", download: 5000 }, ...ASK], {}, /cannot slow the network down/],
    [[{ action: "navigate", url: local }], {}, /cannot run a page from a local file/],
    [ASK, { viewport: { width: 400, height: 800, touch: true } }, /mobile or touch/],
    [ASK, { use: { permissions: ["camera"] } }, /cannot grant the permission camera/],
  ]) {
    work.flow(site, steps, more);
    const { code, stderr } = await work.surefoot(["run", "test.flow.json", ...FIREFOX]);
    assert.match(stderr, says);
    assert.deepEqual([code, site.log], [2, []]);
  }
  work.flow(site, ASK);
  const missing = await work.surefoot(["run", "test.flow.json", "--browser", "firefox-nightly"]);
  assert.match(missing.stderr, /firefox-nightly was not found/);
  const job = await work.surefoot(["queue", "add", "test.flow.json", "--browser", "/bin/sh"]);
  assert.match(job.stderr, /A job cannot ask for the browser "\/bin\/sh"/);
});

/** Writes a launcher that notes Firefox's process and its address, and passes the address on once `go` exists. */
function watchedFirefox(work) {
  const script = `#!/bin/bash
    echo $$ > pid.txt
    exec $(command -v firefox-esr firefox | head -1) "$@" 2> >(while read -r line; do
      [[ $line != *ws://* ]] || { echo "\${line##* }" > address.txt; until [[ -e go ]]; do sleep 0.05; done; }
      echo "$line"; done >&2)`;
  return ["--browser", work.write("firefox.sh", script, { mode: 0o755 })];
}

/** Connects as another user of the machine would, and returns a function that sends a command. */
async function connectTo(t, work) {
  const address = await until(
    "the port",
    () => existsSync(work.path("address.txt")) && work.read("address.txt").trim(),
  );
  const socket = new WebSocket(`${address}/session`).on("error", () => {});
  t.after(() => socket.terminate());
  await once(socket, "open");
  return (method, params = {}) => {
    socket.send(JSON.stringify({ id: 1, method, params }));
    return new Promise((resolve) => socket.once("message", (reply) => resolve(JSON.parse(reply))));
  };
}

test("the port takes no command from anyone else, and Firefox asks for no outside host", async (t) => {
  const [work, office] = [project(t), await proxy(t, "made-up")];
  let release;
  const held = new Promise((resolve) => {
    release = resolve;
  });
  const site = await serve(t, {
    "/": `${WHO}<script>log("opened")</script>`,
    "/held": (_, response) => held.then(() => response.end("Done")),
  });
  work.flow(site, [{ action: "navigate", url: "/held", timeout: 300_000 }]);
  work.write("go", "");
  const options = ["--proxy", office.url, "--proxy-bypass", "127.0.0.1", ...watchedFirefox(work)];
  const { ended } = work.start(["run", "test.flow.json", ...options]);
  await until("the page", () => site.log.length > 0);
  const send = await connectTo(t, work);
  assert.equal((await send("session.new", { capabilities: {} })).error, "session not created");
  assert.equal((await send("storage.getCookies")).error, "invalid session id");
  // Most of Firefox's own services begin within two minutes of its start.
  await pause(isFull ? 150_000 : 2000);
  release();
  const { code, all } = await ended;
  assert.deepEqual([code, office.requests()], [0, []], all);
});

longTest("Firefox is ended if someone else takes its session first", async (t) => {
  const [work, site] = [project(t), await serve(t, { "/": WHO })];
  work.flow(site, ASK);
  const { ended } = work.start(["run", "test.flow.json", ...watchedFirefox(work)]);
  await (await connectTo(t, work))("session.new", { capabilities: {} });
  work.write("go", "");
  const { code, stderr } = await ended;
  assert.match(stderr, /Another program connected to Firefox first/);
  assert.deepEqual([code, site.log], [3, []]);
  await until("its end", () => !existsSync(`/proc/${work.read("pid.txt").trim()}`));
});

test("a write is learnt without the page's poll, and a repurposed button's request is held", async (t) => {
  // Each poll waits for the last one's answer. At a fixed rate they would pile up in Firefox on a busy machine.
  const page = (label, path) =>
    `<button id="go" onclick="fetch('${path}', { method: 'POST', body: 'id=7'})">${label}</button>
    <script>(function poll() { setTimeout(() => fetch("/alive", { method: "POST" }).finally(poll), 100) })()</script>`;
  const [work, site] = [project(t), await serve(t, { "/": page("Approve", "/orders/approve"), "/alive": "" })];
  site.guard = ({ url }, response) => url.startsWith("/orders") && site.log.push(url) && response.end();
  const inFirefox = { SUREFOOT_BROWSER: "firefox" };
  const flow = await work.learn(site, [{ action: "click", target: css("#go") }], {}, undefined, inFirefox);
  assert.deepEqual(
    flow.steps[1].effect.writes.map(({ url }) => url),
    ["/orders/approve"],
  );
  site.pages["/"] = page("Sign off", "/orders/reject");
  const { steps } = await work.run(undefined, inFirefox);
  assert.match(steps[1].failure.message, /stopped in the browser/);
  assert.deepEqual(site.log, []);
});

longTest("a frame that the page removes during a call does not end the run", async (t) => {
  const page = `<button onclick="const frame = document.body.appendChild(document.createElement('iframe'));
    frame.contentDocument.write('<textarea></textarea>'); frame.contentDocument.close();
    setTimeout(() => frame.remove(), (window.wait = (window.wait ?? 0) + 9))">Open</button>`;
  const [work, site] = [project(t), await serve(t, { "/": page })];
  work.flow(site, [{ action: "repeat", times: 20 }, ...ASK, { action: "end" }]);
  const { code, all, steps } = await work.run(["test.flow.json", ...FIREFOX]);
  assert.deepEqual([code, steps.flatMap((step) => step.warnings)], [0, []], all);
});

longTest("doctor checks Firefox, and a job runs in each browser that it names", async (t) => {
  const [work, site] = [project(t), await serve(t, { "/": WHO })];
  const { checks } = JSON.parse((await work.surefoot(["doctor", "--json", ...FIREFOX])).stdout);
  assert.match(checks.find(({ name }) => name === "firefox").message, /^Firefox\/\d+.* starts, and a tab answers/);
  work.flow(site, ASK);
  await startWorker(work);
  const { code, all } = await work.surefoot([
    "queue",
    "add",
    "test.flow.json",
    "--wait",
    "--browser",
    "chromium,firefox",
  ]);
  assert.deepEqual([code, site.log.toSorted()], [0, ["Chromium", "Firefox"]], all);
  assert.match(all, /test \[firefox\]/);
});

longTest("the browser's options hold in Firefox, and two runs at once both get their focus events", async (t) => {
  const work = project(t);
  const page = `<input onblur="log('left ' + value)"><button onclick="tell()">Tell</button><output></output><script>
    async function tell() {
      const { coords } = await new Promise((done) => navigator.geolocation.getCurrentPosition(done));
      const { locale, timeZone } = Intl.DateTimeFormat().resolvedOptions();
      const isDark = matchMedia("(prefers-color-scheme: dark)").matches;
      log([await (await fetch("/tenant")).text(), coords.latitude, isDark, locale, timeZone, innerWidth].join());
      document.querySelector("output").textContent = "Told";
    }</script>`;
  const tenant = ({ headers }, response) => response.end(headers["x-tenant"]);
  const site = await serve(t, { "/": page, "/tenant": tenant }, {}, certificate(work, "staging"));
  const steps = [
    { action: "fill", target: css("input"), value: "7" },
    ...ASK,
    { action: "assertText", target: css("output"), text: "Told" },
  ];
  for (const name of ["a", "b"]) work.flow(site, steps, {}, `flows/${name}.flow.json`);
  const untrusted = await work.run(["flows/a.flow.json", ...FIREFOX]);
  assert.match(untrusted.steps[0].failure.message, /certificate is not trusted/);
  const options = `--jobs 2 --ca-file staging.pem --header X-Tenant:north --geolocation=-33.9,18.4 --color-scheme dark
    --locale de-CH --timezone Asia/Tokyo --viewport 900x600`;
  const { code, all } = await work.run(["flows", ...FIREFOX, ...options.split(/\s+/)]);
  const told = "north,-33.9,true,de-CH,Asia/Tokyo,900";
  assert.deepEqual([code, site.log.toSorted()], [0, ["left 7", "left 7", told, told]], all);
});

/** Makes a page tell the server where on the screen each element with an id is. */
const PLACES = `<script>addEventListener("pageshow", () => setTimeout(() => fetch("/places?" + JSON.stringify(Object.fromEntries(
  [...document.querySelectorAll("[id]")].map((it) => { const { x, y, width, height } = it.getBoundingClientRect();
    return [it.id, [mozInnerScreenX + x + width / 2, mozInnerScreenY + y + height / 2].map(Math.round)] })))), 500))</script>`;

/** A person at a real screen. The pages with `PLACES` are numbered as they are shown. */
async function personAt(t, work, site) {
  const [screen, shown] = [await startScreen(t, work, "1900x1000"), []];
  site.pages["/places"] = (_, response, url) =>
    response.end(void shown.push(JSON.parse(decodeURIComponent(url.search.slice(1)))));
  const act = async (...words) => {
    await screen.run("xdotool", ...words);
    await pause(1200);
  };
  const page = (number) => until(`page ${number}`, () => shown[number]);
  const click = async (number, id) => act("mousemove", ...(await page(number))[id], "sleep", 0.3, "click", 1);
  return { screen, act, page, click };
}

longTest("a person is recorded in Firefox's window, and Chromium replays the flow", async (t) => {
  const [work, site] = [project(t), await serve(t, {})];
  site.pages = {
    "/": `<form method="post" action="/save"><label>Name <input id="name" name="name"></label> <button id="save">Save</button></form>${PLACES}`,
    "/save": async (request, response) => {
      site.log.push(String(await once(request, "data")));
      response.writeHead(303, { location: "/saved" }).end();
    },
    "/saved": `<h1>Saved</h1><a id="help" href="/help">Help</a> <button id="drop" onclick="confirm('Sure?') && log('dropped')">Remove</button>${PLACES}`,
    "/help": html(`<h1>Help</h1>${PLACES}`),
  };
  const { screen, act, page, click } = await personAt(t, work, site);
  const { ended } = work.start(["record", site.url, "-o", "test.flow.json", ...FIREFOX], screen.env);
  await click(0, "name");
  await act("type", "Ada");
  await click(0, "save");
  await click(1, "help");
  await page(2);
  await act("key", "alt+Left");
  await click(3, "drop");
  await act("key", "Return");
  await until("the answer", () => site.log.length === 2);
  await act("key", "ctrl+w");
  const { code, all } = await ended;
  assert.equal(code, 0, all);

  const flow = work.readJson("test.flow.json");
  assert.deepEqual(outline(flow), [
    "navigate = /",
    "fill Name = Ada",
    "click Save -> /saved",
    "click Help -> /help",
    "back",
    "click Remove -> confirm ok",
  ]);
  assert.deepEqual(
    flow.steps[2].effect.writes.map(({ url }) => url),
    ["/save"],
  );
  const log = site.log.splice(0);
  const replay = await work.run(["test.flow.json", "--strict"]);
  assert.deepEqual([replay.code, site.log], [0, log], replay.all);
});

longTest("a repair in Firefox's window is pointed at, and shown another way", async (t) => {
  const work = project(t);
  const site = await serve(t, { "/": `<button id="add">Add a label</button> <button id="send">Send</button>` });
  await work.learn(site, [
    { action: "click", target: css("#add") },
    { action: "click", target: css("#send") },
  ]);
  site.pages["/"] = `<title>Parcel</title><p><a href="#" id="sticker" data-log="sticker">Stickers</a>
    <p><input type="checkbox" id="ready" aria-label="Ready" data-log="ready">${PLACES}`;
  const { screen, act, click } = await personAt(t, work, site);
  const windowManager = spawn("openbox", { env: { ...work.env, ...screen.env }, stdio: "ignore" });
  t.after(() => windowManager.kill());
  const { child, output, ended } = work.start(["repair", "test.flow.json", "--timeout", "2s", ...FIREFOX], screen.env);
  const answer = async (question, word, next) => {
    await until(question, () => output.stdout.includes(question));
    child.stdin.write(`${word}\n`);
    await until(next, () => output.stdout.includes(next));
  };
  await answer("Paused at", "point", "Click the control in the page");
  await act("search", "--onlyvisible", "--name", "^Parcel", "windowactivate");
  await click(0, "sticker");
  await answer('Click button "Send"', "record", "Recording.");
  await click(0, "ready");
  await answer("Recording.", "done", "Save these changes?");
  child.stdin.write("yes\n");
  const { code, all } = await ended;
  assert.deepEqual([code, site.log.splice(0)], [0, ["sticker", "ready"]], all);
  const replay = await work.run(["test.flow.json", "--strict"]);
  assert.deepEqual([replay.code, site.log], [0, ["sticker", "ready"]], replay.all);
});

longTest("the agent's tools act in Firefox, and what they did replays in Chromium", async (t) => {
  const site = await serve(t, { "/": WHO });
  const { call, work } = await startMcp(t, ["--flows", "flows", ...FIREFOX]);
  assert.ok((await call("navigate", { url: site.url })).shows);
  await call("click", { name: "Who" });
  await call("save_flow", { name: "who" });
  const { code, all } = await work.run(["flows/who.flow.json"]);
  assert.deepEqual([code, site.log], [0, ["Firefox", "Chromium"]], all);
});
