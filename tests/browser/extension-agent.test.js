// The agent in the side panel, at work in the user's own tab.
import assert from "node:assert/strict";
import { test } from "node:test";
import { agentApi, DONE, sees, shop, shopper, turns } from "./support/agent.js";
import { openPanel } from "./support/extension.js";
import { drain } from "./support/mcp.js";
import { serve, until } from "./support/site.js";
import { password } from "./support/surefoot.js";

const click = (name) => (seen) => [["click", { target: seen.number(name) }]];

test("a task asks, hands over a password and a CAPTCHA, is saved as a flow, and can be stopped", async (t) => {
  const site = await serve(t, {
    "/": `<input type="password" aria-label="Password"><button data-log="deleted">Delete</button>
      <button onclick="log('sent ' + document.querySelector('input').value); location = '/check'">Send</button>`,
    "/check": `<label><input type="checkbox"> I'm not a robot</label><button data-log="opened" onclick="this.after('Welcome')">Open</button>`,
  });
  const executor = turns(
    (seen) => [["type_text", { target: seen.number("Password"), text: "guess" }]],
    click("Delete"),
    click("Send"),
    click("I'm not a robot"),
    click("Open"),
    DONE,
  );
  const api = await agentApi(t, { executor, validator: sees("Welcome") }, { model: "claude-haiku-5-5" });
  const browser = await openPanel(t, site.url, { env: { ...api.env, SUREFOOT_AGENT_MODEL: "claude-sonnet-5-6" } });
  const { app, page, panel, press } = browser;
  const asks = (text) => panel.getByRole("alertdialog").filter({ hasText: text }).waitFor();
  await press("Agent");
  await panel.getByLabel("Model").selectOption({ label: "claude-haiku-5-5 · $0.1 in, $0.5 out" });
  await panel.getByLabel("Task").fill("Get in");
  await panel.getByLabel("Task").press("Control+Enter");

  await asks('Please fill in password field "Password"');
  await page.getByLabel("Password").fill("made-up-Pw7");
  await press("I have done it");
  await asks("That counts as deleting");
  await press("Refuse");
  await asks('Click button "Send"');
  await press("Allow");
  await asks("CAPTCHA");
  await page.getByRole("checkbox").check();
  await press("I have done it");
  await browser.status(/Completed · 6 steps.*\$0\.0010/);
  assert.deepEqual([drain(site), await page.getByRole("checkbox").isChecked()], [["sent made-up-Pw7", "opened"], true]);
  const card = panel.getByRole("list", { name: "The agent's steps" }).locator("> li").nth(2);
  assert.match(await card.innerText(), /Click button "Send"\s+\$0\.0001\s+So I call click/);
  await card.scrollIntoViewIfNeeded();
  await card.locator("image").waitFor();
  assert.ok(!api.seen.some(({ words }) => words.includes("made-up-Pw7")));

  await press("Save as flow");
  await press("Save");
  const replay = await app.run([await browser.path("File")], password(site, "another-Pw8"));
  assert.deepEqual([replay.code, drain(site)], [0, ["sent another-Pw8", "opened"]], replay.all);

  await press("All flows");
  await panel.reload();
  await press("Agent");
  await until(
    "the remembered model",
    async () => (await panel.getByLabel("Model").inputValue()) === "claude-haiku-5-5",
  );
  await page.goto(site.url);
  api.play.executor = click("Delete");
  await panel.getByLabel("Task").fill("Delete it");
  await press("Start");
  await asks("deleting");
  await panel.keyboard.press("Escape");
  await browser.status("Stopped");
  assert.deepEqual([site.log, await panel.getByRole("alertdialog").count()], [[], 0]);
});

test("a sentence that is added in the panel is performed by its first replay, also without the debugger", async (t) => {
  const site = await serve(t, {});
  const pages = Object.entries(shop(site)).map(([path, page]) => [path, `${page}<div id="intrude"></div>`]);
  site.pages = Object.fromEntries(pages);
  const api = await agentApi(t, { executor: shopper, validator: sees("gift-wrapped") });
  const browser = await openPanel(t, site.url, { env: api.env, withIntruder: true });
  await browser.page.locator("#intrude iframe").waitFor({ state: "attached" });
  await browser.record();
  await browser.stop();
  await browser.add("Sentence");
  await browser.panel.getByLabel("Sentence").fill("put 2 of the Mug in the basket as a gift");
  await browser.press("Close");
  await browser.save("Mugs");
  for (const _ of ["performed", "replayed"]) {
    assert.ok((await browser.replay()).every((outcome) => outcome === "passed"));
    assert.deepEqual([drain(site), api.arrivals, await browser.steps.count()], [["added 2 Mug", "wrapped"], 5, 8]);
  }
});
