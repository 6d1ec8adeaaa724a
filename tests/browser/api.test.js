// The API of `surefoot serve`: who may ask, what it promises, and the agent with its budgets.
import assert from "node:assert/strict";
import { once } from "node:events";
import { statSync } from "node:fs";
import { request } from "node:http";
import { test } from "node:test";
import { Validator } from "@seriousme/openapi-schema-validator";
import Ajv from "ajv/dist/2020.js";
import WebSocket from "ws";
import { agentApi, DONE, sees, turns } from "./support/agent.js";
import { command, QUICK_STEPS, receiver, startServer, TOKEN } from "./support/fleet.js";
import { serve, until } from "./support/site.js";
import { sqlite } from "./support/sqlite.js";
import { css, project } from "./support/surefoot.js";

const click = (name) => (seen) => [["click", { target: seen.number(name) }]];
/** What the stand-in model bills for a call. */
const A_CALL = 0.003;

/** The status of a request with just these headers, which `fetch` would not send. */
async function status(url, headers, method = "GET") {
  const [response] = await once(request(url, { method, headers, agent: false }).end(), "response");
  return response.resume().statusCode;
}

/** The events of a job as they come. `closed` resolves when the server ends the stream. */
function listen(server, path) {
  const socket = new WebSocket(`${server.url.replace("http", "ws")}/api/v1${path}`, ["surefoot", `token.${TOKEN}`]);
  const events = [];
  socket.on("message", (text) => events.push(JSON.parse(text)));
  const nth = (type, index = 0) => until(type, () => events.filter((event) => event.type === type)[index]);
  return { events, nth, closed: once(socket, "close") };
}

test("every route needs the token, and no other site or host name is answered", async (t) => {
  const work = project(t);
  const server = await startServer(work, ["--allow-host", "qa.example.test"], { SUREFOOT_TOKEN: "" });
  const token = work.read("home/token").trim();
  assert.equal(statSync(work.path("home/token")).mode & 0o077, 0);
  assert.ok(server.url.startsWith("http://127.0.0.1:") && !server.said().includes(token));
  const { paths } = await server.as(token).get("/openapi.json");
  const routes = Object.entries(paths).flatMap(([path, methods]) => Object.keys(methods).map((it) => [it, path]));
  const others = ["/dashboard/runs/x", "/dashboard/jobs/x", "/api/v1/nothing"].map((path) => ["get", path]);
  for (const [method, path] of [...routes, ...others]) {
    for (const headers of [{}, { authorization: "Bearer wrong" }]) {
      assert.equal(await status(server.url + path.replace(/[{}]/g, ""), headers, method), 401, `${method} ${path}`);
    }
  }
  for (const path of ["/health", "/", "/dashboard.js"]) assert.equal(await status(server.url + path, {}), 200);

  const { port } = new URL(server.url);
  const authorization = `bearer ${server.link.split("=")[1]}`;
  for (const [headers, expected] of [
    [{}, 200],
    [{ origin: server.url }, 200],
    [{ host: `localhost:${port}`, origin: `http://localhost:${port}` }, 200],
    [{ host: "qa.example.test", origin: "https://qa.example.test" }, 200],
    [{ origin: "https://qa.example.test" }, 200],
    [{ host: "qa.example.test", origin: "https://qa.example.test:8443" }, 403],
    [{ origin: "http://127.0.0.1:1" }, 403],
    [{ origin: "null" }, 403],
    [{ host: `other.example.test:${port}`, origin: `http://other.example.test:${port}` }, 403],
    [{ host: "other.example.test@localhost" }, 403],
  ]) {
    assert.equal(
      await status(`${server.url}/api/v1/me`, { authorization, ...headers }),
      expected,
      JSON.stringify(headers),
    );
  }
  const socket = new WebSocket(`ws://127.0.0.1:${port}/api/v1/jobs/x/events`);
  assert.match((await once(socket, "error"))[0].message, /401/);
  const second = await work.surefoot(["serve", "--port", port]);
  assert.ok(second.code === 3 && second.stderr.includes("--port"), second.all);
});

