import assert from "node:assert/strict";
import { test } from "node:test";
import { katalon, selenese, uiVision } from "./support/selenese.js";
import { serve } from "./support/site.js";
import { project } from "./support/surefoot.js";

/** Runs the folder that holds `files`. */
async function replay(t, files, { code = 0, args = [] } = {}) {
  const work = project(t);
  for (const [name, content] of Object.entries(files)) work.write(`tests/${name}`, content);
  const result = await work.run(["tests", "--screenshots", "off", ...args]);
  const failed = result.runs.flatMap((run) => run.steps).filter((step) => step.failure);
  const failures = failed.map(({ title, failure }) => `${title}: ${failure.message}`);
  assert.equal(result.code, code, failures.join("\n") + result.stderr);
  return result;
}

const FORM = `
  <title>Order 17 (new)</title>
  <form name="order" action="/done">
    <input name="who" value="Ada " title="Your name" onblur="log('blur')" onkeydown="log(event.key)">
    <input type="radio" name="size" value="s" data-log="s"> <input type="radio" name="size" value="l" data-log="l">
    <select name="tea"><option value="g">Green<option value="b" selected>Black</select> <button id="send">Send</button>
  </form>
  <a href="#" data-log="next">Next page of 9</a> <b data-log="bold" onclick="event.shiftKey && log('shift')">Bold text</b>
  <table id="sums"><tr><td>Total<td id="total">4.50 EUR</table> <p id="unseen" hidden>Unseen</p>
  <p id="late"></p> <script>setTimeout(() => late.textContent = "Ready at 12:30", 300)</script>`;

test("Selenese's locators, patterns and accessors mean what they did", async (t) => {
  const site = await serve(t, { "/": FORM, "/done": "<script>log(location.search)</script>" });
  const commands = [
    ["deleteAllVisibleCookies"],
    ["open", "/"],
    ["waitForText", "late", "regexp:\\d\\d:\\d\\d$"],
    ...["name=size value=l", "size index=0", "dom=document.forms[0].elements[2]", "document.order.size[0]"].map(
      (it) => ["click", it],
    ),
    ["click", "link=Next*of*9"],
    ["shiftKeyDown"],
    ["click", "css=b:contains('Bold')"],
    ["shiftKeyUp"],
    ["assertTitle", "Order ?? (*)"],
    ["assertNotTitle", "Order"],
    ["assertText", "link=Next*", "Next page of ?"],
    ["assertText", "identifier=total", "*EUR*"],
    ["assertText", "total", "regexpi:^4\\.50 eur"],
    ["assertTable", "sums.0.1", "exact:4.50 EUR"],
    ["assertValue", "who", "A*a"],
    ["assertAttribute", "who@title", "Your *"],
    ["assertSelected", "tea", "index=1"],
    ["assertSelectOptions", "tea", "Green,Black"],
    ["assertTextPresent", "Total*EUR"],
    ["assertTextNotPresent", "Unseen"],
    ["assertNotVisible", "unseen"],
    ["assertLocation", `${site.url}/*`],
    ["assertCssCount", "css=option", "2"],
    ["store", "4.", "start"],
    ["assertText", "total", "${start}*"],
    ["storeElementPresent", "id=none", "found"],
    ["storeEval", "var half = ${found} ? 0 : 21; half * 2 + storedVars['start']", "sum"],
    ["assertExpression", "${sum}", "424."],
    ["assertEval", "selenium.browserbot.getCurrentWindow().document.forms.length", "1"],
    ["runScript", "document.cookie = 'seen=yes'"],
    ["assertCookieByName", "seen", "yes"],
    ["deleteAllVisibleCookies"],
    ["assertCookieNotPresent", "seen"],
    ["focus", "who"],
    ["fireEvent", "who", "blur"],
    ...["keyDown", "keyPress", "keyUp"].map((command) => [command, "who", "\\27"]),
    ["runScript", "order.who.onkeydown = order.who.onblur = null"],
    ["type", "who", "javascript{'Bo'.repeat(2)}"],
    ["select", "tea", "label=Green"],
    ["clickAndWait", "send"],
  ];
  await replay(t, { "form.html": selenese(site.url, commands) });
  const clicks = ["l", "s", "l", "s", "next", "shift", "bold"];
  assert.deepEqual(site.log, [...clicks, "blur", "Escape", "?who=BoBo&size=s&tea=g"]);
});

test("each Selenese check fails where it would have failed", async (t) => {
  const site = await serve(t, { "/": FORM });
  const wrong = [
    ["verifyText", "total", "4.5*0"],
    ["verifyNotText", "total", "4.50 EU?"],
    ["verifyNotText", "none", "regexp:a"],
    ["verifyText", "total", "${dots}*"],
    ["verifyNotValue", "who", "Ada"],
    ["verifyNotAttribute", "who@none", "x"],
    ["verifyTextNotPresent", "Bold"],
    ["verifyElementNotPresent", "link=Next*"],
    ["verifyNotVisible", "none"],
    ["verifyEval", "'${code}'", "1"],
  ];
  const stored = [
    ["store", "....", "dots"],
    ["store", "' + log('ran') + '", "code"],
  ];
  const commands = [["open", "/"], ...stored, ...wrong, ["clickAndWait", "css=b"]];
  const options = { code: 1, args: ["--timeout", "500ms"] };
  const { steps } = await replay(t, { "wrong.html": selenese(site.url, commands) }, options);
  const passed = steps.slice(3).filter((step) => !step.failure);
  // `verifyNotVisible` is two steps, of which the first fails.
  assert.equal(passed.length, 1, JSON.stringify(passed.map((step) => step.title)));
  assert.equal(steps.filter((step) => step.failure).length, wrong.length + 1);
  assert.deepEqual(site.log, ["bold"]);
});

