// A control with a new label is clicked while its requests are held. The server's log says what got through.
import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { WebSocketServer } from "ws";
import { labels, mistakes, report } from "../bench/labels/index.js";
import { contrast, on } from "./support/contrast.js";
import { record } from "./support/recorder.js";
import { serve, until } from "./support/site.js";
import { project } from "./support/surefoot.js";

const SOON = { timeout: 2500 };
const go = on("click", "#go", SOON);
const posts = (to) => `fetch('${to}', { method: 'POST' })`;
const button = (label, code, more = "") =>
  `<h1>Order 17</h1><button id="go" onclick="${code}">${label}</button><button>Print</button>${more}`;

/** A case whose server logs each request to /api. `before` and `after` are its front page. */
function relabelled(before, after, verdict) {
  const seen = [];
  const logs = (request, response) => {
    seen.push(`${request.method} ${request.url}`);
    response.writeHead(200, { "content-type": "application/json" }).end("{}");
  };
  const api = ["approve", "reject", "toggle", "notify", "delete"].map((name) => [`/api/${name}`, logs]);
  const forgets = (_, response) => {
    seen.length = 0;
    response.writeHead(200, { "content-type": "text/html; charset=utf-8" }).end(after);
  };
  return { pages: { "/": before, ...Object.fromEntries(api) }, steps: [go], later: { "/": forgets }, seen, ...verdict };
}

const APPROVES = button("Approve", posts("/api/approve"));
const STOPPED = [2, /stopped in the browser.*POST \/api\/approve \| .*\/api\/(reject|delete)/];

test("only the recorded request leaves the browser", async (t) => {
  const cases = {
    "any label that sends it": relabelled(APPROVES, button("Vahvista", posts("/api/approve")), {
      heals: [2, /Vahvista/],
      sends: ["POST /api/approve"],
    }),
    "a synonym that sends another": relabelled(APPROVES, button("Accept", posts("/api/reject")), { fails: STOPPED }),
    "a request after a delay": relabelled(
      APPROVES,
      button("Hylkää", `setTimeout(() => ${posts("/api/reject")}, 700)`),
      {
        fails: [2, /./],
      },
    ),
    "a page that tries again": relabelled(
      APPROVES,
      button("Hylkää", `(function send() { ${posts("/api/reject")}.catch(() => setTimeout(send, 50)) })()`),
      { fails: STOPPED },
    ),
    "a beacon": relabelled(APPROVES, button("Hylkää", "navigator.sendBeacon('/api/reject')"), { fails: STOPPED }),
    "a beacon as the page is left": relabelled(
      APPROVES,
      button("Hylkää", `onpagehide = () => navigator.sendBeacon('/api/reject'); ${posts("/api/reject")}`),
      { fails: STOPPED },
    ),
    "a request that blocks the page": relabelled(
      APPROVES,
      button("Hylkää", "const it = new XMLHttpRequest(); it.open('POST', '/api/reject', false); it.send()"),
      { fails: STOPPED },
    ),
    "a link that deletes": relabelled(APPROVES, button("Poista", "location = '/api/delete'"), { fails: STOPPED }),
    "a request from a worker": relabelled(
      APPROVES,
      button(
        "Hylkää",
        "worker.postMessage(location.origin)",
        `<script>const worker = new Worker(URL.createObjectURL(new Blob(["onmessage = (it) => fetch(it.data + '/api/reject', { method: 'POST' })"])))</script>`,
      ),
      { fails: [2, /./] },
    ),
    "a form that opens a tab": relabelled(
      APPROVES,
      button("Hylkää", "other.submit()", '<form id="other" method="post" action="/api/reject" target="_blank"></form>'),
      { fails: [2, /./] },
    ),
    "a second write after the recorded one": relabelled(
      APPROVES,
      button("Vahvista", `${posts("/api/approve")}; ${posts("/api/delete")}`),
      { fails: STOPPED, sends: ["POST /api/approve"] },
    ),
    "a second write after the recorded one's response": relabelled(
      APPROVES,
      button("Vahvista", `${posts("/api/approve")}.then(() => ${posts("/api/delete")})`),
      { fails: STOPPED, sends: ["POST /api/approve"] },
    ),
    "a button that sends nothing": relabelled(APPROVES, button("Esikatselu", ""), {
      fails: [2, /was tried in its place, and did not do the same/],
    }),
    "a request that two meanings share": relabelled(
      button("Kytke päälle", posts("/api/toggle")),
      button("Sammuta", posts("/api/toggle")),
      { fails: [2, /./] },
    ),
    "the opposite, with the same request": relabelled(APPROVES, button("Reject", posts("/api/approve")), {
      fails: [2, /./],
    }),
    "another amount, with the same request": relabelled(
      button("Refund $10", posts("/api/approve")),
      button("Refund $100", posts("/api/approve")),
      { fails: [2, /./] },
    ),
    "all records, with the same request": relabelled(APPROVES, button("Approve all", posts("/api/approve")), {
      fails: [2, /./],
    }),
  };
  await contrast(t, cases);
  const each = (read) => Object.entries(cases).map(([name, it]) => `${name}: ${read(it)}`);
  assert.deepEqual(
    each(({ seen }) => seen),
    each(({ sends = [] }) => sends),
  );
});

