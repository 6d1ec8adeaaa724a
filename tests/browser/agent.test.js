// `surefoot agent`, and sentences in flows, against models that choose from what they were sent.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { test } from "node:test";
import { agentApi, DONE, runAgent, sees, shop, shopper, turns } from "./support/agent.js";
import { drain } from "./support/mcp.js";
import { serve, until } from "./support/site.js";
import { binary, project } from "./support/surefoot.js";

const TASK = "put 2 of the Mug in the basket as a gift";
const BOUGHT = ["added 2 Mug", "wrapped"];
const click = (name) => (seen) => [["click", { target: seen.number(name) }]];

async function stage(t, pages, roles, options) {
  const site = await serve(t, {});
  site.pages = typeof pages === "function" ? pages(site) : { "/": pages };
  const [work, api] = [project(t), await agentApi(t, roles, options)];
  const agent = (task, args = [], env = {}) =>
    runAgent(work, task, ["--url", site.url, ...args], { ...api.env, ...env });
  return { site, work, api, agent };
}

for (const provider of ["anthropic", "openai", "openrouter", "ollama"]) {
  test(`${provider}: a task over three pages and a frame becomes a flow that needs no model`, async (t) => {
    const roles = { executor: shopper, validator: sees("2 × Mug, gift-wrapped") };
    const { site, work, api, agent } = await stage(t, shop, roles, { provider });
    const { code, result, all } = await agent(TASK, ["--save", "mugs.flow.json"]);
    assert.deepEqual([code, result.status, drain(site)], [0, "completed", BOUGHT], all);
    assert.deepEqual(api.roles, ["executor", "executor", "executor", "executor", "validator"]);
    assert.ok(api.seen.every(({ image, schema }) => image.width === 1280 && schema));
    assert.deepEqual([result.usage.calls, result.usage.inputTokens, result.steps.length], [5, 5000, 5]);
    assert.equal(
      result.usage.cost.toFixed(4),
      { anthropic: "0.0150", openai: "0.0075", openrouter: "0.0615", ollama: "0.0000" }[provider],
    );
    assert.equal(result.url, `${site.url}/basket?n=2&item=Mug`);
    const { steps } = work.readJson("mugs.flow.json");
    assert.deepEqual(
      steps.map(({ action }) => action),
      ["navigate", "click", "fill", "click", "click", "assertText"],
    );
    if (provider !== "anthropic") return;

    for (const [isRedesigned, status] of [
      [false, "passed"],
      [true, "healed"],
    ]) {
      site.pages = shop(site, isRedesigned);
      const replay = await work.run(["mugs.flow.json"], api.env);
      assert.deepEqual([replay.runs[0].status, drain(site), api.arrivals], [status, BOUGHT, 5], replay.all);
    }
    assert.equal((await agent(TASK, ["--save", "mugs.flow.json"])).code, 2);
    const cut = await agent(`${TASK}, password: made-up-Pw7`, [
      "--save",
      "mugs.flow.json",
      "--force",
      "--max-steps",
      "1",
    ]);
    assert.deepEqual([work.readJson("mugs.flow.json").steps, cut.result.flow], [steps, "mugs.flow.unfinished.json"]);
    assert.equal(work.readJson(cut.result.flow).name, `${TASK}, password`);
  });
}

test("a plain model answers in lines, with numbers and with points", async (t) => {
  const page = `<input aria-label="Name"><p id="said"></p>
    <button style="position:fixed;left:1500px;top:900px;background:#d4145a;width:90px;height:50px"
      onclick="log(said.textContent = 'Hello ' + document.querySelector('input').value)"></button>`;
  const executor = turns(
    () => "I am not sure what to do.",
    (seen) => {
      const { x, y, width, height } = seen.find("#d4145a");
      return `THOUGHT: Greet.\nACTION: type(${seen.number("Name")}, "Ann")\nACTION: click(${x + width / 2}, ${y + height / 2})`;
    },
    () => 'ACTION: done(true, "Greeted")',
  );
  const { site, api, agent } = await stage(t, page, { executor, validator: sees("Hello Ann") }, { provider: "openai" });
  const { result, all } = await agent("greet Ann", ["--viewport", "1920x1080"], { SUREFOOT_AGENT_REPLIES: "lines" });
  assert.deepEqual([result.status, result.summary, site.log], ["completed", "Greeted", ["Hello Ann"]], all);
  assert.ok(api.seen.every(({ schema }) => !schema) && api.seen[1].image.width < 1920);
  assert.match(api.seen[1].text, /Your reply held no action/);
});

