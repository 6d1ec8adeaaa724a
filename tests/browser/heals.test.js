import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { test } from "node:test";
import { alice, bob, carol, people } from "./cases/markup.js";
import { openPanel } from "./support/extension.js";
import { longTest } from "./support/extent.js";
import { serve } from "./support/site.js";
import { binary, css, project } from "./support/surefoot.js";

const page = (label, id = "") =>
  `<h1>Orders</h1><p><button ${id} data-log="${label}">${label}</button> <button>Help</button>`;
const OLD = page("Delete", 'id="go"');
const NEW = `<main>${page("Remove")}</main>`;
const CLICK = { action: "click", timeout: 1500, target: css("#go") };

/** A project whose flow was learnt on `before`, and has healed once on `after`. */
async function healed(t, { before = OLD, after = NEW, steps = [CLICK], more, prepare } = {}) {
  const [site, app] = [await serve(t, { "/": before }), project(t)];
  await app.learn(site, steps, more);
  await prepare?.(app);
  site.pages["/"] = after;
  const self = {
    site,
    app,
    list: async (...flags) => JSON.parse((await app.surefoot(["heals", "list", "--json", ...flags])).stdout).heals,
    /** Gives the last step, and what the page saw. */
    async run(...flags) {
      site.log.length = 0;
      const { steps, code, all } = await app.run(["test.flow.json", ...flags]);
      return { ...steps.at(-1), code, all, log: [...site.log] };
    },
  };
  const first = await self.run();
  assert.equal(first.heal?.rung, "fingerprint", first.all);
  return { ...self, id: first.heal.id };
}

test("a heal is remembered and counted, stays a heal, and is ignored with --no-cache", async (t) => {
  const { app, id, list, run } = await healed(t);
  const flow = app.read("test.flow.json");
  const again = await run();
  assert.deepEqual([again.status, again.heal.rung, again.heal.id, again.log], ["healed", "remembered", id, ["Remove"]]);
  assert.equal((await run("--strict")).code, 1);
  assert.equal((await run("--no-cache")).heal.rung, "fingerprint");
  assert.deepEqual((await run("--no-heal")).log, []);
  assert.deepEqual(
    (await list()).map((heal) => [heal.id, heal.successes, heal.rung]),
    [[id, 3, "fingerprint"]],
  );
  assert.equal(app.read("test.flow.json"), flow);
});

test("a remembered heal is verified on each use, and dropped when it fails", async (t) => {
  const { site, list, run } = await healed(t);
  site.pages["/"] = NEW.replaceAll("Remove", "Restore");
  const { log, failure } = await run();
  assert.deepEqual([log, await list()], [[], []]);
  assert.match(
    failure.attempts.find(({ rung }) => rung === "remembered").refusal,
    /match button "Restore", but its label/,
  );
});

longTest("a heal is replaced by a better one, outlives a pass elsewhere, and ends with an edit", async (t) => {
  const { site, app, id, list, run } = await healed(t);
  site.pages["/"] = OLD;
  assert.deepEqual([(await run()).status, (await list())[0].id], ["passed", id]);
  site.pages["/"] = `<div>${page("Erase")}</div>`;
  assert.deepEqual((await run()).log, ["Erase"]);
  const [heal, ...others] = await list();
  assert.deepEqual([heal.new.description, heal.successes, others], ['button "Erase"', 1, []]);

  const flow = app.readJson("test.flow.json");
  flow.steps[1].target.selectors.pop();
  app.write("test.flow.json", flow);
  const refused = await app.surefoot(["heals", "accept", heal.id]);
  assert.deepEqual([refused.code, await list(), app.readJson("test.flow.json")], [2, [], flow]);
});

test("a heal without its recorded effect is not remembered", async (t) => {
  const site = await serve(t, { "/": `<a id="go" href="/next">Delete</a>`, "/next": "", "/other": "" });
  const app = project(t);
  await app.learn(site, [CLICK]);
  site.pages["/"] = `<p><button onclick="location = '/other'">Remove</button>`;
  const { steps } = await app.run();
  assert.deepEqual([steps[1].heal.confirmed, steps[1].heal.id], [false, null]);
  assert.match((await app.surefoot(["heals", "list"])).stdout, /There are none/);
});

