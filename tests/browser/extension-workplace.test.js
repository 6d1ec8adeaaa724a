// Editing a flow in the side panel, and what surrounds it: the library, the history and the settings.
import assert from "node:assert/strict";
import { test } from "node:test";
import { openPanel, recorderIn } from "./support/extension.js";
import { outline } from "./support/recorder.js";
import { serve, until } from "./support/site.js";
import { css } from "./support/surefoot.js";

const FILE = "home/flows/buttons.flow.json";
const BUTTONS = `${["One", "Two", "Three", "Four"].map((label) => `<button data-log="${label}">${label}</button>`).join("")}
  <label>Name <input onchange="log(value)"></label>`;
const clicks = (...labels) => labels.map((label) => `Click button "${label}"`);

/** The panel with a saved flow open that clicks these buttons. */
async function withFlow(t, ...labels) {
  const site = await serve(t, { "/": BUTTONS });
  const browser = await openPanel(t, site.url);
  await browser.record();
  for (const label of labels) await browser.page.getByText(label).click();
  await browser.stop();
  await browser.save("Buttons");
  site.log.length = 0;
  const line = (text) => browser.steps.locator(".line", { hasText: text });
  return { ...browser, site, line };
}

test("steps are reordered, deleted, re-picked, inserted and edited, and the page sees the result", async (t) => {
  const { panel, page, app, site, line, press, shows, add, pointAt, replay, alert, status } = await withFlow(
    t,
    "One",
    "Two",
    "Three",
  );

  await line("Three").press("Alt+ArrowUp");
  await shows("Open /", ...clicks("One", "Three", "Two"));
  await until("the focus", () => line("Three").evaluate((element) => element === document.activeElement));
  await panel.keyboard.press("ArrowUp");
  await panel.keyboard.press("Delete");
  await shows("Open /", ...clicks("Three", "Two"));
  await press("Undo");
  await shows("Open /", ...clicks("One", "Three", "Two"));
  await press("Redo");

  await line("Three").click();
  await press("Pick again");
  await pointAt(page.getByText("Four"));
  await shows("Open /", ...clicks("Four", "Two"));
  await add("Fill", page.getByLabel("Name"));
  await panel.getByLabel("Value", { exact: true }).fill("${who}");
  await panel.getByLabel("Timeout").fill("soon");
  await panel.keyboard.press("Enter");
  await alert("Timeout:");
  await panel.getByLabel("Timeout").fill("20s");
  await panel.keyboard.press("Enter");
  await panel.getByText('The variable "who" has no value here').waitFor();

  await press("Options");
  await panel.getByLabel("New variable").fill("who");
  await panel.getByLabel("Its value").fill("<b>Ada</b>");
  await press("Add the variable");
  await panel.getByRole("button", { name: "Remove who" }).waitFor();
  await panel.getByLabel("Name", { exact: true }).fill("Renamed");
  await panel.keyboard.press("Enter");
  await panel.getByRole("heading", { name: "Renamed" }).waitFor();
  assert.equal(app.readJson(FILE).name, "Buttons", "nothing is written before Save");
  await press("Save");
  await status(/^\s*Saved/);

  const flow = app.readJson(FILE);
  assert.deepEqual(outline(flow), ["navigate = /", "click Four", "fill Name = ${who}", "click Two"]);
  assert.deepEqual([flow.name, flow.steps[2].timeout, site.log], ["Renamed", 20_000, []]);
  await replay();
  assert.deepEqual(site.log, ["Four", "<b>Ada</b>", "Two"]);
});

test("a step's target is outlined on hover, and recording goes on from a step, with a pause", async (t) => {
  const { page, panel, site, line, press, shows, status } = await withFlow(t, "One", "Two");
  await line("Two").hover();
  const [outlined, button] = [
    await page.locator("surefoot-outline").boundingBox(),
    await page.getByText("Two").boundingBox(),
  ];
  assert.ok(Math.abs(outlined.x - button.x) < 6 && Math.abs(outlined.width - button.width) < 12);
  await panel.getByRole("heading").hover();
  await page.locator("surefoot-outline").waitFor({ state: "detached" });

  await line("One").click();
  await press("Run to here, then record");
  await status("Recording");
  assert.deepEqual(site.log, ["One"]);
  await recorderIn(page);
  await press("Pause");
  await status("Paused");
  await page.getByText("Three").click();
  await press("Resume");
  await recorderIn(page);
  await page.getByText("Four").click();
  await press("Stop");
  await shows("Open /", ...clicks("One", "Four", "Two"));
});

