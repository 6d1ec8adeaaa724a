// A run's files in a real S3 server.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { existsSync, readdirSync } from "node:fs";
import { connect, createServer } from "node:net";
import { pipeline } from "node:stream";
import { test } from "node:test";
import { gunzipSync } from "node:zlib";
import { command, startServer, startWorker } from "./support/fleet.js";
import { s3 } from "./support/services.js";
import { serve, until } from "./support/site.js";
import { sqlite } from "./support/sqlite.js";
import { project } from "./support/surefoot.js";

/** A way to the server that can be cut. */
async function line(t, url) {
  const sockets = [];
  const self = {
    isUp: true,
    cut() {
      self.isUp = false;
      for (const socket of sockets) socket.destroy();
    },
  };
  const relay = createServer((client) => {
    sockets.push(client);
    if (self.isUp) pipeline(client, connect(new URL(url).port, "127.0.0.1"), client, () => {});
    else client.destroy();
  });
  t.after(() => relay.close());
  await once(relay.listen(0, "127.0.0.1"), "listening");
  return Object.assign(self, { url: `http://127.0.0.1:${relay.address().port}` });
}

test("files are stored once by their content, outlast an outage, and go with the last run that used them", async (t) => {
  const [bucket, work] = [await s3(t), project(t)];
  const site = await serve(t, { "/": "<body style='background: teal'>", "/other": "<body style='background: gold'>" });
  const way = await line(t, bucket.env.SUREFOOT_STORAGE_ENDPOINT);
  const env = { ...bucket.env, SUREFOOT_STORAGE_ENDPOINT: way.url, SUREFOOT_QUEUE_HEARTBEAT: "1s" };
  work.flow(site, []);
  work.flow(site, [{ action: "navigate", url: "/other" }], {}, "other.flow.json");
  const server = await startServer(work, [], env);
  const run = async (flow) => server.ended(await server.queue(flow));
  const stored = () => until("the files to be stored", () => readdirSync(`${work.home}/unsent`).length === 0);
  const pictures = async () => (await bucket.keys()).filter((key) => key.endsWith(".jpg"));

  const first = await run("test.flow.json");
  await stored();
  const [shot] = (await server.get(`/runs/${first.run}/screenshots`)).items;
  const [fromCdn, picture] = [await fetch(shot.cdnUrl), await server.get(`/runs/${first.run}/files/${shot.file}`)];
  assert.deepEqual(
    [fromCdn.headers.get("content-type"), Buffer.from(await fromCdn.arrayBuffer())],
    ["image/jpeg", picture],
  );
  assert.ok(shot.cdnUrl.endsWith(`${createHash("sha256").update(picture).digest("hex")}.jpg`));
  const report = await fetch(env.SUREFOOT_STORAGE_CDN_URL + (await bucket.keys()).find((key) => key.endsWith(".gz")));
  assert.ok(gunzipSync(await report.arrayBuffer()).includes(first.run));
  assert.deepEqual(readdirSync(`${work.home}/runs`), []);

  way.cut();
  const second = await run("other.flow.json");
  assert.deepEqual([second.status, (await server.get(`/runs/${second.run}`)).steps.length], ["passed", 2]);
  assert.equal((await server.ask("GET", `/runs/${first.run}/files/${shot.file}`)).status, 503);
  const direct = await work.run(["test.flow.json"], env);
  assert.ok(direct.code === 0 && existsSync(direct.runs[0].report), direct.all);
  assert.equal((await pictures()).length, 1);
  way.isUp = true;
  await stored();
  assert.deepEqual([(await pictures()).length, readdirSync(`${work.home}/runs`)], [2, [direct.runs[0].id]]);

  await server.must("DELETE", `/runs/${second.run}`);
  assert.deepEqual([(await pictures()).length, (await bucket.keys()).length], [1, 3]);
  await command(work, ["prune", "--run", direct.runs[0].id], env);
  assert.deepEqual(await server.get(`/runs/${first.run}/files/${shot.file}`), picture);
  assert.equal((await command(work, ["prune"], env)).runs, 0);
  sqlite(`${work.home}/surefoot.db`, "UPDATE runs SET started_ms = started_ms - 8 * 86400000");
  await startWorker(work, [], { ...env, SUREFOOT_STORAGE_RETENTION: "7d" });
  await until("the bucket to be empty", async () => (await bucket.keys()).length === 0);
  assert.deepEqual([(await server.get("/runs")).items, (await server.get("/jobs")).items], [[], []]);

  const doctor = async (more) => (await work.surefoot(["doctor"], { ...env, ...more })).all;
  assert.match(await doctor({ AWS_SECRET_ACCESS_KEY: "wrong" }), /s3:\/\/shots\/qa cannot be used.*403/);
});
