import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { serve } from "./support/site.js";
import { passwordName, project } from "./support/surefoot.js";

const click = (selector, more) => ({
  type: "click",
  target: "main",
  selectors: [selector],
  offsetX: 5,
  offsetY: 5,
  ...more,
});
const change = (selector, value, more) => ({ type: "change", target: "main", selectors: [selector], value, ...more });
const press = (key, more) => [
  { type: "keyDown", key, ...more },
  { type: "keyUp", key },
];
const navigation = (url) => ({ assertedEvents: [{ type: "navigation", url, title: "" }] });

function recording(site, steps) {
  const viewport = { width: 900, height: 700, deviceScaleFactor: 1, isMobile: false, hasTouch: false };
  const start = [
    { type: "setViewport", ...viewport, isLandscape: false },
    { type: "navigate", url: "chrome://new-tab-page/", ...navigation("chrome://new-tab-page/") },
    { type: "navigate", url: `${site.url}/`, ...navigation(`${site.url}/`) },
  ];
  return { title: "Recorded", steps: [...start, ...steps] };
}

async function replay(t, site, steps) {
  const work = project(t);
  work.write("test.json", recording(site, steps));
  const result = await work.surefoot(["run", "test.json", "--screenshots", "off"]);
  assert.equal(result.code, 0, result.all);
  return site.log;
}

test("every selector form reaches its element", async (t) => {
  const site = await serve(t, {
    "/": `
      <button id="css" data-log="css">1</button>
      <button aria-label="Close  dialog" data-log="name">x</button>
      <a href="#" data-log="wrong role">Save</a> <button data-log="name and role">Save</button>
      <input type="checkbox" data-log="role">
      <p><span data-log="text">Total: \${price} today</span></p>
      <i data-log="first">a</i> <i data-log="xpath">b</i>
      <button class="go" data-log="outside">Go</button>
      <section><button class="go" data-log="ancestor">Go</button></section>
      <div id="host"><template shadowrootmode="open">
        <button id="deep" data-log="pierce">Deep</button>
        <div id="inner"><template shadowrootmode="open"><button data-log="shadow chain">Go</button></template></div>
      </template></div>`,
  });
  const log = await replay(t, site, [
    click("#css"),
    click(["aria/Close dialog"]),
    click(['aria/Save[role="button"]']),
    click(['aria/[role="checkbox"]']),
    click(["text/Total: ${price}"]),
    click(["xpath///i[2]"]),
    click(["pierce/#deep"]),
    click(["section", ".go"]),
    click(["#host", "#inner", "aria/Go"]),
    { ...click(), selectors: [["#gone"], ["aria/Gone"], ["#css"]] },
  ]);
  const forms = ["css", "name", "name and role", "role", "text", "xpath", "pierce", "ancestor", "shadow chain"];
  assert.deepEqual(log, [...forms, "css"]);
});

test("a frame path leads through same-origin and cross-origin frames", async (t) => {
  const site = await serve(t, {});
  const button = (name) => `<button data-log="${name}">Go</button>`;
  site.pages = {
    "/": `${button("top")}<iframe src="/near"></iframe><iframe src="${site.otherUrl}/far" height="400"></iframe>`,
    "/near": button("near"),
    "/far": `${button("far")}<input oninput="log(value)"><iframe src="${site.url}/nested" width="200"></iframe>`,
    "/nested": `${button("nested")}<div style="height: 900px"></div><script>onscroll = () => log(scrollY)</script>`,
  };
  const log = await replay(t, site, [
    ...[[0], [1], [1, 0], []].map((frame) => click("button", { frame })),
    { type: "scroll", frame: [1, 0], y: 120 },
    change("input", "x", { frame: [1] }),
  ]);
  assert.deepEqual(log.slice(0, 4), ["near", "far", "nested", "top"]);
  assert.deepEqual(log.slice(4).sort(), ["120", "x"]);
});

test("each kind of step does on the page what it did in the Recorder", async (t) => {
  const site = await serve(t, {
    "/": `
      <div id="pad" style="width: 200px; height: 60px" oncontextmenu="log('right ' + event.offsetX + ',' + event.offsetY); return false"
        ondblclick="log('double')"></div>
      <p id="help" onmouseenter="log('hover'); tip.remove()">Help</p>
      <form action="/done">
        <select name="size"><option value="s">Small<option value="l">Large</select>
        <input type="checkbox" name="news"> <input name="who" value="old"> <button>Send</button>
      </form>
      <p id="tip">Tip</p>`,
    "/done": "<script>log(innerWidth + 'x' + innerHeight + location.search)</script><h1>Done</h1>",
  });
  const log = await replay(t, site, [
    click("#pad", { button: "secondary", offsetX: 150, offsetY: 20 }),
    click("#pad", { type: "doubleClick" }),
    { type: "hover", selectors: ["#help"] },
    { type: "waitForElement", selectors: ["#tip"], visible: false },
    change("select", "l"),
    // Older Recorders follow a click on a checkbox with a change.
    click("[name=news]"),
    change("[name=news]", "on"),
    change("[name=who]", "${ada}"),
    // Puppeteer waits for a navigation, whatever its address.
    ...press("Enter", navigation(`${site.url}/done?session=1`)),
    { type: "waitForElement", selectors: ["aria/Done"] },
    { type: "close" },
  ]);
  assert.deepEqual(log, ["right 150,20", "double", "hover", "900x700?size=l&news=on&who=%24%7Bada%7D"]);
});