test("answers fit the OpenAPI document, pages neither skip nor repeat, and bad requests say what is wrong", async (t) => {
  const [site, work] = [await serve(t, { "/": "<h1>Hello</h1>" }), project(t)];
  work.flow(site, [{ action: "assertText", target: css("h1"), text: "Bye\0", timeout: 100 }], { name: "100% Ök_" });
  work.write("broken.flow.json", "{");
  const server = await startServer(work);
  const document = await server.get("/openapi.json");
  assert.deepEqual(await new Validator().validate(structuredClone(document)), { valid: true });
  const ajv = new Ajv({ strict: false, validateFormats: false });
  const checked = async (method, route, values = {}, body) => {
    const answer = await server.ask(
      method,
      route.replace(/{(\w+)}/g, (_, name) => values[name]),
      body,
    );
    const promised = document.paths[`/api/v1${route}`][method.toLowerCase()].responses[answer.status];
    assert.ok(promised, `${route}: ${answer.status} ${JSON.stringify(answer.body)}`);
    const { schema } = promised.content["application/json"];
    assert.ok(
      ajv.validate({ ...schema, components: document.components }, answer.body),
      `${route}: ${ajv.errorsText()}`,
    );
    return answer.body;
  };
  const job = await server.ended(
    (await checked("POST", "/jobs", {}, { flows: { paths: ["test.flow.json"] } })).jobs[0],
  );
  await checked("POST", "/schedules", {}, { name: "n", cron: "0 0 1 1 *", flows: { paths: ["test.flow.json"] } });
  await checked("POST", "/tokens", {}, { name: "ci", credit: 1 });
  for (const route of Object.keys(document.paths).map((path) => path.slice("/api/v1".length))) {
    if (!document.paths[`/api/v1${route}`].get || /files|trace|status/.test(route)) continue;
    await checked("GET", route, { id: route.startsWith("/runs") ? job.run : job.id, name: "n" });
  }
  const run = await server.get(`/runs/${job.run}`);
  const snapshot = await server.ask("GET", `/runs/${run.id}/files/${run.steps[1].snapshot}`);
  assert.ok(snapshot.body.includes("Hello") && snapshot.headers.get("content-security-policy").startsWith("sandbox"));
  assert.ok((await server.get(`/runs/${run.id}/trace`)).includes(run.steps[1].snapshot));
  const inline = await server.post("/jobs", { document: { version: 1, steps: QUICK_STEPS } });
  assert.equal((await server.ended(inline.jobs[0])).status, "passed");

  sqlite(
    `${work.home}/surefoot.db`,
    `INSERT INTO runs (id, flow, started_ms, duration_ms, status)
     SELECT 'r' || value, '100 x', value / 3, 1, 'healed' FROM json_each('${JSON.stringify([...Array(20).keys()])}')`,
  );
  const seen = [];
  for (let cursor = ""; cursor !== undefined; ) {
    const { items, next } = await server.get(`/runs?status=healed&limit=4${cursor}`);
    seen.push(...items.map((it) => it.id));
    cursor = next ? `&cursor=${next}` : undefined;
  }
  assert.deepEqual([seen.length, new Set(seen).size], [20, 20]);
  assert.deepEqual(
    (await server.get("/runs?flow=100%25")).items.map((it) => it.id),
    [run.id],
  );

  const task = { startUrl: site.url, prompt: "look", model: "qwen3-vl" };
  for (const [path, body, expected, problem] of [
    ["/runs?limit=0", undefined, 400, /`limit` must be from 1 to 200/],
    ["/runs?status=fine", undefined, 400, /status/],
    ["/runs", {}, 405, /Method Not Allowed/],
    ["/runs/%ff", undefined, 400, /UTF-8/],
    ["/runs/none", undefined, 404, /no such run/],
    [`/runs/${run.id}/files/..%2F..%2Fsurefoot.db`, undefined, 404, /no such file/],
    ["/runs/..%2F/files/surefoot.db", undefined, 404, /no such file/],
    ["/jobs", { flows: { paths: ["../x.flow.json"] } }, 400, /not in the flows folder/],
    ["/jobs", { flows: { paths: ["test.flow.json"], data: work.path("home/token") } }, 400, /not in the flows folder/],
    ["/jobs", { flows: { path: "x" } }, 400, /flows\.path/],
    ["/jobs", { document: { version: 1, steps: [{ action: "fly" }] } }, 400, /fly/],
    ["/ai-navigate", { ...task, prompt: " " }, 400, /1 to 2000 characters/],
    ["/ai-navigate", { ...task, prompt: "é".repeat(2001) }, 400, /1 to 2000 characters/],
    ["/ai-navigate", { ...task, maxSteps: 101 }, 400, /from 1 to 100/],
    ["/ai-navigate", { ...task, startUrl: "file:///" }, 400, /http or https/],
    ["/ai-navigate", { ...task, state: { cookies: "hunter22" } }, 400, /^`state`: [^2]*$/],
    ["/ai-navigate", { ...task, model: "claude-sonnet-5-6" }, 400, /ANTHROPIC_API_KEY/],
    ["/ai-navigate", { ...task, prompt: "x".repeat(3 << 20) }, 413, /limit/],
  ]) {
    const answer = await server.ask(body ? "POST" : "GET", path, body);
    assert.equal(answer.status, expected, path);
    assert.match(answer.body.error.message, problem);
  }
});

