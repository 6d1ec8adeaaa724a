import assert from "node:assert/strict";
import { createReadStream, readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { test } from "node:test";
import { checkRedesigns } from "./support/cases.js";
import { longTest } from "./support/extent.js";
import { serve } from "./support/site.js";
import { css, project, pulledModels } from "./support/surefoot.js";

const MODEL = "all-MiniLM-L6-v2";
const pulled = (file = "") => join(pulledModels(), MODEL, file);
const page = (label, more = "") =>
  `<h1>Office</h1><button>Help</button> <button ${more}>${label}</button> <button>Print</button>`;
const relabelled = (before, after) => ({ before: page(before, "data-pick"), after: page(after, 'data-log="it"') });

test("embeddings heal a rewording that no word list has, and never over a veto", (t) => {
  const taken = (...labels) => ({ ...relabelled(...labels), logs: ["it"], rung: "embeddings" });
  const refused = (...labels) => ({ ...relabelled(...labels), says: /does not mean|too little shows/ });
  const cases = {
    "a near synonym": taken("Occupation", "Profession"),
    "a paraphrase": taken("Contact us", "Get in touch"),
    "opposites, which embed close together": refused("Buyers", "Sellers"),
    "opposites by their beginnings": refused("Whitelist", "Blacklist"),
    "two of a kind": refused("Monday", "Tuesday"),
    "a paraphrase with a sign": taken("Contact us ™", "Get in touch\u00a0→"),
    "another script": refused("顧客", "仕入先"),
    "a word of many pieces": { ...refused("Authorize", "Zyxqvotrkl"), says: /closeness in meaning/ },
    "two roles": refused("Teachers", "Students"),
    "two names": refused("Facebook", "Twitter"),
    "a paraphrase somewhere else": {
      before: page("Contact us", "data-pick"),
      after: `<h1>Office</h1><button>Help</button> <button>Print</button><p style="margin: 600px"><a href="#" data-log="x">Get in touch</a>`,
      says: /too little shows/,
    },
  };
  return checkRedesigns(t, cases, { SUREFOOT_MODELS_FOLDER: pulledModels() });
});

longTest("without a sound model the rung is skipped with one notice, and a run downloads nothing", async (t) => {
  const hub = await serve(t, new Proxy({}, { get: () => () => assert.fail("A run downloaded something") }));
  const [site, app] = [await serve(t, { "/": page("Occupation", 'id="it"') }), project(t)];
  const flow = await app.learn(site, [{ action: "click", target: css("#it"), timeout: 1000 }]);
  app.write("second.flow.json", flow);
  site.pages["/"] = page("Profession", 'data-log="it"');
  const notices = async (env) => {
    const { runs } = await app.run(["test.flow.json", "second.flow.json"], { HF_ENDPOINT: hub.url, ...env });
    return runs.flatMap(({ steps }) => steps[1].warnings);
  };
  assert.deepEqual(await notices(), [
    "Embeddings were skipped: their model is not on this machine. `surefoot models pull` fetches it.",
  ]);
  assert.deepEqual(await notices({ SUREFOOT_HEAL_EMBEDDINGS: "off", SUREFOOT_MODELS_FOLDER: pulledModels() }), []);
  for (const file of ["model.onnx", "tokenizer.json"]) app.write(`home/models/${MODEL}/${file}`, "damaged");
  assert.match((await notices()).join("\n"), /^Embeddings were skipped: the model in .* failed .*fetches it\.$/);
  assert.deepEqual(site.log, []);
});

test("pull follows the hub's redirects, shows progress, and keeps only what has the right checksum", async (t) => {
  let isDamaged = true;
  const redirect = (_, response, url) =>
    response.writeHead(302, { location: `/store/${basename(url.pathname)}` }).end();
  const store = (_, response, url) => {
    const file = basename(url.pathname);
    createReadStream(pulled(file), { start: isDamaged && file === "model.onnx" ? 1 : 0 }).pipe(response);
  };
  const route = (path) =>
    path.startsWith("/store/") ? store : path.startsWith(`/mirror/Xenova/${MODEL}/resolve/`) ? redirect : undefined;
  const [hub, app] = [await serve(t, new Proxy({}, { get: (_, path) => route(path) })), project(t)];
  const pull = (path = "/mirror/") => app.surefoot(["models", "pull"], { HF_ENDPOINT: hub.url + path });
  const kept = () => readdirSync(join(app.home, "models", MODEL)).sort();

  const missing = await pull("/elsewhere");
  assert.deepEqual([missing.code, kept()], [3, []]);
  assert.match(missing.stderr, /404.*--from FOLDER/s);
  const damaged = await pull();
  assert.deepEqual([damaged.code, kept()], [3, ["tokenizer.json"]]);
  assert.match(damaged.stderr, /model\.onnx is not the expected file: its SHA-256/);
  isDamaged = false;
  const whole = await pull();
  assert.deepEqual([whole.code, kept()], [0, ["model.onnx", "tokenizer.json"]], whole.all);
  assert.match(whole.stderr, /100% of 90 MB/);
  assert.match((await pull("/elsewhere")).stdout, /is already in/);
});

test("pull copies from a folder, and names the file that is missing there", async (t) => {
  const app = project(t);
  const missing = await app.surefoot(["models", "pull", "--from", "."]);
  assert.equal(missing.code, 2);
  assert.match(missing.stderr, /tokenizer\.json cannot be read/);
  assert.equal((await app.surefoot(["models", "pull", "--from", pulled()])).code, 0);
  assert.equal(JSON.parse((await app.surefoot(["models", "--json"])).stdout).embeddings.pulled, true);
});