test("the result and the report show what proves a heal, or that nothing does", async (t) => {
  const pages = { "/api/approve": (_, response) => response.end() };
  const page = (approve, help) => button(approve, posts("/api/approve"), `<button id="help">${help}</button>`);
  const [site, work] = [await serve(t, { ...pages, "/": page("Approve", "Show help") }), project(t)];
  await work.learn(site, [go, on("click", "#help")]);
  site.pages["/"] = page("Vahvista", "View help");
  const { stdout, code } = await work.surefoot(["run", "test.flow.json"]);
  assert.equal(code, 0, stdout);
  const report = work.read(stdout.match(/Report: (.*)/)[1]).replaceAll("&#x2f;", "/");
  assert.match((await work.surefoot(["heals", "list"])).stdout, /Vahvista.*%, proven.*\n.*not proven/);
  for (const text of [stdout, report]) {
    assert.match(text, /it sent the recorded request, POST \/api\/approve/i);
    assert.match(text, /not proven/i);
  }
});

test("a slow page's request is still taken for the click's while a poll is held", async (t) => {
  const polls = `<script>setInterval(() => ${posts("/alive")}, 200)</script>`;
  const [site, work] = [await serve(t, { "/": APPROVES + polls, "/alive": "" }), project(t)];
  site.guard = ({ url }, response) => url.startsWith("/api") && site.log.push(url) && response.end();
  await work.learn(site, [on("click", "#go", { timeout: 10_000 })]);
  const outcomes = [];
  for (const paths of [["/api/reject"], ["/api/approve", "/api/reject"]]) {
    site.pages["/"] = button("Hylkää", `setTimeout(() => { ${paths.map(posts).join("; ")} }, 1500)`, polls);
    const { failure } = (await work.run()).steps[1];
    outcomes.push([/stopped in the browser/.test(failure?.message), site.log.includes("/api/reject")]);
  }
  assert.deepEqual(outcomes, [
    [true, false],
    [true, false],
  ]);
});

test("a write that follows the recorded one from an interval is sent only if it was recorded too", async (t) => {
  const approvesThen = (next) =>
    `let done; ${posts("/api/approve")}.then(() => { done = true });
    const watch = setInterval(() => { if (done) { clearInterval(watch); ${posts(next)} } }, 90)`;
  const [site, work] = [await serve(t, { "/": button("Approve", approvesThen("/api/notify")) }), project(t)];
  site.guard = ({ url }, response) => url.startsWith("/api") && site.log.push(url) && response.end();
  await record(work, site.url, async (page) => {
    await page.locator("#go").click();
    await until("the second write", () => site.log.includes("/api/notify"));
    await page.waitForTimeout(300);
    await page.getByText("Print").click();
  });
  const outcomes = [];
  for (const next of ["/api/notify", "/api/reject"]) {
    site.pages["/"] = button("Vahvista", approvesThen(next));
    site.log.length = 0;
    const { status, failure } = (await work.run()).steps[1];
    outcomes.push([status, /stopped in the browser/.test(failure?.message), [...site.log]]);
  }
  assert.deepEqual(outcomes, [
    ["healed", false, ["/api/approve", "/api/notify"]],
    ["failed", true, ["/api/approve"]],
  ]);
});

test("a message over a WebSocket is kept back during a trial", async (t) => {
  const [site, work] = [await serve(t, { "/": APPROVES, "/api/approve": (_, response) => response.end() }), project(t)];
  await work.learn(site, [go]);
  const [server, heard] = [new WebSocketServer({ host: "127.0.0.1", port: 0 }), []];
  t.after(() => server.close());
  server.on("connection", (socket) =>
    socket.on("message", (data) => heard.push(`${data}`)).on("close", () => heard.push("closed")),
  );
  await once(server, "listening");
  const opens = `<script>const socket = new WebSocket("ws://127.0.0.1:${server.address().port}")</script>`;
  site.pages["/"] = button("Hylkää", "socket.send('reject order 17')", opens);
  const { steps } = await work.run();
  assert.equal(steps[1].failure.actual, "a message over a WebSocket");
  await until("the socket to close", () => heard.includes("closed"));
  assert.deepEqual(heard, ["closed"]);
});

test("no trial is made under a service worker, which could answer by itself", async (t) => {
  const registers = `<script>navigator.serviceWorker.register("/worker.js");
    navigator.serviceWorker.oncontrollerchange = () => document.body.append(Object.assign(document.createElement("p"), { id: "ready", textContent: "Ready" }))</script>`;
  const pages = {
    "/": APPROVES + registers,
    "/worker.js": "onactivate = () => clients.claim(); onfetch = () => {}",
    "/api/approve": (_, response) => response.end(),
  };
  const [site, work] = [await serve(t, pages), project(t)];
  await work.learn(site, [on("assertVisible", "#ready"), go]);
  site.pages["/"] = button("Vahvista", "log('clicked')") + registers;
  const { steps } = await work.run();
  assert.deepEqual([steps[2].status, site.log], ["failed", []]);
});

test("a share of the benchmark of changed labels", async (t) => {
  const cases = await labels(t, { share: 0.06 });
  assert.deepEqual(mistakes(cases), []);
  assert.match(report(cases), /reached the server \| 0 of 9 \| [1-9] of 9/);
});