test("a task begins signed in, streams its steps, waits for a confirmation, and can be aborted", async (t) => {
  const page = `<script>log(document.cookie)</script><button data-log="deleted" onclick="document.body.append('Gone')">Delete</button>`;
  const [site, work, hook] = [await serve(t, { "/": page }), project(t), await receiver(t, [204, 503])];
  const model = await agentApi(t, { executor: turns(click("Delete"), DONE), validator: sees("Gone") });
  const server = await startServer(work, [], model.env);
  const cookie = { name: "who", value: "made-up-session", domain: "127.0.0.1", path: "/", expires: -1 };
  const state = { cookies: [{ ...cookie, httpOnly: false, secure: false, sameSite: "Lax" }] };
  const task = { startUrl: site.url, prompt: "delete it", maxSteps: 10 };
  const started = await server.post("/ai-navigate", { ...task, state, callbackUrl: hook.url });
  assert.equal(started.estimatedCost, 0.075);
  const [at, stream] = [`/ai-navigate/${started.id}`, listen(server, `/ai-navigate/${started.id}/events`)];
  const { question } = await stream.nth("question");
  assert.deepEqual([question.about, (await server.get(`${at}/status`)).status], ["delete", "waiting"]);
  assert.deepEqual(site.log, ["who=made-up-session"]);
  const answer = async (number) =>
    (await server.ask("POST", `${at}/confirm`, { question: number, answer: "once" })).status;
  assert.deepEqual([await answer(2), await answer(1), await answer(1)], [409, 204, 409]);
  assert.equal((await stream.closed)[0], 1000);
  const ended = await server.get(`${at}/status`);
  assert.deepEqual([ended.status, ended.steps, site.log.at(-1)], ["completed", 2, "deleted"]);
  assert.equal(ended.spent, Number((model.seen.length * A_CALL).toFixed(6)));
  assert.deepEqual(
    ended.result.flow.steps.slice(0, 2).map((step) => step.action),
    ["navigate", "click"],
  );
  assert.deepEqual(stream.events, await server.events(started));
  await until("the callback", () => hook.posts.length > stream.events.length);
  assert.deepEqual(hook.verified(started.callbackSecret).toSpliced(1, 1), stream.events);
  assert.deepEqual(sqlite(`${work.home}/surefoot.db`, "SELECT sign_in, request FROM ledger"), [[null, ""]]);

  site.log.length = 0;
  model.play.executor = click("Delete");
  const second = await server.post("/ai-navigate", task);
  await listen(server, `/ai-navigate/${second.id}/events`).nth("question");
  await server.post(`/ai-navigate/${second.id}/abort`);
  await server.ended(second);
  assert.deepEqual([(await server.get(`/ai-navigate/${second.id}/status`)).status, site.log], ["aborted", [""]]);
});

