// The side panel never shows a result that did not happen, and loses nothing that was typed or recorded.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { openPanel, recorderIn } from "./support/extension.js";
import { repairCard } from "./support/repair.js";
import { serve, until } from "./support/site.js";
import { css, project } from "./support/surefoot.js";

const click = (selector) => ({ action: "click", target: css(selector) });
const FORM = `<label>Town <input id="town"></label> <label>Code <input id="code" type="password"></label>
  <button id="send" onclick="log(town.value)">Send</button>
  ${["One", "Two", "Three"].map((name) => `<button data-log="${name}">${name}</button>`).join(" ")}`;

/** Saves a screenshot for a person to look at, if they have asked for that. */
const picture = (panel, name) =>
  process.env.SUREFOOT_TEST_PICTURES &&
  panel.screenshot({ path: join(process.env.SUREFOOT_TEST_PICTURES, `${name}.png`) });

test("the demo's flow is repaired in the panel for the version without its order", async (t) => {
  const [servers, port] = [project(t), 7412];
  const url = `http://127.0.0.1:${port}`;
  let server;
  const show = async (version) => {
    server?.child.kill();
    await server?.ended;
    server = servers.start(["demo", "--serve", version]);
    await until("the demo", () => fetch(url).catch(() => false));
  };
  await show("original");
  const self = await openPanel(t, url, { env: { SUREFOOT_TIMEOUT: "2s" } });
  const { page, panel, press, steps, app } = self;
  const signOut = () => self.context.clearCookies();
  await self.record();
  await page.getByLabel("Email").pressSequentially("desk@example.com");
  await page.getByLabel("Password").pressSequentially("sandpiper");
  await page.getByRole("button", { name: "Sign in" }).click();
  const approve = (order) => page.getByRole("row", { name: order }).getByRole("button", { name: "Approve" });
  await approve("SO-1042").waitFor();
  await recorderIn(page);
  await approve("SO-1042").hover();
  await sleep(1000);
  await approve("SO-1042").click();
  await page.getByText("SO-1042 was approved").waitFor();
  await recorderIn(page);
  await self.add("Text", page.getByRole("status"));
  await self.stop();
  const file = await self.save("Approve");
  assert.ok(existsSync(join(file, "..", app.readJson(file).steps[4].target.picture)));
  await panel.getByLabel(/^Secret/).fill("sandpiper");

  await show("removed");
  await signOut();
  assert.equal((await self.replay())[4], "failed");
  await t.test("a failed step shows the whole page, and says what the panel can do", async () => {
    assert.equal(
      await steps
        .nth(4)
        .getByRole("button", { name: /^Screenshot/ })
        .getAttribute("aria-expanded"),
      "true",
    );
    assert.doesNotMatch(await steps.nth(4).innerText(), /fingerprint\.row|--[a-z]/);
    await picture(panel, "panel-failed");
  });
  await t.test("'This text varies' says what it will do, and the result names the row that was taken", async () => {
    await panel.getByRole("button", { name: /This text varies/ }).click();
    await panel.getByRole("alertdialog").filter({ hasText: "may be another record" }).waitFor();
    await press("Take any such row");
    await until("the new title", async () => (await self.titles())[4].endsWith("in any row"));
    await signOut();
    await self.replay();
    assert.equal((await self.titles())[4], 'Click button "Approve" in "SO-1043"');
    await press("Undo");
    await self.status("Saved");
  });

  await show("removed");
  await signOut();
  await press("Repair");
  const repair = repairCard(panel);
  await repair.asks('Step 5: Click button "Approve" in "SO-1042"');
  await repair.card.getByAltText("The target as it was recorded").waitFor();
  await picture(panel, "panel-repair");
  await repair.pointAt(approve("SO-1043"));
  await repair.asks("Step 6");
  await repair.answer(/^Accept: .*SO-1043 was approved/);
  assert.equal((await repair.changes())[1], '+ Click button "Approve" in "SO-1043"');
  await picture(panel, "panel-confirm");
  await repair.answer("Save the changes");
  await self.status("The changes are saved");
  await show("removed");
  const { code, all } = await app.run([file, "--strict"], {
    [`SUREFOOT_SECRET_PASSWORD_127_0_0_1_${port}`]: "sandpiper",
  });
  assert.equal(code, 0, all);
});

