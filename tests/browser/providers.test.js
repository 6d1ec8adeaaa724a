import assert from "node:assert/strict";
import { test } from "node:test";
import { longTest, sample } from "./support/extent.js";
import { choose, KEY } from "./support/model-api.js";
import { runCases, TARGET } from "./support/vision-pages.js";
import { BILL, send, WIRES } from "./support/wires.js";

const REWORDED = `<button data-log="wrong">Ask a colleague</button> <button data-log="export">Get the figures</button>`;
const picks = (seen) => choose(seen, "Get the figures");
const answer = (seen) => JSON.stringify(picks(seen));
const HEALS = [1, /^$/];

/** For each provider: what it may send, how many requests that must take, and what the failure must say. */
function replies(provider) {
  const { reply, error } = WIRES[provider];
  const sends = (status, body, headers) => (seen, response) =>
    void send(response, status, typeof body === "function" ? body(seen) : body, headers);
  const stops = (reason) => sends(200, (seen) => reply(answer(seen), reason));
  const shared = {
    "a plain answer": [...HEALS, picks],
    "thinking aloud": [
      ...HEALS,
      (seen) => `<think>Maybe {"pick": 1, "confidence": 1}</think>\n\`\`\`json\n${answer(seen)}\n\`\`\``,
    ],
    "only thinking": [1, /no text/, () => `<think>Maybe {"pick": 1, "confidence": 1}`],
    "a server fault": [3, /server fault.*503: Busy/, sends(503, error("api_error", "Busy"))],
    "a login page": [1, /reply is invalid/, (_, response) => void response.end("<h1>Sign in</h1>")],
  };
  const chat = {
    "out of tokens": [1, /stopped early, with length/, stops("length")],
    filtered: [1, /declined/, stops("content_filter")],
    "a refusal": [
      1,
      /declined/,
      sends(200, { choices: [{ finish_reason: "stop", message: { content: null, refusal: "No." } }] }),
    ],
    "a rate limit": [3, /rate limit/, sends(429, error("requests", "Slow down", "rate_limit_exceeded"))],
  };
  const own = {
    anthropic: {
      "a schema that was not held to": [1, /could not hold it/, stops("schema_enforcement_failed")],
      "a refusal": [1, /declined/, stops("refusal")],
      "a reason from the future": [...HEALS, stops("a_new_reason")],
    },
    openai: {
      ...chat,
      "no quota": [1, /quota/, sends(429, error("insufficient_quota", "Pay"))],
      ...Object.fromEntries(
        [
          "credit_balance_exhausted",
          "organization_usage_limit_exceeded",
          "organization_spend_limit_exceeded",
          "project_spend_limit_exceeded",
        ].map((code) => [code, [1, /quota/, sends(429, error("requests", "Pay", code))]]),
      ),
    },
    openrouter: {
      ...chat,
      "a failure under status 200": [3, /server fault.*502: Upstream/, sends(200, error("", "Upstream", 502))],
      "no credit under status 200": [1, /quota/, sends(200, error("", "Pay", 402))],
      "an answer that ended in an error": [3, /server fault/, stops("error")],
      "no credit": [1, /quota/, sends(402, error("", "Pay", 402))],
      "no credit for now": [3, /rate limit/, sends(402, error("", "Wait", 402), { "retry-after": "0" })],
      moderation: [
        1,
        /refused.*another model/,
        sends(403, { error: { code: 403, message: "No", metadata: { reasons: ["x"] } } }),
      ],
    },
    ollama: {
      "out of tokens": [1, /stopped early, with length/, stops("length")],
      "a question that was cut": [
        1,
        /filled its context/,
        sends(200, (seen) => ({ ...reply(answer(seen)), prompt_eval_count: 16_384 })),
      ],
      "a model that is not pulled": [
        1,
        /refused.*not found.*SUREFOOT_TEXT_MODEL/,
        sends(404, error("", "model not found")),
      ],
      "an error under status 200": [3, /server fault.*out of memory/, sends(200, error("", "out of memory"))],
    },
  };
  return { ...shared, ...own[provider] };
}

const COSTS = { azure: 0, anthropic: 0.003, openai: 0.0015, openrouter: 0.0123, ollama: 0 };

for (const provider of Object.keys(WIRES)) {
  test(`${provider}: an answer heals, and a reply that only looks like one does not`, async (t) => {
    const table = sample(Object.entries(replies(provider)), provider === "anthropic" ? 1 : 3);
    const cases = Object.fromEntries(table.map(([name, [, , respond]]) => [name, { after: REWORDED, respond }]));
    const env = { SUREFOOT_TEXT_BREAKER_FAILURES: "100" };
    const { site, all, results } = await runCases(t, cases, env, 4, { provider, use: "text" });
    assert.deepEqual(
      site.log,
      table.filter(([, [, said]]) => said === HEALS[1]).map(() => "export"),
    );
    assert.ok(!all.includes(KEY));
    for (const [name, [requests, said]] of table) {
      await t.test(name, () => {
        assert.match(results[name].said, said);
        assert.deepEqual(
          [results[name].step.heal?.rung, results[name].requests],
          [said === HEALS[1] ? "text" : undefined, requests],
        );
      });
    }
    const usage = { calls: 1, inputTokens: BILL.input, outputTokens: BILL.output, cost: COSTS[provider] };
    assert.deepEqual(results["a plain answer"].step.usage, usage);
  });
}

longTest("each provider's vision model is sent the screen, and answers in its own way", async (t) => {
  // The stand-in reads no digits. The target is the fifth icon in reading order.
  const byNumber = (seen) => ({
    pick: seen.find(TARGET) && seen.controls[4].number,
    confidence: 0.9,
    evidence: "Pink.",
  });
  const inThousandths = (seen) => {
    const { x, y, width, height } = seen.find(TARGET);
    const corners = [x, y, x + width, y + height].map((at, side) =>
      Math.round((1000 * at) / seen.image[side % 2 ? "height" : "width"]),
    );
    return {
      found: true,
      bbox_2d: corners,
      confidence: 0.9,
      kind: "button",
      text: "",
      evidence: "Pink.",
      alternatives: [],
    };
  };
  for (const [provider, respond, env] of [
    ["anthropic", byNumber, { SUREFOOT_VISION_ANSWER: "number" }],
    ["openai", byNumber],
    ["openrouter", byNumber],
    ["ollama", inThousandths],
  ]) {
    await t.test(provider, async (t) => {
      const { api, site, all, results } = await runCases(t, { icon: { respond } }, env, 1, { provider });
      assert.deepEqual([site.log, results.icon.step.heal?.rung], [["export"], "vision"], all);
      assert.equal(Boolean(api.seen[0].find("#d00000")), respond === byNumber, "Numbers are drawn only for a choice");
    });
  }
});