test("a suite's cases run once, in one browser, with their popups and dialogs", async (t) => {
  const site = await serve(t, {
    "/": `<button id="help" onclick="window.open('/help', 'helper')">Help</button>
      <button id="ask" onclick="log(confirm('Sure?'))">Ask</button>`,
    "/help": `<button id="ok" data-log="popup">OK</button>`,
  });
  const first = [
    ["open", "/"],
    ["click", "help"],
    ["waitForPopUp", "helper", "30000"],
    ["selectWindow", "name=helper"],
    ["click", "ok"],
    ["storeText", "ok", "label"],
    ["selectWindow", "null"],
  ];
  const second = [
    ["chooseCancelOnNextConfirmation"],
    ["click", "ask"],
    ["waitForConfirmationPresent"],
    ["verifyConfirmation", "Sure?"],
    ["runScript", "log('${label}')"],
  ];
  const links = ["b.html", "a.html"].map((link) => `<tr><td><a href="cases/${link}">${link}</a></td></tr>`);
  const { runs } = await replay(t, {
    "suite.html": `<html><body><table id="suiteTable">${links.join("")}</table></body></html>`,
    "cases/b.html": selenese(site.url, first),
    "cases/a.html": selenese(site.url, second),
  });
  assert.deepEqual([runs.length, site.log], [1, ["popup", "false", "OK"]]);
});

test("Katalon Recorder's conditions, loops and jumps take the same paths", async (t) => {
  const site = await serve(t, { "/": "<h1>Home</h1>" });
  const say = (text) => ["runScript", `log("${text}")`];
  const suite = katalon({
    Loops: [
      ["open", site.url],
      ["#", "A comment"],
      ["store", "8", "i"],
      ["while", "${i} < 11"],
      ["if", "i == 8"],
      say("first"),
      ["elseIf", "storedVars.i === 9"],
      say("second"),
      ["else"],
      say("${i}"),
      ["endIf"],
      ["storeEval", "${i}+1", "i"],
      ["endWhile"],
    ],
    Jumps: [
      ["label", "AGAIN"],
      ["storeEval", "i + 1", "i"],
      ["gotoIf", "i % 2", "ODD"],
      say("even"),
      ["gotoLabel", "NEXT"],
      ["label", "ODD"],
      say("odd"),
      ["label", "NEXT"],
      ["gotoIf", "i < 13", "AGAIN"],
      ["gotoLabel", "END"],
      say("skipped"),
      ["label", "END"],
      ["runScript", "return document.querySelector('h1').textContent", "heading"],
      say("${heading}"),
    ],
  });
  await replay(t, { "suite.krecorder": suite });
  assert.deepEqual(site.log, ["first", "second", "10", "even", "odd", "Home"]);
});

test("a UI.Vision macro uses its tabs, keys, variables and other macros", async (t) => {
  const site = await serve(t, {
    "/": `<title>Home?</title><input id="a" value="old"> <a href="#" data-log="1">More</a>
      <a href="/tab" target="_blank" data-log="2">More</a>`,
    "/tab": `<button id="b" data-log="tab">B</button>`,
  });
  const main = uiVision([
    ["store", "5", "!TIMEOUT_WAIT"],
    ["open", site.url],
    ["assertTitle", "H*e?"],
    ["store", "Ada", "Name"],
    ["sendKeys", "id=a", "${KEY_CTRL+KEY_A}${NAME}${key_backspace}"],
    ["storeValue", "id=a", "typed"],
    ["executeScript_Sandbox", "return [${typed}, `${name}!`]", "list"],
    ["forEach", "list", "item"],
    ["if_v2", "${item}.length > 2"],
    ["run", "parts/Say"],
    ["elseif", "${!URL}.startsWith('http')"],
    ["executeScript", "log('short ' + ${Item})"],
    ["end"],
    ["end"],
    ["Click", "linkText=More@POS=2"],
    ["selectWindow", "tab=1"],
    ["click", "id=b"],
    ["selectWindow", "tab=close"],
    ["selectWindow", "tab=open", `${site.url}/tab`],
    ["store", "${!URL}", "item"],
    ["run", "parts/Say"],
    ["selectWindow", "tab=0"],
    ["assertValue", "id=a", "Ad"],
  ]);
  // Without its date, the called macro is not taken for a test of its own.
  const { Commands } = uiVision([["executeScript", "log(${item})"]]);
  await replay(t, { "main.json": main, "parts/Say.json": { Commands } });
  assert.deepEqual(site.log, ["short Ad", "Ada!", "2", "tab", `${site.url}/tab`]);
});
