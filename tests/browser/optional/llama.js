// Run by scripts/check-llama. A model this small picks at random, so only the form of its answer is checked.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { test } from "node:test";
import { serve, until } from "../support/site.js";
import { css, project } from "../support/surefoot.js";

const { LLAMA_MODEL: model, LLAMA_MMPROJ: projector } = process.env;
const KEY = "made-up-key-for-llama";
/** What the verifier or the reader says of an answer that arrived whole and in the schema's form. */
const WELL_FORMED = /did not find it|not offered|under the floor|confidence is not a number from 0 to 1/;

test("llama.cpp takes our requests, and we can read its replies", async (t) => {
  const options = [
    "--model",
    model,
    ...(projector ? ["--mmproj", projector] : []),
    "--api-key",
    KEY,
    "--temp",
    "0",
    "--repeat-penalty",
    "1.2",
  ];
  const server = spawn("llama-server", [
    ...options,
    "--host",
    "127.0.0.1",
    "--port",
    "0",
    "--ctx-size",
    "8192",
    "--threads",
    "1",
  ]);
  t.after(() => server.kill());
  const said = [];
  for (const stream of [server.stdout, server.stderr]) stream.on("data", (text) => said.push(text));
  const url = await until("llama-server", () => {
    assert.equal(server.exitCode, null, said.join(""));
    return said.join("").match(/listening on (http:\S+)/)?.[1];
  });

  const [site, app] = [await serve(t, { "/": `<button id="it">Export report</button>` }), project(t)];
  await app.learn(site, [{ action: "click", target: css("#it"), timeout: 500 }]);
  site.pages["/"] = "<button>Ask a colleague</button> <button>Get the figures</button>";
  for (const use of projector ? ["text", "vision"] : ["text"]) {
    const settings = { MODEL: "local", PROVIDER: "openai", URL: url, TIMEOUT: "10m" };
    const env = Object.fromEntries(
      Object.entries(settings).map(([name, value]) => [`SUREFOOT_${use.toUpperCase()}_${name}`, value]),
    );
    async function ask(key) {
      const { steps, all } = await app.run(["test.flow.json", "--no-cache"], { ...env, OPENAI_API_KEY: key });
      const refusal = steps[1].failure?.attempts.find(({ rung }) => rung === use)?.refusal;
      t.diagnostic(`${use}: ${refusal ?? steps[1].heal?.reasons[0]}`);
      return { ...steps[1], refusal, all };
    }
    const { heal, refusal, usage, all } = await ask(KEY);
    assert.ok(heal?.rung === use || WELL_FORMED.test(refusal), all);
    assert.ok(usage.calls === 1 && usage.inputTokens > 200 && usage.outputTokens > 5 && usage.cost === 0, all);
    assert.match((await ask("another-made-up-key")).refusal, /Authentication.*401/);
  }
});