test("a long task is planned, a large page is narrowed, and each role has its own model", async (t) => {
  const filler = Array.from({ length: 200 }, (_, at) => `<p><a href="#${at}">Topic ${at}</a>`).join("");
  const page = `<button data-log="lamp">Lamp</button>${filler}<button data-log="bell" onclick="this.after('Rung')">Chime</button>`;
  const executor = (seen) => {
    const name = /part now.*light/.test(seen.text) ? "Lamp" : "Chime";
    return seen.text.includes(`Click button \\"${name}`) ? DONE() : click(name)(seen);
  };
  const { site, api, agent } = await stage(t, page, { executor });
  const parts = [
    { id: 1, task: "ring the bell", after: [2] },
    { id: 2, task: "make light", after: [] },
  ];
  const analyser = (seen) => ({ controls: [seen.number("Lamp"), seen.number("Chime")] });
  const [planner, cheap, checker] = await Promise.all([
    agentApi(t, { planner: () => ({ parts }) }, { use: "planner", provider: "openai" }),
    agentApi(t, { analyser }, { use: "analyser", model: "claude-haiku-5-5" }),
    agentApi(t, { validator: sees("Rung") }, { use: "validator", provider: "ollama" }),
  ]);
  const env = { ...planner.env, ...cheap.env, ...checker.env };
  const { result, all } = await agent("Make light, then ring the bell, then see that it rang", [], env);
  assert.deepEqual(
    [result.status, site.log, result.plan.map(({ id }) => id)],
    ["completed", ["lamp", "bell"], [2, 1]],
    all,
  );
  assert.deepEqual(
    [planner, cheap, api, checker].map(({ roles }) => roles.length),
    [1, 2, 4, 1],
  );
  assert.equal(result.assertion, 'Expect that the page contains "Rung"');
});

test("it ends when it gives up, circles, is overruled, or reaches a cap", async (t) => {
  const page = `<button data-log="idle">Idle</button><button data-log="more" onclick="n.textContent++">More</button><b id="n">0</b>
    <button data-log="deleted">Delete</button>`;
  const { site, api, agent } = await stage(t, page, {});
  const ends = async (executor, args, status, said, log, env) => {
    Object.assign(api.play, { executor, validator: sees("Never") });
    api.seen.length = 0;
    const { code, result, all } = await agent("count", args, env);
    assert.deepEqual([code, result.status, drain(site)], [1, status, log], all);
    assert.match(JSON.stringify(result.failure), said);
  };
  const givesUp = () => [["done", { success: false, summary: "I may not." }]];
  await ends(turns(click("Delete"), givesUp), [], "failed", /gave up: I may not.*--allow delete/, []);
  await ends(click("Idle"), [], "failed", /went in circles/, Array(5).fill("idle"));
  assert.match(api.seen.at(-1).text, /You are going in circles/);
  await ends(DONE, [], "failed", /validator does not see.*does not show/, []);
  assert.match(api.seen[2].text, /The validator does not see/);
  api.play.validator = (seen) => ({ ...sees("Never")(seen), achieved: true });
  const { result: unproven } = await agent("count");
  assert.match(`${unproven.status} ${unproven.summary}`, /^failed The page does not confirm/);
  api.play.executor = click("More");
  const { result: dear } = await agent("count", ["--max-cost", "0.06"]);
  assert.match(`${dear.status} ${dear.summary}`, /^failed .*spending cap of \$0\.06/);
  assert.ok(dear.usage.calls > 0 && dear.usage.cost <= 0.06 && drain(site).length === dear.usage.calls);
  await ends(click("More"), ["--max-steps", "5"], "max_steps_reached", /after 5 steps/, Array(5).fill("more"), {
    SUREFOOT_AGENT_HISTORY: "4",
  });
  assert.match(api.seen.at(-1).text, /\(4 earlier messages are left out\.\)(\nYou said.*\nclick.*){2}\n\nNow:/);

  const unset = await agent("count", [], { SUREFOOT_AGENT_MODEL: "" });
  assert.deepEqual([unset.code, /SUREFOOT_AGENT_MODEL/.test(unset.stderr)], [2, true]);
  const unknown = await agent("count", [], { ANTHROPIC_API_KEY: "another" });
  assert.deepEqual([unknown.code, unknown.result.status], [3, "failed"]);
});