test("a token keeps to its tiers, pays for each call, and stops all its tasks when its credit is gone", async (t) => {
  const page = `<button onclick="log('next'); document.body.append(' ' + Math.random())">Next</button>`;
  const [site, work] = [await serve(t, { "/": page }), project(t)];
  const model = await agentApi(t, { executor: click("Next") });
  work.flow(site, []);
  const { token } = await command(work, ["token", "add", "CI", "--tier", "standard,Fast", "--credit", "0.014"]);
  assert.ok(!JSON.stringify(sqlite(`${work.home}/surefoot.db`, "SELECT * FROM tokens")).includes(token));
  const server = await startServer(work, [], model.env);
  const [member, task] = [server.as(token), { startUrl: site.url, prompt: "go on", maxSteps: 100 }];
  const waiting = await server.queue("test.flow.json", { pool: "nobody" });
  for (const [path, body] of [
    ["/ai-navigate", { ...task, model: "claude-opus-5-6" }],
    ["/ai-navigate", { ...task, model: "not-in-the-table" }],
    ["/ai-navigate", { ...task, secrets: ["PASSWORD"] }],
    ["/jobs", { document: {} }],
    ["/jobs", { flows: { paths: ["."], options: { baseUrl: site.otherUrl } } }],
    ["/jobs", { flows: { paths: ["."], data: "surefoot.toml" } }],
    ["/jobs", { flows: { paths: ["."], options: { threshold: 0 } } }],
    [`/jobs/${waiting.id}/cancel`],
    ["/tokens/ci/credit", { dollars: 5 }],
    ["/schedules", {}],
  ]) {
    assert.equal((await member.ask("POST", path, body)).status, 403, `${path} ${JSON.stringify(body)}`);
  }
  const flows = { paths: ["."], variables: { pin: "made-up-pin" } };
  work.flow(site, [{ action: "navigate", url: "/{{pin}}" }], { variables: { pin: "0" } }, "pin.flow.json");
  const [schedule, options] = [{ name: "n", cron: "0 0 1 1 *" }, { baseUrl: "http://qa:made-up@127.0.0.1:1" }];
  const refused = await server.ask("POST", "/schedules", { ...schedule, flows: { ...flows, options } });
  assert.equal(refused.status, 400);
  await server.post("/schedules", { ...schedule, flows });
  assert.doesNotMatch(JSON.stringify([await member.get("/schedules"), await member.get("/schedules/n")]), /made-up/);
  const tasks = [await member.post("/ai-navigate", task), await member.post("/ai-navigate", task)];
  const ended = await Promise.all(tasks.map(server.ended));
  for (const job of ended) assert.match(job.failure.message, /credit of the token "ci" is used up/);
  // The fifth call takes the last of it. The other task may have a call under way by then.
  assert.ok([5, 6].includes(model.seen.length), `${model.seen.length} calls`);
  const [billed, own] = [model.seen.length * A_CALL, await member.get("/me")];
  const figures = [
    own.spent,
    0.014 - own.credit,
    ended[0].spent + ended[1].spent,
    (await server.get("/spend")).byToken[0].cost,
  ];
  assert.deepEqual(
    figures.map((it) => it.toFixed(6)),
    Array(4).fill(billed.toFixed(6)),
  );
  assert.equal((await member.ask("POST", "/ai-navigate", task)).status, 402);
  assert.equal((await server.ended(await member.queue())).status, "passed");

  await command(work, ["token", "credit", "ci", "1"]);
  const short = await member.post("/ai-navigate", { ...task, maxSteps: 1 });
  await server.ended(short);
  assert.equal((await member.get(`/ai-navigate/${short.id}/status`)).status, "max_steps_reached");

  const [before, calls] = [(await member.get("/me")).spent, model.seen.length];
  model.play.executor = () => new Promise(() => {});
  const hung = await member.post("/ai-navigate", task);
  await until("the call", () => model.seen.length > calls);
  await member.post(`/ai-navigate/${hung.id}/abort`);
  const { spent } = await server.ended(hung);
  assert.ok(spent > 0 && (await member.get("/me")).spent > before, "a call that was broken off is paid for");
  await command(work, ["token", "remove", "ci"]);
  assert.equal((await member.ask("GET", "/me")).status, 401);
});
