// The agent where there are only pixels, and with Claude's computer-use toolset.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { test } from "node:test";
import { agentApi, DONE, runAgent, sees, turns } from "./support/agent.js";
import { outline, serveNoVnc, startProgram, startScreen } from "./support/desktop.js";
import { isFull } from "./support/extent.js";
import { serve } from "./support/site.js";
import { project } from "./support/surefoot.js";

const PASSWORD = "made-up-Pw7";
const COMPUTER = { SUREFOOT_AGENT_REPLIES: "computer" };

test("computer use acts on elements, through the same gate", async (t) => {
  const site = await serve(t, {
    "/": `<input aria-label="Name" value="old" style="background:#14d45a;height:40px" onchange="log(value); this.after('Named')">
      <button data-log="deleted" style="background:#d4145a;height:40px">Delete</button>`,
  });
  const at = (seen, colour) => {
    const { x, y, width, height } = seen.find(colour);
    return { coordinate: [Math.round(x + width / 2), Math.round(y + height / 2)] };
  };
  const executor = turns(
    (seen) => [
      ["left_click", at(seen, "#d4145a")],
      ["type", { text: "never" }],
    ],
    (seen) => [
      ["triple_click", at(seen, "#14d45a")],
      ["type", { text: "Ann" }],
      ["key", { text: "Tab" }],
      ["screenshot"],
    ],
    () => [["key", { text: "Return" }]],
    DONE,
  );
  const [work, api] = [project(t), await agentApi(t, { executor, validator: sees("Named") })];
  const { result, all } = await runAgent(work, "name it", ["--url", site.url], { ...api.env, ...COMPUTER });
  assert.deepEqual([result.status, site.log], ["completed", ["Ann"]], all);
  assert.deepEqual(
    result.steps.flatMap(({ error }) => error?.code ?? []),
    ["not_confirmed", "not_confirmed"],
  );
});

for (const way of isFull ? ["VNC", "desktop", "noVNC"] : ["VNC"]) {
  test(`${way}: a task on a desktop program becomes a flow that replays after it is restyled`, async (t) => {
    const work = project(t);
    const screen = await startScreen(t, work);
    const program = await startProgram(t, work, screen);
    await program.draw({ buttons: ["Save", "Delete"] });
    const where = { VNC: screen.address, desktop: "desktop" }[way] ?? `${(await serveNoVnc(t, screen)).url}/bare`;
    const click = (name) => ["left_click", { coordinate: program.at(name) }];
    const executor = turns(
      (seen) => (seen.control("Save") ? [click("Password"), ["type", { text: "guess" }]] : assert.fail(seen.page)),
      () => [
        ["type", { text: "{{secret:PASSWORD}}" }],
        click("Customer"),
        ["type", { text: "Alder" }],
        click("Delete"),
      ],
      () => [click("Save")],
      DONE,
    );
    const api = await agentApi(t, { executor, validator: sees("Order number") });
    const env = { ...screen.env, SUREFOOT_SECRET_PASSWORD: PASSWORD };
    const flags = ["--screen", where, "--secret", "PASSWORD", "--allow", "submit", "--save", "test.flow.json"];
    const { result, all } = await runAgent(work, "save Alder", flags, { ...env, ...api.env, ...COMPUTER });
    const saved = [["Save", { Customer: "Alder", Password: PASSWORD, Reference: "" }, false]];
    assert.deepEqual([result.status, program.received()], ["completed", saved], all);
    assert.deepEqual(
      result.steps.flatMap(({ error }) => error?.code ?? []),
      ["secret_field", "not_confirmed"],
    );
    assert.deepEqual(outline(work.readJson("test.flow.json")), [
      "click Password",
      "typeText PASSWORD",
      "click Customer",
      "typeText Alder",
      "click Save",
      "assertVisible Order number",
    ]);
    assert.ok(
      readdirSync(work.path("files/screen")).length >= 3 && !api.seen.some(({ words }) => words.includes(PASSWORD)),
    );

    await program.draw({ theme: "dark", at: [310, 140], fields: ["Reference", "Password", "Customer"] });
    const replay = await work.run(["test.flow.json"], env);
    assert.deepEqual([replay.code, program.received()], [0, saved], replay.all);
  });
}
