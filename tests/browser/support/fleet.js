// The real server and workers, and a client for the API.
import assert from "node:assert/strict";
import { mkdirSync } from "node:fs";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { Webhook } from "standardwebhooks";
import { serve, until } from "./site.js";

export const TOKEN = "made-up-token-for-tests";

/** Steps that pass at once, and open no page. */
export const QUICK_STEPS = [
  { action: "set", variable: "a", value: "1" },
  { action: "assertVariable", variable: "a", text: "1" },
];

/** Starts a long-running `surefoot` process, and waits until its output matches `ready`. */
async function launch(work, args, env, ready) {
  // Put temporary files inside the project, so that those of a killed worker are deleted with it.
  mkdirSync(work.path("tmp"), { recursive: true });
  const started = work.start(args, { TMPDIR: work.path("tmp"), SUREFOOT_HEAL_EMBEDDINGS: "off", ...env });
  const said = () => started.output.stdout + started.output.stderr;
  await until(
    `surefoot ${args[0]}`,
    () => ready.test(said()) || (started.child.exitCode !== null && assert.fail(said())),
  );
  const kill = (signal = "SIGKILL") => started.child.kill(signal) && started.ended;
  return { ...started, said, kill };
}

export const startWorker = (work, args = [], env = {}) => launch(work, ["worker", ...args], env, /is ready/);

/** `surefoot serve` on a free port, with the project as its flows folder. `link` signs in to the dashboard. */
export async function startServer(work, args = [], env = {}) {
  const all = ["serve", "--port", "0", "--flows", ".", ...args];
  const started = await launch(work, all, { SUREFOOT_TOKEN: TOKEN, ...env }, /Flows:/);
  const [link, url] = started.said().match(/(http:\S+)\/#token=\S+/);
  return { ...started, link, url, ...client(url, TOKEN), as: (token) => client(url, token) };
}

function client(url, token) {
  const headers = { authorization: `Bearer ${token}` };
  const self = {
    headers,
    /** Gives the `status`, the `headers`, and the `body` as JSON or else as bytes. */
    async ask(method, path, body) {
      const response = await fetch(`${url}/api/v1${path}`, { method, headers, body: JSON.stringify(body) });
      const isJson = response.headers.get("content-type") === "application/json";
      const content = isJson ? await response.json() : Buffer.from(await response.arrayBuffer());
      return { status: response.status, headers: response.headers, body: content };
    },
    async must(...request) {
      const { status, body } = await self.ask(...request);
      assert.ok(status < 300, `${request[0]} ${request[1]}: ${status} ${JSON.stringify(body)}`);
      return body;
    },
    get: (path) => self.must("GET", path),
    post: (path, body) => self.must("POST", path, body),
    /** Queues one flow, and gives its job. */
    queue: async (path = "test.flow.json", more = {}) =>
      (await self.post("/jobs", { flows: { paths: [path], ...more } })).jobs[0],
    /** Waits until the job has ended, and returns it. */
    ended: ({ id }) =>
      until(`the end of ${id}`, async () => {
        await pause(75);
        const job = await self.get(`/jobs/${id}`);
        return job.endedMs && job;
      }),
    events: async ({ id }) => (await self.get(`/jobs/${id}/events`)).items,
  };
  return self;
}

/** Runs a command with `--json`, asserts that it succeeds, and returns the parsed output. */
export async function command(work, args, env) {
  const result = await work.surefoot([...args, "--json"], env);
  assert.equal(result.code, 0, result.all);
  return JSON.parse(result.stdout);
}

/**
 * Starts a webhook receiver that replies with `statuses` in order, and then with 204. `verified(secret)` checks the
 * signatures and returns the payloads received.
 */
export async function receiver(t, statuses = []) {
  const posts = [];
  const site = await serve(t, {
    async "/hook"(request, response) {
      const [body, status] = [await text(request), statuses.shift() ?? 204];
      posts.push({ body, status, headers: request.headers });
      response.writeHead(status, { location: "/elsewhere" }).end();
    },
  });
  const verified = (secret, options) => posts.map((it) => new Webhook(secret, options).verify(it.body, it.headers));
  return { url: `${site.url}/hook`, site, posts, verified };
}

export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export async function freePorts(count) {
  const servers = Array.from({ length: count }, () => createServer());
  await Promise.all(servers.map((server) => new Promise((resolve) => server.listen(0, "127.0.0.1", resolve))));
  const ports = servers.map((server) => server.address().port);
  await Promise.all(servers.map((server) => new Promise((resolve) => server.close(resolve))));
  return ports;
}
