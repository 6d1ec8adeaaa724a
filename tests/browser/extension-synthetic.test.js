// Replay in the user's tab where another extension makes Chrome refuse its debugger.
import assert from "node:assert/strict";
import { test } from "node:test";
import { openPanel, recorderIn } from "./support/extension.js";
import { serve } from "./support/site.js";
import { css } from "./support/surefoot.js";

const INTRUDE = `<div id="intrude"></div>`;

test("it records, falls back to synthetic events, says so, heals, and still refuses a look-alike", async (t) => {
  const pages = (site, button) => ({
    "/": `${INTRUDE}<form action="/next"><label>Name <input name="name"></label><label><input type="checkbox" name="gift">Gift</label>
      <select name="size" aria-label="Size"><option>S<option>M</select></form>`,
    "/next": `${INTRUDE}<script>log(location.search)</script><iframe title="Till" src="${site.otherUrl}/till"></iframe>`,
    "/till": button,
  });
  const site = await serve(t, {}, { "content-security-policy": "script-src 'self' 'unsafe-inline'" });
  site.pages = pages(site, `<button data-log="paid">Sign in</button>`);
  const browser = await openPanel(t, site.url, { withIntruder: true, env: { SUREFOOT_TIMEOUT: "8s" } });
  const { page, panel } = browser;
  await page.locator("#intrude iframe").waitFor({ state: "attached" });

  await browser.record();
  await browser.status("dialogs are not being recorded");
  await page.getByLabel("Gift").click();
  await page.getByLabel("Size").press("ArrowDown");
  await page.getByLabel("Name").pressSequentially("Zoë\n");
  await page.frameLocator("[title=Till]").getByText("Sign in").waitFor();
  await recorderIn(page.frame({ url: /till/ }), "js");
  await page.frameLocator("[title=Till]").getByText("Sign in").click();
  await browser.stop();

  site.log.length = 0;
  site.pages = pages(site, `<p><a href="#" data-log="paid">Log in</a>`);
  assert.deepEqual(
    await browser.replay(),
    [...Array(5).fill("passed"), "healed"],
    await panel.locator("main").innerText(),
  );
  assert.deepEqual(site.log, ["?name=Zo%C3%AB&gift=on&size=M", "paid (synthetic)"]);
  await browser.status("events are synthetic");
  await browser.steps.last().locator(".picture").scrollIntoViewIfNeeded();
  await browser.steps.last().locator("image").waitFor();

  site.log.length = 0;
  site.pages = pages(site, `<button data-log="wrong">Sign out</button>`);
  assert.equal((await browser.replay()).at(-1), "failed");
  assert.equal(site.log.length, 1);
});

test("a debugger that is taken away in the middle of a replay costs no step and repeats none", async (t) => {
  const site = await serve(t, {
    "/": `<button id="one" data-log="one" onclick="this.after(Object.assign(document.createElement('p'), { id: 'intrude' }))">One</button>
      <script>new MutationObserver(() => document.querySelector("iframe")?.addEventListener("load", () => { two.hidden = false }))
        .observe(document.body, { childList: true, subtree: true })</script>
      <button id="two" data-log="two" hidden>Two</button>`,
  });
  const steps = ["#one", "#two"].map((selector) => ({ action: "click", target: css(selector) }));
  steps.push({ action: "wheel", target: css("#one"), down: 1 });
  const prepare = (app) => app.flow(site, steps, { name: "Both" }, "home/flows/both.flow.json");
  const browser = await openPanel(t, "about:blank", { withIntruder: true, prepare });
  await browser.open("Both");
  assert.deepEqual(await browser.replay(), ["passed", "passed", "passed", "failed"]);
  await browser.panel.getByText("turn the wheel").first().waitFor();
  assert.deepEqual(site.log, ["one", "two (synthetic)"]);
});