longTest("a heal follows the step's variable to another row, in memory and once accepted", async (t) => {
  const choose = (app, who) => {
    const flow = app.readJson("test.flow.json");
    flow.steps[1].target.fingerprint.row.key = ["${who}"];
    app.write("test.flow.json", { ...flow, variables: { who } });
  };
  const { app, run } = await healed(t, {
    before: people([alice, bob], "Bob"),
    after: `<main>${people([carol, bob, alice])
      .replace(/ id="[\w-]+"/g, "")
      .replaceAll("Delete", "Remove")}</main>`,
    steps: [{ ...CLICK, target: css("#delete-1") }],
    prepare: (app) => choose(app, "Bob"),
  });
  choose(app, "Carol");
  const again = await run();
  assert.deepEqual([again.heal.rung, again.log], ["remembered", ["Carol"]]);
  await app.surefoot(["heals", "accept", "--all"]);
  app.write("test.flow.json", { ...app.readJson("test.flow.json"), variables: { who: "Alice" } });
  assert.deepEqual((await run("--no-heal")).log, ["Alice"]);
});

test("review shows both sides, and accepting changes only that target", async (t) => {
  const steps = [{ action: "assertText", text: "Orders", target: css("h1") }, CLICK];
  const { app, id, list, run } = await healed(t, { steps, prepare: (app) => app.run() });
  const [heal] = await list("test.flow.json");
  assert.deepEqual([heal.old.selector, heal.new.selector], ["#go", 'role=button[name="Remove"]']);
  assert.ok(existsSync(heal.old.picture) && existsSync(heal.new.picture) && heal.old.picture !== heal.new.picture);
  const { stdout } = await app.surefoot(["heals", "review"]);
  for (const part of [
    heal.old.picture,
    heal.new.selector,
    "by fingerprint, with",
    '"Delete" is now "Remove"',
    `heals accept ${id}`,
  ]) {
    assert.ok(stdout.includes(part), `${part} is not in ${stdout}`);
  }

  const saved = `\ufeff${app.read("test.flow.json").replaceAll("\n", "\r\n")}`;
  app.write("test.flow.json", saved);
  assert.equal((await app.surefoot(["heals", "accept", id.toUpperCase()])).code, 0);
  const [start, now] = [saved.lastIndexOf('"target": {'), app.read("test.flow.json")];
  assert.equal(now.slice(0, start), saved.slice(0, start));
  assert.doesNotMatch(now, /[^\r]\n/);
  const passed = await run("--strict");
  assert.deepEqual([passed.code, passed.status, passed.log, await list()], [0, "passed", ["Remove"], []]);
});

longTest("a rejected heal is not proposed again, however it is restyled, until it is forgotten", async (t) => {
  const { site, app, id, list, run } = await healed(t);
  // `script` gives the command a terminal, so that it asks.
  const asked = execFileSync("script", ["-qec", '"$BINARY" heals review', "/dev/null"], {
    env: { ...app.env, BINARY: binary, SHELL: "/bin/sh" },
    input: "what\nr\n",
    encoding: "utf8",
  });
  assert.match(asked, /Accept, reject, skip or quit.*Rejected/s);
  site.pages["/"] = `<nav>${page("Remove", 'class="new"')}</nav>`;
  for (const flags of [[], ["--no-cache"]]) {
    const { log, failure } = await run(...flags);
    assert.deepEqual([log, failure.message], [[], "The only control like it was rejected in a review."]);
  }
  assert.deepEqual([await list(), (await list("--rejected"))[0].id], [[], id]);
  await app.surefoot(["heals", "forget", id]);
  assert.deepEqual((await run()).log, ["Remove"]);
});

test("a called flow's heal is kept for that flow's file", async (t) => {
  const { app, list, id } = await healed(t);
  app.write("outer.flow.json", {
    version: 1,
    baseUrl: app.readJson("test.flow.json").baseUrl,
    steps: [{ action: "call", flow: "test.flow.json" }],
  });
  const { steps } = await app.run(["outer.flow.json"]);
  assert.deepEqual([steps[1].heal.rung, steps[1].heal.id, await list("outer.flow.json")], ["remembered", id, []]);
});

longTest("the threshold decides what heals, and leaves the recorded selectors alone", async (t) => {
  const { site, run } = await healed(t);
  const { log, failure } = await run("--no-cache", "--threshold", "1");
  assert.deepEqual(log, []);
  assert.match(JSON.stringify(failure), /its confidence is [\d.]+%, under the threshold of 100%/);
  site.pages["/"] = `<main>${page("Delete", 'id="other"')}</main>`;
  assert.equal((await run("--threshold", "1")).status, "passed");
});