test("Ctrl+C stops it, and the flow so far replays", async (t) => {
  const executor = turns(shopper, () => new Promise(() => {}));
  const { site, work, api } = await stage(t, (site) => ({ ...shop(site), "/item": "<script>log('item')</script>" }), {
    executor,
  });
  const { child, ended } = work.start(["agent", TASK, "--url", site.url, "--save", "so-far.flow.json"], api.env);
  await until("the second turn", () => api.seen.length === 2);
  child.kill("SIGINT");
  const { code, stdout } = await ended;
  assert.equal(code, 130);
  assert.match(stdout, /1\. Click link "Mug"[\s\S]*ABORTED[\s\S]*The flow so far is in/);
  assert.equal((await work.run(["so-far.flow.json"])).code, 0);
  assert.deepEqual(site.log, ["item", "item"]);
});

test("it asks in a terminal, and takes nothing that is piped in for consent", async (t) => {
  const page = `<button data-log="sent" onclick="this.after('Gone')">Send</button>`;
  const executor = (seen) => (seen.page.includes("Gone") ? DONE() : click("Send")(seen));
  const { site, work, api } = await stage(t, page, { executor, validator: sees("Gone") });
  const args = ["agent", "send it", "--url", site.url, "--max-steps", "3"];
  const piped = work.start(args, api.env);
  piped.child.stdin.end("y\ny\ny\n");
  assert.deepEqual([(await piped.ended).code, site.log], [1, []]);

  const inTerminal = "import pty, sys; sys.exit(pty.spawn(sys.argv[1:]) >> 8)";
  const child = spawn("python3", ["-c", inTerminal, binary, ...args], {
    cwd: work.dir,
    env: { ...work.env, ...api.env },
  });
  t.after(() => child.kill());
  let shown = "";
  child.stdout.on("data", (data) => {
    shown += data;
  });
  for (const [index, answer] of ["", "y"].entries()) {
    await until("the question", () => shown.split("Type y for yes").length > index + 1);
    assert.deepEqual(site.log, []);
    child.stdin.write(`${answer}\n`);
  }
  assert.deepEqual([(await once(child, "close"))[0], site.log], [0, ["sent"]], shown);
});

test("a sentence is performed once, its steps are kept under it, and rewording it performs it anew", async (t) => {
  const { site, work, api } = await stage(t, shop, { executor: shopper, validator: sees("gift-wrapped") });
  const sentence = { action: "do", text: "put ${count} of the ${item} in the basket as a gift" };
  work.flow(site, [sentence, { action: "assertUrl", url: "/basket", contains: true }]);
  work.write("rows.csv", "item,count\nMug,2\nTeapot,3\n");
  const run = (env) => work.run(["test.flow.json", "--data", "rows.csv"], env);
  const both = [...BOUGHT, "added 3 Teapot", "wrapped"];

  const without = await run();
  assert.deepEqual([without.code, site.log], [2, []]);
  assert.match(without.stderr, /has a sentence to perform.*needs a model/);
  const first = await run(api.env);
  assert.deepEqual([first.code, drain(site), api.arrivals, first.runs[0].usage.calls], [0, both, 5, 5], first.all);
  const flow = work.readJson("test.flow.json");
  assert.equal(
    flow.steps.map(({ action }) => action).join(" "),
    "navigate do click fill click click assertText end assertUrl",
  );
  const second = await run();
  assert.deepEqual([second.code, drain(site)], [0, both], second.all);

  flow.steps[1].text = "put 5 of the Saucer in the basket as a gift";
  work.write("test.flow.json", flow);
  const third = await run(api.env);
  assert.deepEqual([third.code, drain(site)[2], api.arrivals], [0, "added 5 Saucer", 10], third.all);
  assert.equal(work.readJson("test.flow.json").steps.length, flow.steps.length);
  const exported = await work.surefoot(["export", "test.flow.json", "--to", "playwright-js", "-o", "shop.spec.js"]);
  assert.ok(existsSync(work.path("shop.spec.js")), exported.all);
  assert.match(work.read("shop.spec.js"), /\/\/ put 5 of the Saucer/);
});

test("steps that do not follow a variable of their sentence are not taken for another value", async (t) => {
  const row = (name) => `<li>${name} <button data-log="${name}" onclick="this.after('Shown')">Open</button>`;
  const executor = turns((seen) => [["click", { target: seen.number("Open", "Ann") }]], DONE);
  const { site, work, api } = await stage(t, row("Ann") + row("Bob"), { executor, validator: sees("Shown") });
  work.flow(site, [{ action: "do", text: "open customer ${id}" }]);
  work.write("rows.csv", "id\n1\n2\n");
  for (const env of [api.env, {}]) {
    const { runs, all } = await work.run(["test.flow.json", "--data", "rows.csv"], env);
    assert.deepEqual([runs.map(({ status }) => status), drain(site)], [["passed", "failed"], ["Ann"]], all);
    assert.match(JSON.stringify(runs[1]), /taken when \$\{id\} was/);
  }
});