// This is beside the test above because both need the demo's port, and the tests of one file take turns.
test("the demo's application can be served by itself, and shows what is typed as text", async (t) => {
  const { output } = project(t).start(["demo", "--serve", "redesign"]);
  const [, url, email, password] = await until("the address", () =>
    output.stdout.match(/(http:\S+)\n.* as (\S+) with the password (\w+)\./),
  );
  const post = async (path, fields) =>
    (await fetch(new URL(path, url), { method: "POST", body: new URLSearchParams(fields) })).text();
  assert.match(await post("/", { email, password: "guess" }), /is wrong/);
  assert.match(await post("/", { email, password }), /SO-1042/);
  assert.match(await post("/orders/new", { customer: "<i>Inn" }), /&lt;i&gt;Inn/);
  assert.doesNotMatch(await post("/", { email, password }), /Inn/, "Each sign-in begins with the same orders");
});

test("edits, undo and results in the panel", async (t) => {
  const site = await serve(t, { "/": FORM });
  const self = await openPanel(t, site.url, { env: { SUREFOOT_TIMEOUT: "1s" } });
  const { page, panel, press, steps, app } = self;
  const openStep = (index) => steps.nth(index).locator("button.line").click();
  const inLibrary = async (name) => {
    await press("All flows");
    return panel.getByRole("list", { name: "Saved flows" }).getByRole("button", { name }).innerText();
  };
  const base = ["Open /", 'Fill field "Town" with "Bern"', 'Click button "Send"'];
  await self.record();
  await page.getByLabel("Town").pressSequentially("Bern");
  for (const name of ["Send", "One", "Two", "Three"]) await page.getByText(name).click();
  await until("the steps", async () => (await steps.count()) === 6);

  await t.test("Undo takes back one recorded step, and Add, Fill opens its editor while recording", async () => {
    for (const _ of [1, 2, 3]) await press("Undo");
    await self.shows(...base);
    await self.add("Fill", page.getByLabel("Code"));
    await panel.getByLabel("Secret", { exact: true }).fill("Hunter-2-password");
    await panel.keyboard.press("Enter");
    await self.alert("give a name in capitals");
    assert.doesNotMatch((await self.titles()).join(), /Hunter/);
    await panel.getByLabel("Secret", { exact: true }).fill("CODE");
    await press("Delete");
    await self.shows(...base);
    await self.stop();
  });

  await t.test("a green replay before Save is the flow's result, and Save keeps Undo", async () => {
    await panel.getByRole("button", { name: "Replay" }).dblclick();
    await self.status("Passed");
    await self.save("Send");
    await press("Undo");
    await until("the undone step", async () => (await steps.count()) === 4);
    await press("Redo");
    await self.status("Saved");
    assert.match(await inLibrary("Send"), /passed just now/);
    await self.open("Send");
  });

  const file = await self.path("File");
  await t.test("a typed value is used by Replay and by Save, and leaving asks", async () => {
    await openStep(1);
    await panel.getByLabel("Value").fill("Chur");
    await picture(panel, "panel-editor");
    await self.replay();
    assert.equal(site.log.at(-1), "Chur");
    await openStep(1);
    await panel.getByLabel("Value").fill("Thun");
    await press("Save");
    await until("the file", () => app.readJson(file).steps[1].value === "Thun");
    await panel.getByLabel("Value").fill("Sion");
    await panel.keyboard.press("Enter");
    await self.shows("Open /", 'Fill field "Town" with "Sion"', 'Click button "Send"');
    await panel.getByLabel("Timeout").fill("soon");
    await press("Replay");
    await self.alert("Timeout:");
    assert.equal(site.log.at(-1), "Chur");
    await panel.getByLabel("Timeout").fill("");
    await press("All flows");
    await press("Discard");
    await until("the list", () => panel.getByText("changed since its last run").count());
    await self.open("Send");
  });

  await t.test("quick moves all count, and the options apply as they are changed", async () => {
    await steps.first().locator("button.line").focus();
    for (const _ of [1, 2]) await panel.keyboard.press("Alt+ArrowDown");
    await until("the move", async () => (await self.titles())[2] === "Open /");
    for (const _ of [1, 2]) await press("Undo");
    await press("Options");
    await panel.getByLabel(/Safe to repeat/).check();
    await panel.getByLabel("Name", { exact: true }).fill("Send a town");
    await picture(panel, "panel-options");
    await press("Save");
    await until("the file", () => app.readJson(file).name === "Send a town");
    assert.equal(app.readJson(file).safeToRepeat, true);
    await press("Steps");
  });

  await t.test("a visual check gets its baseline from its first replay", async () => {
    await self.add("Looks", page.getByText("Three"));
    assert.deepEqual(new Set(await self.replay()), new Set(["passed"]));
    await panel.getByText(/There was no baseline/).waitFor();
    await press("Options");
    await press("Delete the flow…");
    await press("Delete");
    await panel.getByText("No flows yet").waitFor();
    assert.ok(!existsSync(file));
  });

  await t.test("an import's result is in view below a long list, whose namesakes show their folders", async () => {
    for (let number = 0; number < 20; number++)
      app.flow(site, [click("#send")], { name: "New Test" }, `home/flows/shop${number}/test.flow.json`);
    await panel.locator("input[type=file]").setInputFiles(app.write("broken.side", "{"));
    await panel.getByText("shop19/test.flow.json").waitFor();
    const isInView = (alert) => alert.getBoundingClientRect().bottom <= innerHeight;
    await until("the refusal", () => panel.getByRole("alert").evaluate(isInView), 5000);
    await picture(panel, "panel-library");
  });

  await t.test("the flows folder may be given from the home folder, and Saved goes when typing goes on", async () => {
    await press("Settings");
    await panel.getByLabel("Flows folder").fill("~/no-such-surefoot-flows");
    await press("Save");
    await self.status("Saved");
    await panel.getByLabel("Timeout").fill("3");
    assert.equal(await panel.getByRole("status").filter({ hasText: "Saved" }).count(), 0);
    await press("Flows");
    await until(
      "the folder",
      async () => (await self.path("Folder")) === join(process.env.HOME, "no-such-surefoot-flows"),
      5000,
    );
  });
});

