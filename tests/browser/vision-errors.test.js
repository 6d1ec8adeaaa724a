import assert from "node:assert/strict";
import { test } from "node:test";
import { longTest } from "./support/extent.js";
import { fail, KEY, reply } from "./support/model-api.js";
import { serve, until } from "./support/site.js";
import { project } from "./support/surefoot.js";
import { findsTarget, runCases } from "./support/vision-pages.js";

const failsWith =
  (...error) =>
  (_, response) =>
    fail(response, ...error);
const raw = (body) => (_, response) => void response.end(body);
const endless = (piece) => (_, response) => {
  const more = setInterval(() => response.write(piece), 20);
  response.on("close", () => clearInterval(more));
};
const overloaded = failsWith(529, "overloaded_error", "Overloaded");

test("each error is named, and only those that may pass are retried", async (t) => {
  const elsewhere = await serve(t, {});
  const limited = (seconds) => failsWith(429, "rate_limit_error", "Slow down", { headers: { "retry-after": seconds } });
  const told = (status, value) => failsWith(status, "api_error", "Odd", { headers: { "x-should-retry": value } });
  const table = {
    "dropped connection": [3, /could not be reached/, (_, response) => void response.destroy()],
    "cut-off body": [3, /could not be reached/, (_, response) => void response.write("{", () => response.destroy())],
    "server fault": [3, /server fault.*529: Overloaded/, overloaded],
    "rate limit": [3, /rate limit/, limited("0")],
    "rate limit for an hour": [1, /rate limit/, limited("3600")],
    "spend cap": [1, /quota/, failsWith(429, "rate_limit_error", "Cap", { code: "enforced_spend_limit_reached" })],
    "no credit": [1, /quota/, failsWith(400, "invalid_request_error", "Your credit balance is too low.")],
    "no permission": [1, /Authentication/, failsWith(403, "permission_error", "Not for this key")],
    "unknown model": [1, /refused.*SUREFOOT_VISION_MODEL/, failsWith(404, "not_found_error", "model")],
    "told not to retry": [1, /server fault/, told(500, "false")],
    "told to retry": [3, /refused/, told(400, "true")],
    redirect: [
      1,
      /Redirects are not/,
      failsWith(307, "", "", { headers: { location: `${elsewhere.url}/log?entry=followed` } }),
    ],
    "a login page": [1, /reply is invalid/, raw("<h1>Sign in</h1>")],
    "a huge reply": [1, /larger than 1 MiB/, raw(" ".repeat(2_000_000))],
    "an endless reply": [1, /larger than 1 MiB/, endless(" ".repeat(100_000))],
    prose: [1, /could not be parsed/, () => "It is at the top right."],
    "out of tokens": [
      1,
      /max_tokens/,
      (seen, response) => reply(response, JSON.stringify(findsTarget(seen)), "max_tokens"),
    ],
  };
  const cases = Object.fromEntries(Object.entries(table).map(([name, [, , respond]]) => [name, { respond }]));
  const { site, results } = await runCases(t, cases, { SUREFOOT_VISION_BREAKER_FAILURES: "100" });
  assert.deepEqual([site.log, elsewhere.log], [[], []]);
  for (const [name, [requests, said]] of Object.entries(table)) {
    await t.test(name, () => {
      assert.match(results[name].said, said);
      assert.deepEqual([results[name].step.status, results[name].requests], ["failed", requests]);
    });
  }
});

test("a request that hangs or trickles for ever times out, and is retried as often as the setting says", async (t) => {
  const env = { SUREFOOT_VISION_TIMEOUT: "1s", SUREFOOT_VISION_RETRIES: "1" };
  const { api, results } = await runCases(t, { hang: { respond: () => {} }, trickle: { respond: endless(" ") } }, env);
  for (const { said } of Object.values(results)) assert.match(said, /timed out after 1s/);
  await until("the retries", () => api.arrivals >= 4);
  assert.equal(api.arrivals, 4);
});

test("a wrong key is tried once and shown nowhere", async (t) => {
  const { api, app, all, runs, results } = await runCases(t, { key: {} }, { ANTHROPIC_API_KEY: `not-${KEY}` });
  assert.match(results.key.said, /Authentication.*401.*ANTHROPIC_API_KEY/);
  assert.equal(api.arrivals, 1);
  assert.ok(!(all + app.read(runs[0].report)).includes(KEY));
});

test("a retry heals, at a URL that ends in /v1/, and past a proxy", async (t) => {
  const proxy = await serve(t, {});
  const answers = [overloaded, overloaded, findsTarget];
  const env = (api) => ({ SUREFOOT_VISION_URL: `${api.url}/v1/`, HTTP_PROXY: proxy.url });
  const { code, all, site } = await runCases(t, { flaky: { respond: (...call) => answers.shift()(...call) } }, env);
  assert.deepEqual([code, site.log, answers], [0, ["export"], []], all);
});

test("three failed calls open the breaker for the flows that follow", async (t) => {
  const down = { respond: overloaded };
  const { api, site, results } = await runCases(t, { a: down, b: down, c: down, d: {}, e: {} }, {}, 1);
  assert.deepEqual([api.arrivals, site.log], [9, []]);
  for (const { said } of [results.d, results.e]) assert.match(said, /breaker is open.*Overloaded/);
});

longTest("after the pause a single request probes, and a good one closes the breaker", async (t) => {
  const down = { respond: overloaded };
  const env = { SUREFOOT_VISION_BREAKER_FAILURES: "1", SUREFOOT_VISION_BREAKER_PAUSE: "1ms" };
  const { site, results } = await runCases(t, { opens: down, reopens: down, closes: {}, closed: down }, env, 1);
  const requests = Object.values(results).map((result) => result.requests);
  assert.deepEqual([requests, site.log], [[3, 1, 1, 3], ["export"]]);
});

test("a key that cannot be sent is a usage error before any step", async (t) => {
  const site = await serve(t, { "/": "<script>log('opened')</script>" });
  const app = project(t);
  app.flow(site, []);
  const env = { SUREFOOT_VISION_MODEL: "any", SUREFOOT_VISION_URL: site.url, ANTHROPIC_API_KEY: "two\nlines" };
  const { code, all } = await app.surefoot(["run", "test.flow.json"], env);
  assert.deepEqual([code, site.log], [2, []]);
  assert.match(all, /ANTHROPIC_API_KEY/);
});
