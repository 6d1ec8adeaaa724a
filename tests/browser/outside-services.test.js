// Surefoot's own requests in a company's network, and the proof that a model works.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { certificate } from "./support/access.js";
import { QUICK_STEPS, startWorker } from "./support/fleet.js";
import { fail, modelApi, pick } from "./support/model-api.js";
import { pgbouncer, postgres, proxy } from "./support/services.js";
import { serve } from "./support/site.js";
import { password, project, root } from "./support/surefoot.js";
import { send, WIRES } from "./support/wires.js";

const SAMPLE = JSON.parse(readFileSync(`${root}/native-host/src/doctor/sample.json`));
const boxOf = (label, order) => {
  const [x, y, width, height] = SAMPLE.find((it) => it.label === label && it.row.startsWith(order)).area;
  return { x, y, width, height };
};
const byRow = ({ controls, question }) => {
  const { number } = controls.find((it) => it.label === "Sign off" && JSON.stringify(question).includes(it.row));
  return { pick: number, confidence: 0.9, evidence: "It approves." };
};
const doctor = (work, env) => work.surefoot(["doctor", "--models"], env);

test("doctor --models has each model heal the sample, and reports the verdict, the time and the cost", async (t) => {
  const work = project(t);
  const vision = await modelApi(t, () => pick(boxOf("Sign off", "PO-1042")));
  const text = await modelApi(t, byRow, { provider: "ollama", use: "text" });
  const right = await doctor(work, { ...vision.env, ...text.env });
  assert.equal(right.code, 0, right.all);
  assert.match(
    right.stdout,
    /passed +text +qwen3-vl:8b: Its choice is right.*passed +vision .*Its point \(\d+, \d+\) is right\.\s+It took [\d.]+ s\..*\$0\.\d+/s,
  );

  vision.respond = () => pick(boxOf("Sign off", "PO-1041"));
  const wrong = await doctor(work, vision.env);
  assert.equal(wrong.code, 3);
  assert.match(wrong.stdout, /is wrong: that is "Sign off" of PO-1041/);
  assert.equal((await doctor(work, {})).code, 2);
});

test("a model gets its extra headers, Azure its own path and key, and Ollama's refusal names the size", async (t) => {
  const work = project(t);
  const scoped = await modelApi(
    t,
    (seen, response) =>
      seen.headers["anthropic-workspace-id"] === "wrkspc_1"
        ? byRow(seen)
        : fail(response, 400, "invalid_request_error", "anthropic-workspace-id is required for this key"),
    { use: "text" },
  );
  assert.match((await doctor(work, scoped.env)).stdout, /Add the header to SUREFOOT_TEXT_HEADERS/);
  assert.equal(
    (await doctor(work, { ...scoped.env, SUREFOOT_TEXT_HEADERS: "Anthropic-Workspace-Id: wrkspc_1" })).code,
    0,
  );
  const azure = await doctor(work, (await modelApi(t, byRow, { provider: "azure", use: "text" })).env);
  assert.equal(azure.code, 0, azure.all);
  const tooLong = (_, response) =>
    send(response, 500, WIRES.ollama.error("", "the input length exceeds the context length"));
  const small = await modelApi(t, tooLong, { provider: "ollama", use: "text" });
  assert.match((await doctor(work, small.env)).stdout, /Give the model a context of/);
  assert.equal(small.arrivals, 1);
});

test("a model is reached through the proxy of the settings, and behind the company's own CA", async (t) => {
  const [work, office] = [project(t), await proxy(t, "walnut-7391")];
  const api = await modelApi(t, byRow, { provider: "ollama", use: "text" });
  certificate(work, "company");
  const gateway = await serve(t, {}, {}, certificate(work, "gateway", "company"));
  gateway.pages["/api/chat"] = async (request, response) => {
    const body = Buffer.concat(await request.toArray());
    const reply = await fetch(`${api.url}/api/chat`, {
      method: "POST",
      body,
      headers: { "content-type": "application/json" },
    });
    send(response, reply.status, await reply.json());
  };
  const url = gateway.url.replace("127.0.0.1", "staging.test");
  const env = { ...api.env, SUREFOOT_TEXT_URL: url, ...password(office, "walnut-7391", "PROXY_PASSWORD") };
  work.write("surefoot.toml", `[outgoing]\nproxy = "${office.as("tester")}"`);
  assert.match((await doctor(work, env)).stdout, /could not be reached.*name its CA in the setting `ca_file`/);
  const result = await doctor(work, { ...env, SUREFOOT_CA_FILE: "company.pem" });
  assert.equal(result.code, 0, result.all);
  assert.equal(office.requests().at(-1), `CONNECT ${new URL(url).host}`);
});

test("the queue works through PgBouncer, and a pool that it cannot use is named", async (t) => {
  const [work, database] = [project(t), await postgres(t)];
  work.write("test.flow.json", { version: 1, steps: QUICK_STEPS });
  const env = { SUREFOOT_DATABASE_URL: await pgbouncer(t, database, "session") };
  const worker = await startWorker(work, [], env);
  const result = await work.surefoot(["queue", "add", "test.flow.json", "--wait"], env);
  assert.equal(result.code, 0, result.all);
  assert.equal(database.sql("SELECT status FROM surefoot.runs"), "passed");
  await worker.kill();
  const shared = await work.surefoot(["queue", "list"], {
    SUREFOOT_DATABASE_URL: await pgbouncer(t, database, "transaction"),
  });
  assert.match(shared.all, /pool_mode=session/);
});
