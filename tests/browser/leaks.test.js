// A secret goes to its own application and nowhere else, and nothing that the user wrote is lost.
import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, renameSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { on, redirect } from "./support/contrast.js";
import { record, startRecording } from "./support/recorder.js";
import { serve, until } from "./support/site.js";
import { sqlite } from "./support/sqlite.js";
import { css, project } from "./support/surefoot.js";

const PASSWORD = "made-up/Pw7 ü&more";
const env = { SUREFOOT_SECRET_PW: PASSWORD };
const SIGN_IN = `<h1>Sign in</h1><label>Password <input id="pw" type="password" oninput="log(location.host)"></label>`;
const typesIt = on("fill", "#pw", { value: { secret: "PW" } });

const filesIn = (folder) =>
  readdirSync(folder, { recursive: true })
    .map((name) => join(folder, name))
    .filter((path) => statSync(path).isFile());

test("a secret is typed only on its own origin, which follows the base URL and may be a provider's", async (t) => {
  const [site, staging, work] = [
    await serve(t, { "/": SIGN_IN, "/sso": SIGN_IN }),
    await serve(t, { "/": SIGN_IN }),
    project(t),
  ];
  assert.equal((await work.learn(site, [typesIt], {}, "own.flow.json", env)).steps[1].origin, "/");
  assert.equal((await work.run(["own.flow.json", "--base-url", staging.url], env)).code, 0);

  site.pages["/"] = redirect(`${site.otherUrl}/sso`);
  work.flow(site, [typesIt], {}, "typed.flow.json");
  for (const name of ["own.flow.json", "typed.flow.json"]) {
    const { failure } = (await work.run([name], env)).steps[1];
    assert.deepEqual([failure.expected, failure.actual], [site.url, site.otherUrl]);
  }
  assert.deepEqual(site.log, []);

  assert.equal((await work.learn(site, [typesIt], {}, "sso.flow.json", env)).steps[1].origin, site.otherUrl);
  assert.equal((await work.run(["sso.flow.json", "--strict"], env)).code, 0);
});

test("a secret is not typed into a canvas on another origin, which a plain text may be", async (t) => {
  const canvas = `<canvas></canvas><script>
    Object.assign(document.querySelector("canvas").getContext("2d"), { font: "16px sans-serif" }).fillText("Password", 40, 40);
    onkeypress = () => log(location.host);
  </script>`;
  const [site, work] = [await serve(t, { "/": canvas, "/sso": canvas }), project(t)];
  const target = { ...css("canvas"), pixels: { text: "Password" } };
  const run = async (value) => {
    site.log.length = 0;
    work.flow(site, [
      { action: "click", target },
      { action: "typeText", value },
    ]);
    return (await work.run(["test.flow.json"], { SUREFOOT_SECRET_PW: "made-up" })).steps[2];
  };
  assert.deepEqual([(await run({ secret: "PW" })).status, site.log.length], ["passed", 7]);
  site.pages["/"] = redirect(`${site.otherUrl}/sso`);
  assert.deepEqual([(await run({ secret: "PW" })).failure?.actual, site.log], [site.otherUrl, []]);
  assert.deepEqual([(await run("plain")).failure, site.log.length], [null, 5]);
});