test("the side panel shows a heal with both pictures, and accepts or rejects it", async (t) => {
  const site = await serve(t, { "/": `${OLD} <button data-log="Print">Export</button>` });
  const ui = await openPanel(t, site.url);
  const { page: tab, panel, app } = ui;
  await ui.record();
  await tab.getByText("Delete").click();
  await tab.getByText("Export").click();
  await ui.shows("Open /", 'Click button "Delete"', 'Click button "Export"');
  await ui.stop();
  const file = await ui.save("Orders");
  await ui.replay();
  site.pages["/"] = `<main>${page("Remove")} <button data-log="Download">Download</button></main>`;
  assert.deepEqual(await ui.replay(), ["passed", "healed", "healed"]);

  await ui.press("Review the heals");
  const [first, second] = [0, 1].map((at) => panel.getByRole("list", { name: "Heals" }).locator("> li").nth(at));
  await first.locator("image").nth(1).waitFor();
  assert.match(await first.innerText(), /name="Delete".*name="Remove".*by fingerprint, \d+% sure.*is now "Remove"/s);
  await first.getByRole("button", { name: "Accept" }).click();
  await ui.status("Accepted");
  await second.getByRole("button", { name: "Reject" }).click();
  await ui.status("Rejected");
  assert.deepEqual(
    app
      .readJson(file)
      .steps.slice(1)
      .map(({ target }) => target.fingerprint.name),
    ["Remove", "Export"],
  );

  await ui.press("Steps");
  await ui.shows("Open /", 'Click button "Remove"', 'Click button "Export"');
  site.log.length = 0;
  const { steps } = await app.run([file, "--timeout", "2s"]);
  assert.deepEqual([steps.map(({ status }) => status), site.log], [["passed", "passed", "failed"], ["Remove"]]);
});

test("an accepted heal finds a row whose cells were merged", async (t) => {
  const before = people([alice, bob], "Bob").replace("data-pick", 'class="go"');
  const item = (name) => `<li><span>${name}</span> <a href="#" data-log="${name}">Remove</a>`;
  const after = `<h1>People</h1><ul>${item("Alice, Active")}${item("Bob, Away")}</ul>`;
  const { app, id, run } = await healed(t, { before, after, steps: [{ ...CLICK, target: css(".go") }] });
  assert.equal((await app.surefoot(["heals", "accept", id])).code, 0);
  const { status, log, all } = await run();
  assert.deepEqual([status, log], ["passed", ["Bob, Away"]], all);
});

longTest("a rejection outlasts the acceptance of another heal, and a broken flow hides no heal", async (t) => {
  const { site, app, id, list, run } = await healed(t);
  await app.surefoot(["heals", "reject", id]);
  site.pages["/"] = `<div>${page("Erase")}</div>`;
  const { heal } = await run();
  const flow = app.read("test.flow.json");
  app.write("test.flow.json", flow.slice(0, -5));
  assert.equal((await app.surefoot(["heals", "accept", "test.flow.json"])).code, 2);
  app.write("test.flow.json", flow);
  assert.equal((await app.surefoot(["heals", "accept", heal.id])).code, 0);
  site.pages["/"] = NEW;
  assert.deepEqual([(await run()).log, (await list("--rejected")).length], [[], 1]);
});

longTest("both ends of a drag are learnt, and heal one review after the other", async (t) => {
  const board = (card, bin, id) => `<h1>Board</h1><p><button ${id && 'id="card"'}>${card}</button></p>
    <p><button ${id && 'id="bin"'} onmouseup="log('dropped')">${bin}</button></p>`;
  const steps = [{ action: "drag", target: css("#card"), to: css("#bin") }];
  const after = `<main>${board("Client", "Remove", "")}</main>`;
  const { app, list, run } = await healed(t, { before: board("Customer", "Delete", "id"), after, steps });
  assert.match((await run()).warnings.join(), /Where it ends has healed too, to button "Remove"/);
  await app.surefoot(["heals", "accept", "--all"]);
  assert.deepEqual([(await run()).log, (await list())[0].new.description], [["dropped"], 'button "Remove"']);
  await app.surefoot(["heals", "accept", "--all"]);
  assert.equal((await run("--strict")).code, 0);
});
