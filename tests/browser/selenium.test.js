import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { test } from "node:test";
import { side } from "./support/side.js";
import { serve } from "./support/site.js";
import { password, project } from "./support/surefoot.js";

const QUIET = ["--screenshots", "off"];

async function replay(t, site, commands, { code = 0, args = [], files = {}, ...more } = {}) {
  const work = project(t);
  work.write("test.side", side(site.url, { Test: [["open", "/"], ...commands] }, more));
  for (const [name, content] of Object.entries(files)) work.write(name, content);
  const result = await work.run(["test.side", ...QUIET, ...args]);
  const failures = result.steps?.filter((step) => step.failure).map(({ title, failure }) => ({ title, ...failure }));
  assert.equal(result.code, code, JSON.stringify(failures, null, 1) + result.stderr);
  return result;
}

test("each kind of locator reaches its element, and a fallback serves once the first has gone", async (t) => {
  const site = await serve(t, {
    "/": `
      <button id="a:1" data-log="id">1</button> <button name="n" data-log="name">2</button>
      <a href="#" hidden data-log="hidden">Next page</a> <a href="#" data-log="link">Next <b>page</b></a>
      <a href="#" style="text-transform: uppercase" data-log="capitals">Sign "out"</a>
      <i data-log="xpath">x</i> <i id="moved" data-log="fallback">y</i>`,
  });
  const { steps } = await replay(t, site, [
    ...["id=a:1", "a:1", "name=n", "css=[name=n]", "link=Next page", "partialLinkText=xt pa"].map((it) => [
      "click",
      it,
    ]),
    ...['linkText=SIGN "OUT"', "xpath=//i", "//i[1]"].map((locator) => ["click", locator]),
    [
      "click",
      "id=gone",
      "",
      {
        targets: [
          ["css=i", "css"],
          ["id=moved", "id"],
        ],
      },
    ],
  ]);
  assert.deepEqual(site.log, ["id", "id", "name", "name", "link", "link", "capitals", "xpath", "xpath", "fallback"]);
  assert.equal(steps.at(-1).status, "healed");
  assert.match(steps.at(-1).heal.reasons.join(), /fallback #moved/);
});

test("fields are typed into, chosen, checked and read as Selenium does it", async (t) => {
  const site = await serve(t, {
    "/": `
      <title>The  form</title>
      <form id="f" action="/done">
        <input name="a" value="old" title="first"> <input name="b"> <textarea name="c"></textarea>
        <select name="one"><option value="1">One<option value="2" id="two">Two<option value="3">&nbsp;&nbsp;Three (3)</select>
        <select name="many" multiple><option>x<option>y<option>z</select>
        <input type="checkbox" name="on"> <input type="checkbox" name="off" checked>
        <input type="hidden" name="token" value="t0"> <input id="locked" disabled>
      </form>
      <input type="file" id="file" onchange="log(files[0].name)">
      <div id="editor" contenteditable>old</div> <p id="lines">One<br>two</p> <p id="unseen" hidden>Unseen</p>`,
    "/done": "<script>log(decodeURIComponent(location.search))</script>",
  });
  const commands = [
    ["type", "name=a", "new"],
    ["sendKeys", "name=a", "er!${KEY_BKSP}${KEY_TAB}next"],
    ["sendKeys", "name=b", "${KEY_CTRL}a"],
    ["sendKeys", "name=b", "all"],
    ["type", "name=c", String.raw`1\n2\\n`],
    ["click", "name=one"],
    ["select", "name=one", "index=1"],
    ["click", "css=#two"],
    ["assertSelectedLabel", "name=one", "Two"],
    ["select", "name=one", String.raw`label=regexp:\\s+Three \\(3\\)`],
    ["assertSelectedValue", "name=one", "3"],
    ["assertNotSelectedValue", "name=one", "2"],
    ["select", "name=one", "id=two"],
    ...["x", "value=y", "label=z"].map((option) => ["addSelection", "name=many", option]),
    ["removeSelection", "name=many", "y"],
    ["check", "name=on"],
    ["uncheck", "name=off"],
    ["assertChecked", "name=on"],
    ["assertValue", "name=on", "on"],
    ["assertValue", "name=off", "off"],
    ["verifyNotChecked", "name=off"],
    ["assertEditable", "name=a"],
    ["waitForElementNotEditable", "id=locked", "3000"],
    ["editContent", "id=editor", "<b>bold</b>"],
    ["assertText", "css=#editor b", "bold"],
    ["assertText", "id=lines", String.raw`One\ntwo`],
    ["assertNotText", "id=lines", "One"],
    ["assertText", "id=unseen", ""],
    ["assertElementPresent", "id=unseen"],
    ["waitForElementNotVisible", "id=unseen", "3000"],
    ["assertElementNotPresent", "id=none"],
    ["assertTitle", "The form"],
    ["storeValue", "name=token", "token"],
    ["storeAttribute", "xpath=//input[@name='a']@title", "the title"],
    ["storeXpathCount", "xpath=//option", "count"],
    ["storeText", "id=lines", "text"],
    ["storeTitle", "", "page"],
    ["runScript", "log([${token}, ${the title}, ${count} + 1, ${text}, ${page}].join('|'))"],
    ["type", "id=file", String.raw`C:\\fakepath\\a.txt`],
    ["submit", "id=f"],
  ];
  await replay(t, site, commands, { files: { "a.txt": "a" } });
  assert.deepEqual(site.log, [
    "t0|first|7|One\ntwo|The form",
    "a.txt",
    "?a=newer&b=all&c=1\r\n2\\n&one=2&many=x&many=z&on=on&token=t0",
  ]);
});

test("conditions, loops and scripts take their course, and a variable stays data in a script", async (t) => {
  const site = await serve(t, { "/": "<script>var own = 7</script><input oninput='log(value)'>" });
  const log = (code) => ["runScript", `log(${code})`];
  const { steps } = await replay(t, site, [
    ["storeJson", '[{"n": "a"}, {"n": "b\\n"}, {"n": "c"}]', "rows"],
    ["forEach", "rows", "row"],
    ["if", "${row}.n === 'a'"],
    log("'if'"),
    ["elseIf", "${row.n}.length === 2"],
    ["times", "2"],
    log("'times'"),
    ["end"],
    ["else"],
    ["type", "css=input", "${row.n}"],
    ["end"],
    ["end"],
    ["executeScript", "return own", "n"],
    ["while", "${n} < 9"],
    ["executeScript", "return ${n} + 1", "n"],
    ["end"],
    ["do"],
    log("${n}"),
    ["repeatIf", "false"],
    ["assert", "n", "9"],
    ["executeAsyncScript", "return new Promise((done) => setTimeout(done, 20, 'late'))", "promised"],
    ["executeAsyncScript", "setTimeout(arguments[arguments.length - 1], 20, 'back')", "called"],
    ["store", `"); log("injected`, "text"],
    log("${promised} + ${called} + ${text} + ' ${n}'"),
    ["//click", "id=nothing"],
    ["pause", "10"],
    ["echo", "${rows[0].n} and ${unset}"],
  ]);
  assert.deepEqual(site.log, ["if", "times", "times", "c", "9", `lateback"); log("injected 9`]);
  assert.match(steps.at(-1).title, /a and \$\{unset\}/);
});

test("a failed verify lets the test go on, a failed assert ends it, and an endless loop is stopped", async (t) => {
  const site = await serve(t, { "/": "<p data-log='on'>Text</p>" });
  const short = { code: 1, args: ["--timeout", "1s"] };
  const { steps } = await replay(
    t,
    site,
    [
      ["verifyText", "css=p", "Other"],
      ["click", "css=p"],
      ["assertElementNotPresent", "css=p"],
      ["click", "css=p"],
    ],
    short,
  );
  assert.deepEqual(
    steps.map((step) => step.status),
    ["passed", "failed", "passed", "failed", "skipped"],
  );
  const endless = await replay(t, site, [["while", "true", "3"], ["click", "css=p"], ["end"]], short);
  assert.deepEqual(site.log, ["on", "on", "on", "on"]);
  assert.match(endless.steps.find((step) => step.failure).failure.message, /after 3 rounds/);
});

test("frames, windows and dialogs are followed, under both generations of names", async (t) => {
  const site = await serve(t, {});
  const button = (name) => `<button data-log="${name}">Go</button><script>var place = "${name}"</script>`;
  site.pages = {
    "/": `${button("top")}<iframe src="/near"></iframe><iframe id="far" src="${site.otherUrl}/far" height="300"></iframe>
      <a href="/popup" target="_blank">Open</a>
      <i id="alert" onclick="alert('Hi'); log('alerted')">a</i> <i id="confirm" onclick="log(confirm('Sure?'))">c</i>
      <i id="prompt" onclick="log(prompt('Name?'))">p</i>`,
    "/near": button("near"),
    "/far": `${button("far")}<iframe src="${site.url}/near" width="200"></iframe>`,
    "/popup": `<title>Popup</title>${button("popup")}`,
  };
  const click = ["click", "css=button"];
  await replay(t, site, [
    ["selectFrame", "id=far"],
    ["selectFrame", "index=0"],
    click,
    ["selectFrame", "relative=parent"],
    ["runScript", "log('script ' + place)"],
    ["selectFrame", "relative=top"],
    ["storeWindowHandle", "root"],
    ["click", "linkText=Open", "", { opensWindow: true, windowHandleName: "win1", windowTimeout: 2000 }],
    ["selectWindow", "handle=${win1}"],
    click,
    ["selectWindow", "win_ser_local"],
    click,
    ["selectWindow", "title=Popup"],
    ["assertTitle", "Popup"],
    ["selectWindow", "win_ser_1"],
    ["close"],
    ["selectWindow", "handle=${root}"],
    ["click", "id=alert"],
    ["assertAlert", "Hi"],
    ["acceptAlert"],
    ["chooseCancelOnNextConfirmation"],
    ["click", "id=confirm"],
    ["assertConfirmation", "Sure?"],
    ["webdriverChooseCancelOnVisibleConfirmation"],
    ["click", "id=confirm"],
    ["acceptConfirmation"],
    ["click", "id=prompt"],
    ["assertPrompt", "Name?"],
    ["dismissPrompt"],
    ["answerOnNextPrompt", "Ada"],
    ["click", "id=prompt"],
  ]);
  assert.deepEqual(site.log, ["near", "script far", "popup", "top", "alerted", "false", "true", "null", "Ada"]);
  const other = [["click", "id=confirm"], ["assertConfirmation", "Sure now?"], ["acceptConfirmation"]];
  await replay(t, site, other, { code: 1 });
  assert.equal(site.log.at(-1), "false");
});

test("the mouse commands reach the page as real input", async (t) => {
  const site = await serve(t, {
    "/": `
      <div id="pad" style="margin: 40px; width: 200px; height: 60px"></div>
      <p id="card" draggable="true">Card</p> <p id="bin" ondragover="return false" ondrop="log('drop')">Bin</p>
      <script>
        for (const type of ["mouseenter", "mouseleave", "dblclick"]) pad.addEventListener(type, () => log(type));
        const at = (event) => log(event.type + " " + event.offsetX + "," + event.offsetY);
        pad.onmousedown = pad.onmouseup = (event) => event.detail < 2 && at(event);
        pad.onmousemove = (event) => event.buttons && at(event);
      </script>`,
  });
  await replay(t, site, [
    ["setWindowSize", "700x500"],
    ["runScript", "log(innerWidth)"],
    ["mouseOver", "id=pad"],
    ["mouseDownAt", "id=pad", "10,10"],
    ["mouseMoveAt", "id=pad", "50,20"],
    ["mouseUpAt", "id=pad", "50,20"],
    ["doubleClickAt", "id=pad", "5,6"],
    ["mouseOut", "id=pad"],
    ["dragAndDropToObject", "id=card", "id=bin"],
  ]);
  const [down, up] = ["mousedown 5,6", "mouseup 5,6"];
  const drag = ["mousedown 10,10", "mousemove 50,20", "mouseup 50,20"];
  assert.deepEqual([...new Set(site.log)], ["700", "mouseenter", ...drag, down, up, "dblclick", "mouseleave", "drop"]);
});

test("a project runs by its suites, imports to a folder, and heals once it is learnt", async (t) => {
  const form = (id) => `
    <h1>Sign in</h1> <label>User <input id="user"></label> <label>Password <input id="password" type="password"></label>
    <button id="${id}" onclick="log(user.value + ':' + password.value); localStorage.who = user.value">Sign in</button>`;
  const site = await serve(t, { "/app/": form("go") });
  const signIn = (user) => [
    ["store", user, "user"],
    ["store", "Sign in", "test"],
    ["run", "${test}"],
  ];
  const tests = {
    "Sign in": [
      ["open", ""],
      ["type", "id=user", "${user}"],
      ["type", "id=password", "s3cret-zq"],
      ["click", "id=go"],
    ],
    Ada: signIn("ada"),
    Bob: signIn("bob"),
    Later: [
      ["open", "/app/"],
      ["runScript", "log(localStorage.who + ${user})"],
    ],
    Draft: [["open", "/nowhere"]],
  };
  const work = project(t);
  work.write("shop.side", side(`${site.url}/app/`, tests, { suites: { Smoke: ["Ada"], Shared: ["Bob", "Later"] } }));
  const expected = ["ada:s3cret-zq", "bob:s3cret-zq", "bobbob"];

  const direct = await work.run(["shop.side", ...QUIET]);
  assert.deepEqual([direct.code, site.log.splice(0)], [0, expected], direct.all);
  assert.match(direct.stderr, /"Draft" is passed over. It is in no suite/);
  const learnt = await work.surefoot(["learn", "shop.side", ...QUIET]);
  assert.deepEqual([learnt.code, site.log.splice(0)], [0, expected], learnt.all);
  assert.equal(work.readJson("shop/ada.flow.json").steps.at(-1).flow, "sign-in.flow.json");
  const written = readdirSync(work.path("shop")).map((name) => work.read(`shop/${name}`));
  assert.ok(![direct.all, learnt.all, ...written].some((text) => text.includes("s3cret-zq")));

  site.pages["/app/"] = `<main>${form("submit")}</main>`;
  const healed = await work.run([".", ...QUIET], password(site, "s3cret-zq"));
  assert.deepEqual([healed.code, site.log], [0, expected], healed.all);
});