test("keys, card numbers, revealed passwords, PINs and tokens in addresses are recorded as secrets", async (t) => {
  const typed = {
    "#key": "made-up-key-123456",
    "#client": "made-up-client-123456",
    "#card": "4111111111111111",
    "#phrase": "Revealed phrase 9",
  };
  const site = await serve(t, {
    "/"(_, response, url) {
      site.log.push(url.search);
      response.setHeader("content-type", "text/html; charset=utf-8");
      response.end(`<script src="/log.js"></script><label>API key <input id="key"></label><label>Geheimer Schlüssel <input id="client"></label>
        <label>Number <input id="card"></label><label>Phrase <input id="phrase" type="password"></label>
        <button id="show" onclick="phrase.type = 'text'">Show</button>
        <button id="ask" onclick="log([key, client, card, phrase].map((it) => it.value) + prompt('Kennwort'))">Send</button>
        <a id="next" href="/next?session=LINKTOKEN123456">Next</a>`);
    },
    "/next": "<h1>Next</h1>",
  });
  const work = project(t);
  const flow = await record(work, `${site.url}/?token=STARTTOKEN123456`, async (page) => {
    page.on("dialog", (dialog) => dialog.accept("made-up-answer"));
    await page.locator("#show").click();
    for (const [field, text] of Object.entries(typed)) await page.locator(field).pressSequentially(text);
    await page.locator("#ask").click();
    await page.locator("#next").click();
    await page.waitForURL(/next/);
  });
  const values = ["STARTTOKEN123456", ...Object.values(typed), "made-up-answer"];
  const text = work.read("test.flow.json");
  assert.deepEqual(
    [...values, "LINKTOKEN"].filter((value) => text.includes(value)),
    [],
  );

  const names = [...JSON.stringify(flow.steps).matchAll(/(?:\$secret\.|"secret":")(\w+)/g)].map(([, name]) => name);
  assert.ok(
    names.every((name) => name.endsWith(`_127_0_0_1_${new URL(site.url).port}`)),
    `${names}`,
  );
  const recorded = site.log.splice(0);
  const replay = await work.run(
    ["test.flow.json", "--strict"],
    Object.fromEntries(names.map((name, index) => [`SUREFOOT_SECRET_${name}`, values[index]])),
  );
  assert.equal(replay.code, 0, replay.all);
  assert.deepEqual(site.log, recorded);
  assert.deepEqual(
    values.filter((value) => replay.all.includes(value)),
    [],
  );
});

test("no output holds a secret in any spelling, or a token from an address, and only its owner can read it", async (t) => {
  const site = await serve(t, {
    "/": redirect("/home?access_token=URLTOKEN123456"),
    "/home": `${SIGN_IN}<p id="echo"></p><button id="go">Go</button><script>go.onclick = () => {
      const basic = btoa(unescape(encodeURIComponent("ada:" + pw.value)));
      console.error("x".repeat(1990) + pw.value, basic, JSON.stringify(pw.value));
      fetch("/missing/" + pw.value + "?q=" + pw.value, { headers: { "x-forwarded": "Basic " + basic } });
      echo.textContent = "y".repeat(492) + pw.value;
    }</script>`,
  });
  const work = project(t);
  work.flow(site, [typesIt, on("click", "#go"), on("assertText", "#echo", { text: "Done", timeout: 500 })]);
  const outputs = [
    "--junit",
    "out/junit.xml",
    "--html",
    "out/all.html",
    "--har",
    "out/net.har",
    "--trace",
    "out/trace.zip",
  ];
  const { code, all } = await work.surefoot(["run", "test.flow.json", ...outputs], {
    ...env,
    SUREFOOT_LOG: "trace,surefoot_snapshots=trace",
  });
  assert.equal(code, 1, all);
  assert.match(all, /TRACE surefoot_driver.*DEBUG surefoot_engine.* step number=2/s);
  assert.match(all, /surefoot_snapshots: input=/);
  const files = [...filesIn(work.path("out")), ...filesIn(work.home)];
  const basic = Buffer.from(`ada:${PASSWORD}`).toString("base64").slice(8, 20);
  for (const [name, text] of [["stdout", all], ...files.map((file) => [file, readFileSync(file, "latin1")])]) {
    assert.deepEqual(
      ["made-up", "URLTOKEN", basic].filter((part) => text.includes(part)),
      [],
      name,
    );
  }
  assert.deepEqual(
    files.filter((file) => statSync(file).mode & 0o077),
    [],
  );
});

const WORDS = ["Save", "Print", "Share", "Archive"];

/** A project whose flow has a pending heal for each of its four clicks. */
async function healed(t, work, folder) {
  const site = await serve(t, {
    "/": WORDS.map((word, index) => `<p><button id="b${index}">${word}</button>`).join(""),
  });
  const name = `${folder}/test.flow.json`;
  work.write(`${folder}/surefoot.toml`, "");
  await work.learn(
    site,
    WORDS.map((_, index) => on("click", `#b${index}`)),
    {},
    name,
  );
  site.pages["/"] = WORDS.map((word) => `<p><a href="#">${word} now</a>`).join("");
  const { steps } = await work.run([name, "--screenshots", "off"]);
  return steps.slice(1).map(({ heal }) => heal.id);
}

test("heals that are accepted at once all reach the flow", async (t) => {
  const work = project(t);
  const ids = await healed(t, work, "shop");
  const results = await Promise.all(ids.map((id) => work.surefoot(["heals", "accept", id])));
  assert.deepEqual(
    results.map(({ code }) => code),
    [0, 0, 0, 0],
  );
  const names = work
    .readJson("shop/test.flow.json")
    .steps.slice(1)
    .map(({ target }) => target.fingerprint.name);
  assert.deepEqual(
    names,
    WORDS.map((word) => `${word} now`),
  );
  assert.deepEqual(readdirSync(work.path("shop")), ["surefoot.toml", "test.flow.json"]);
});

test("heals, rejections and history follow a project that is renamed, and --all stays in its own", async (t) => {
  const work = project(t);
  const [first, ...others] = await healed(t, work, "shop");
  await work.surefoot(["heals", "reject", first]);
  renameSync(work.path("shop"), work.path("store"));
  const { heals } = JSON.parse((await work.surefoot(["heals", "list", "store", "--json"])).stdout);
  assert.deepEqual(
    heals.map(({ id }) => id),
    others,
  );
  const { steps } = await work.run(["store/test.flow.json", "--timeout", "2s"]);
  assert.match(JSON.stringify(steps[1].failure), /rejected/);
  const history = sqlite(join(work.home, "surefoot.db"), "SELECT DISTINCT file FROM runs");
  assert.deepEqual(history, [[work.path("store/test.flow.json")]]);

  const before = work.read("store/test.flow.json");
  assert.match((await work.surefoot(["heals", "accept", "--all"])).all, /left as they are: 3/);
  assert.equal(work.read("store/test.flow.json"), before);
});

test("a flow that is edited while it is being learnt keeps the edit, and gets nothing", async (t) => {
  const [site, work] = [
    await serve(t, { "/": `<button id="a">One</button><button id="b" onclick="fetch('/edit')">Two</button>` }),
    project(t),
  ];
  let edited;
  site.pages["/edit"] = (_, response) => {
    edited = work.read(work.flow(site, [on("click", "#b"), on("click", "#a")]));
    response.end();
  };
  work.flow(site, [on("click", "#a"), on("click", "#b")]);
  const { code, all } = await work.surefoot(["learn", "test.flow.json"]);
  assert.equal(code, 2, all);
  assert.match(all, /changed while it was being learnt/);
  assert.equal(work.read("test.flow.json"), edited);
});

test("a recording leaves its file to someone who has written it meanwhile", async (t) => {
  const [site, work] = [await serve(t, { "/": `<button>One</button>` }), project(t)];
  const { page, child, ended, browser } = await startRecording(work, site.url);
  work.write("test.flow.json", "mine");
  await page.getByText("One").click();
  await until("the other file", () => existsSync(work.path("test-2.flow.json")));
  child.stdin.write("stop\n");
  assert.match((await ended).stderr, /goes to test-2\.flow\.json/);
  await browser.close();
  assert.deepEqual([work.read("test.flow.json"), work.readJson("test-2.flow.json").steps.length], ["mine", 2]);
});