test("popups and frames are found by their address, and the rarer steps wait as Puppeteer's do", async (t) => {
  const site = await serve(t, {});
  site.pages = {
    "/": `
      <a href="/popup?id=7" target="_blank">Open</a> <iframe src="${site.otherUrl}/far"></iframe>
      <button id="hold" onmousedown="since = event.timeStamp" onmouseup="log(event.timeStamp - since > 250)">Hold</button>
      <button id="add" onclick="setTimeout(() => { list.innerHTML = '<li class=x hidden>'.repeat(3); list.own = { n: 3 } }, 200)">+</button>
      <ul id="list"></ul> <button id="online" onclick="log(navigator.onLine)">?</button>`,
    "/popup": `<a href="/next" data-log="popup">Next</a>`,
    "/next": `<button data-log="next">Go</button><script>var isReady = true</script>`,
    "/far": `<button data-log="frame">Go</button>`,
  };
  const wait = (selector, more) => ({ type: "waitForElement", selectors: [selector], ...more });
  const next = { target: `${site.url}/next` };
  const log = await replay(t, site, [
    click("a"),
    click("a", { target: `${site.url}/popup?id=6`, ...navigation(next.target) }),
    { type: "waitForExpression", expression: "new Promise((done) => done(window.isReady))", ...next },
    click("button", next),
    { type: "close", ...next },
    click("button", { target: `${site.otherUrl}/far` }),
    click("#hold", { duration: 300 }),
    { type: "customStep", name: "mine", parameters: {} },
    click("#add"),
    wait("li", { count: 2, attributes: { class: "x" } }),
    wait("li"),
    wait("li", { count: 2, operator: "<=", visible: false }),
    wait("#list", { operator: "==", properties: { own: { n: 3 }, childElementCount: 3 } }),
    { type: "emulateNetworkConditions", download: 50000, upload: -1, latency: 20 },
    click("#online"),
  ]);
  assert.deepEqual(log, ["popup", "next", "frame", "true", "true"]);

  const work = project(t);
  work.write("test.json", { ...recording(site, [wait("#list", { properties: { id: "other" } })]), timeout: 1500 });
  const unmet = await work.run(["test.json", "--screenshots", "off"]);
  assert.match(unmet.steps.at(-1).failure.actual, /not all with those properties/);
});

test("a recording's password reaches the page and nothing else; once learnt, the recording heals", async (t) => {
  const password = "tr0ub4dor-zq";
  const form = (id, label) => `
    <h1>Sign in</h1><label>Password <input id="p" type="password"></label>
    <button id="${id}" onclick="log(p.value)">${label}</button> <button data-log="cancel">Cancel</button>`;
  const site = await serve(t, { "/": form("go", "Sign in") });
  const work = project(t);
  const steps = [change(["aria/Password"], password), click("#go")];
  work.write("suite/login.json", recording(site, steps));

  const direct = await work.run(["suite"]);
  assert.equal(direct.code, 0, direct.all);
  const learnt = await work.surefoot(["learn", "suite/login.json"]);
  assert.equal(learnt.code, 0, learnt.all);
  assert.deepEqual(site.log, [password, password]);

  site.pages["/"] = `<main>${form("submit", "Sign in now")}</main>`;
  const healed = await work.run(["suite"], { [`SUREFOOT_SECRET_${passwordName(site)}`]: "another" });
  assert.deepEqual(
    healed.runs.map((run) => run.status),
    ["healed"],
    healed.all,
  );
  assert.equal(site.log.at(-1), "another");

  const stored = readdirSync(work.home, { recursive: true }).filter((name) => /\.(html|db|db-wal)$/.test(name));
  assert.ok(stored.length >= 4, stored.join());
  const written = stored.map((name) => readFileSync(join(work.home, name), "latin1"));
  for (const text of [direct.all, learnt.all, work.read("suite/login.flow.json"), ...written]) {
    assert.ok(!text.includes(password));
  }
});
