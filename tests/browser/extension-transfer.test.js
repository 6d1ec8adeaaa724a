// Importing and exporting in the side panel, and what imported flows bring to it.
import assert from "node:assert/strict";
import { test } from "node:test";
import { openPanel } from "./support/extension.js";
import { side } from "./support/side.js";
import { serve } from "./support/site.js";

test("a Selenium project is imported, replayed, given a visual check and exported", async (t) => {
  const site = await serve(t, {
    "/": `<h1>Shop</h1><button data-log="go" onclick="console.error('Oops')">Go</button>`,
  });
  const browser = await openPanel(t, site.url);
  const { app, page, panel } = browser;
  const choose = async (commands) => {
    const text = JSON.stringify(side(site.url, { Twice: commands }));
    const [chooser] = await Promise.all([panel.waitForEvent("filechooser"), browser.press("Import…")]);
    await chooser.setFiles(app.write("My shop.side", Buffer.from(`\ufeff${text}`, "utf16le")));
  };

  await choose([["customClick", "id=a"]]);
  await browser.alert('My shop.side: test "Twice", command 1');
  await choose([["open", "/"]]);
  await browser.status("Imported 1 flow");
  await choose([["open", "/"], ["times", "2"], ["click", "css=button"], ["end"]]);
  await browser.press("Replace");
  await panel.getByText("4 steps").waitFor();

  await browser.open("Twice");
  await browser.add("Looks", page.getByRole("heading"));
  await browser.press("Save");
  await browser.status("Saved");
  assert.deepEqual(await browser.replay(), ["passed", "passed", "passed", "passed"]);
  assert.deepEqual(site.log, ["go", "go"]);
  site.pages["/"] += "<style>h1 { background: red }</style>";
  assert.deepEqual(await browser.replay(), ["passed", "passed", "passed", "failed"]);
  await panel.getByText("1 console error").waitFor();
  await browser.press("Review the heals");
  await browser.press("Reject");
  await browser.status("Rejected.");
  const rejected = await panel.evaluate(() => chrome.runtime.sendMessage({ type: "rejected", fields: { file: null } }));
  assert.equal(rejected.result[0].status, "rejected");
  await browser.press("Take it back");
  await browser.press("Accept");
  await browser.status("has this baseline");
  assert.deepEqual(await browser.replay(), ["passed", "passed", "passed", "passed"]);

  await browser.press("Options");
  await panel.getByLabel("Format").selectOption("recorder");
  await browser.press("Download");
  await browser.alert("step 2");
  await panel.getByLabel("Format").selectOption("playwright-js");
  await panel.getByLabel("Browser").selectOption("firefox");
  const [download] = await Promise.all([panel.waitForEvent("download"), browser.press("Download")]);
  assert.equal(download.suggestedFilename(), "twice.spec.js");
  assert.match(app.read(await download.path()), /browserName: "firefox"[\s\S]*round1 < 2[\s\S]*toHaveScreenshot/);
});