test("heals of a called flow are reviewed in its caller, and a healed step follows its Row", async (t) => {
  const table = (label, button) =>
    `<h1>Orders</h1><table>${["SO-1", "SO-2"].map((order) => `<tr id="${order}"><td>${order}<td>${button(order, label)}`).join("")}</table>`;
  const site = await serve(t, {
    "/": `<label>Town <input id="town" name="town"></label>${table("Approve", (order, label) => `<button class="ok" data-log="${order}">${label}</button>`)}`,
  });
  const self = await openPanel(t, site.url, { env: { SUREFOOT_TIMEOUT: "3s" } });
  const { panel, press, steps, app } = self;
  app.write("home/flows/town.flow.json", {
    version: 1,
    steps: [{ action: "fill", value: "Bern", target: css("input") }],
  });
  await app.learn(
    site,
    [{ action: "call", flow: "town.flow.json" }, click("#SO-1 button")],
    { name: "Approve" },
    "home/flows/approve.flow.json",
  );
  site.pages["/"] =
    `<label>Town name <input id="town" name="town"></label>${table("Approve order", (order, label) => `<button id="approve-${order}" data-log="${order}">${label}</button>`)}`;
  await panel.reload();
  await self.open(/^Approve/);
  assert.deepEqual(await self.replay(), ["passed", "healed", "healed"]);
  await press("Review the heals");
  const heals = panel.getByRole("list", { name: "Heals" }).getByRole("listitem");
  await heals.filter({ hasText: "town.flow.json" }).getByRole("button", { name: "Reject" }).click();
  await press("Take it back");
  await picture(panel, "panel-heals");
  for (const index of [0, 1]) {
    await heals.nth(index).getByRole("button", { name: "Accept" }).click();
    await heals.nth(index).getByText("Accepted.").waitFor();
  }
  await press("Steps");
  await steps.nth(2).locator("button.line").click();
  await panel.getByLabel("Row").fill("SO-2");
  await press("Save");
  await self.status("Saved");
  assert.deepEqual(await self.replay(), ["passed", "passed", "passed"]);
  assert.equal(site.log.at(-1), "SO-2");
  const exported = await app.surefoot([
    "export",
    "home/flows/approve.flow.json",
    "--to",
    "playwright-js",
    "-o",
    "approve.spec.js",
  ]);
  assert.equal(exported.code, 0, exported.all);
  const code = app.read("approve.spec.js");
  assert.ok(code.includes("SO-2") && code.includes('"Town name"') && !code.includes("SO-1"), code);
});

test("an unsaved recording is offered again after the browser has closed, without its password", async (t) => {
  const site = await serve(t, { "/": FORM });
  const first = await openPanel(t, site.url);
  await first.record();
  await first.page.getByLabel("Code").pressSequentially("made-up-Pw7");
  await first.page.getByText("One").click();
  await until("the steps", async () => (await first.steps.count()) === 3);
  const titles = await first.titles();
  await first.context.close();

  const { panel, press, shows, save, app } = await openPanel(t, site.url, { app: first.app });
  await panel.getByText(/A recording of 3 steps was left unsaved/).waitFor();
  await picture(panel, "panel-unsaved");
  await press("Open it");
  await shows(...titles);
  assert.doesNotMatch(app.read(await save("Found again")), /made-up/);
  await press("All flows");
  await panel.getByRole("button", { name: "Found again" }).waitFor();
  assert.equal(await panel.getByText(/left unsaved/).count(), 0);
});