test("the library has last results, the history has screenshots, and the settings take effect", async (t) => {
  const { panel, app, site, press, replay, alert, status, open, steps } = await withFlow(t, "One");
  await press("History");
  await panel.getByText("No runs yet").waitFor();
  await replay();
  await steps.last().locator("image[href^='data:image/jpeg']").waitFor();
  await press("All flows");
  await panel.getByRole("button", { name: /Buttons.*passed just now/ }).waitFor();

  const staging = await serve(t, { "/": "<h1>Closed</h1>" });
  app.write("home/surefoot.toml", "# Ours.\njobs = 2\n");
  await press("Settings");
  await panel.getByLabel("Base URL").fill(staging.url);
  await panel.getByLabel("Timeout").fill("3");
  await press("Save");
  await alert("timeout cannot be");
  await panel.getByLabel("Timeout").fill("1s");
  await press("Save");
  await status("Saved");
  assert.match(app.read("home/surefoot.toml"), /^# Ours.\njobs = 2\n.*timeout = "1s"/s);

  await press("Flows");
  await open("Buttons");
  assert.deepEqual(await replay(), ["passed", "failed"]);
  assert.deepEqual(site.log, ["One"]);
  await press("History");
  const runs = panel.getByRole("list", { name: "Runs" }).getByRole("button");
  await runs.nth(1).waitFor();
  await runs.first().click();
  await panel.getByText("It is gone").waitFor();
  // A picture is fetched only once it is in view.
  await steps.last().locator(".picture").scrollIntoViewIfNeeded();
  await steps.last().locator("image").waitFor();
});

test('"This text varies" mends a refused row, and a picked rule dismisses a banner', async (t) => {
  const rows = (...names) =>
    `<table>${names.map((name) => `<tr><td>${name}<td><button data-log="${name}">Open</button>`).join("")}</table>`;
  const site = await serve(t, { "/": rows("Ann", "Ben") });
  const browser = await openPanel(t, site.url, { env: { SUREFOOT_TIMEOUT: "3s" } });
  const { page, panel, press, replay } = browser;
  await browser.record();
  await page.getByText("Open").first().click();
  await browser.stop();

  site.pages["/"] = `${rows("Cy", "Di")}<div style="position:fixed;inset:0"><br><br><br><br>
    <button data-log="declined" onclick="parentNode.remove()">Decline</button></div>`;
  assert.deepEqual(await replay(), ["passed", "failed"]);
  await press('This text varies: "Ann"');
  await press("Take any such row");
  await press("Options");
  await press("Pick a button that closes one");
  await browser.pointAt(page.getByText("Decline"));
  await panel.getByText('button "Decline"').waitFor();
  assert.deepEqual(await replay(), ["passed", "passed"]);
  assert.deepEqual(site.log, ["Ann", "declined", "Cy"]);
  const title = await panel.getByRole("list", { name: "Steps" }).getByRole("listitem").last().innerText();
  assert.match(title, /"Open" in "Cy"/);
});

test("a flow runs another, and a file that changed meanwhile is not overwritten unasked", async (t) => {
  const { panel, app, site, add, press, replay } = await withFlow(t, "One");
  const steps = [{ action: "click", target: css("[data-log=Four]") }];
  app.write("home/flows/parts/four.flow.json", { version: 1, name: "Fourth", steps });
  await press("All flows");
  await panel.getByRole("button", { name: "Fourth" }).waitFor();
  await panel.getByRole("button", { name: "Buttons" }).click();
  await panel.getByRole("list", { name: "Steps" }).waitFor();
  await add("Fourth");
  assert.deepEqual(await replay(), ["passed", "passed", "passed"]);
  assert.deepEqual(site.log, ["One", "Four"]);

  app.write(FILE, { ...app.readJson(FILE), name: "A colleague's" });
  await press("Save");
  await panel.getByRole("alertdialog", { name: "has changed" }).waitFor();
  assert.equal(app.readJson(FILE).name, "A colleague's");
  await press("Replace");
  await until("the file", () => app.readJson(FILE).steps.at(-1).flow === "parts/four.flow.json");
});
