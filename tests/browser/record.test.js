import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import test from "node:test";
import { outline, record, roundTrip } from "./support/recorder.js";
import { serve, until } from "./support/site.js";
import { password, passwordName, project, useWholeBrowser } from "./support/surefoot.js";

// Some of these tests need a real window.
useWholeBrowser();

const SIGN_UP = `<h1>Sign up</h1>
  <form action="/done" onsubmit="log('submit ' + new URLSearchParams(new FormData(this)))">
    <label>Name <input name="name"></label>
    <label>Password <input name="password" type="password"></label>
    <button type="button" onclick="form.password.type = 'text'">Show</button>
    <label>Repeat it <input name="again" type="password"></label>
    <label>Plan <select name="plan"><option value="f">Free<option value="p">Pro</select></label>
    <input type="checkbox" id="terms" name="terms" style="display:none"><label for="terms">Terms</label>
    <label><input type="radio" name="size" value="s">Small</label><label><input type="radio" name="size" value="l">Large</label>
    <label>Notes <textarea name="notes"></textarea></label>
    <button>Create</button>
  </form>`;

test("a form becomes the few steps that a person would write, and its password stays out", async (t) => {
  const pages = { "/": SIGN_UP, "/done": "<h1>Done</h1>" };
  const use = async (page) => {
    await page.getByLabel("Name").click();
    await page.keyboard.type(`Zoë "$\{x}" 😀 typo`);
    for (let left = 5; left > 0; left--) await page.keyboard.press("Backspace");
    await page.getByText("Show").click();
    await page.getByLabel("Password").pressSequentially("s3cret horse");
    await page.getByLabel("Repeat it").pressSequentially("s3cret horse");
    await page.getByLabel("Plan").press("ArrowDown");
    await page.getByText("Terms").click();
    await page.getByLabel("Large").click();
    await page.getByLabel("Notes").pressSequentially("one\ntwo");
    await page.getByText("Create").click();
    await page.waitForURL(/done/);
  };
  const steps = (site) => [
    "navigate = /",
    `fill Name = Zoë "$\{$}{x}" 😀`,
    "click Show",
    `fill Password = secret ${passwordName(site)}`,
    `fill Repeat it = secret ${passwordName(site)}`,
    "select Plan = Pro",
    "check Terms = true",
    "check Large = true",
    "fill Notes = one\ntwo",
    "click Create -> /done",
  ];
  const { work, log } = await roundTrip(t, { pages, use, steps, env: (site) => password(site, "s3cret horse") });
  assert.match(log.join(), /^submit name=.*password=s3cret\+horse.*plan=p&terms=on&size=l&notes=one%0Atwo$/);
  assert.doesNotMatch(work.read("test.flow.json"), /s3cret/);
});

test("keys, double clicks, scrolling and the browser's own navigation", async (t) => {
  const pages = {
    "/": `<form action="/found" onsubmit="log('search ' + q.value)"><input name="q" aria-label="Search"><button data-log="go">Go</button></form>`,
    "/found": `<p ondblclick="log('double')">Result</p><button data-log="open">Open</button>
      <div id="list" style="height:80px;overflow:auto"><div style="height:900px"></div></div><div style="height:3000px"></div>
      <script>
        addEventListener("keydown", (event) => /^(Escape|k)$/.test(event.key) && log("key " + event.key + " " + event.ctrlKey));
        const report = () => log("at " + list.scrollTop + " " + scrollY);
        addEventListener("keyup", (event) => event.key === "Escape" && report());
        addEventListener("scrollend", () => { window.rested = (window.rested ?? 0) + 1; }, true);
      </script>`,
    "/other": "<script>log('other')</script>",
  };
  const use = async (page, { site }) => {
    await page.getByLabel("Search").pressSequentially("mug");
    await page.keyboard.press("Enter");
    await page.getByText("Result").dblclick();
    await page.getByText("Open").press("Enter");
    await page.keyboard.press("Control+k");
    await page.locator("#list").hover();
    await page.mouse.wheel(0, 200);
    await page.waitForFunction(() => window.rested === 1);
    await page.mouse.move(300, 500);
    await page.mouse.wheel(0, 400);
    await page.waitForFunction(() => window.rested === 2);
    await page.keyboard.press("Escape");
    await page.goto(`${site.url}/other`);
    await page.reload();
    await page.goBack();
  };
  const steps = [
    "navigate = /",
    "fill Search = mug",
    "press Search = Enter -> /found",
    "doubleClick Result",
    "click Open",
    "press Open = Control+k",
    "scroll list = 200",
    "scroll = 400",
    "press Open = Escape",
    "navigate = /other",
    "reload",
    "back",
  ];
  const { log } = await roundTrip(t, { pages, use, steps });
  assert.deepEqual(log, [
    "go",
    "search mug",
    "double",
    "open",
    "key k true",
    "key Escape false",
    "at 200 400",
    "other",
    "other",
  ]);
});

test("a submit has a step only where no click or key stands for it", async (t) => {
  const pages = {
    "/": `<form id="f" onsubmit="event.preventDefault(); log('submit')"><input aria-label="Code"></form>
      <button onclick="f.requestSubmit(); hidden.click()">Send</button><a id="hidden" hidden onclick="log('by script')"></a>`,
  };
  const use = async (page) => {
    await page.getByText("Send").click();
    await page.getByLabel("Code").focus();
    // An on-screen keyboard's Go key has no name.
    const session = await page.context().newCDPSession(page);
    await session.send("Input.dispatchKeyEvent", { type: "keyDown", key: "Unidentified", text: "\r" });
  };
  const { log } = await roundTrip(t, { pages, use, steps: ["navigate = /", "click Send", "submit f"] });
  assert.deepEqual(log, ["submit", "submit"]);
});

test("under a strict policy, in nested cross-origin frames and a shadow root", async (t) => {
  const headers = { "content-security-policy": "script-src 'self'" };
  const pages = (site) => ({
    "/": `<script>log("the policy is off")</script><iframe title="Advert" src="/blank"></iframe>
      <div style="height:1500px"></div><iframe title="Checkout" width="500" height="300" src="${site.otherUrl}/outer"></iframe><button data-log="done">Done</button>`,
    "/blank": `<button data-log="advert">Pay</button>`,
    "/outer": `<iframe title="Card" style="border:9px solid;padding:7px;transform:scale(.8)" src="${site.url}/inner"></iframe>`,
    "/inner": `<x-pay><template shadowrootmode="open"><input aria-label="Holder"><button data-log="pay">Pay</button></template></x-pay>`,
  });
  const use = async (page) => {
    const card = page.frameLocator("[title=Checkout]").frameLocator("[title=Card]");
    await card.getByLabel("Holder").pressSequentially("Ada");
    await card.getByText("Pay").press("Space");
    await page.getByText("Done").click();
  };
  const steps = ["navigate = /", "fill Holder = Ada", "click Pay", "click Done"];
  const { flow, log } = await roundTrip(t, { pages, headers, use, steps });
  assert.deepEqual(log, ["pay", "done"]);
  const { frames, fingerprint } = flow.steps[2].target;
  assert.deepEqual(
    [frames.map((frame) => frame.fingerprint.name), fingerprint.shadow],
    [["Checkout", "Card"], ["x-pay"]],
  );
});

test("in a real window with the X server's mouse and keyboard, until Ctrl+C", async (t) => {
  // It would otherwise reset each time that xdotool leaves, and turn away a browser that connects just then.
  const screen = spawn("Xvfb", ["-noreset", "-displayfd", "1", "-screen", "0", "1400x1000x24"], {
    stdio: ["ignore", "pipe", "ignore"],
  });
  const work = project(t);
  t.after(() => screen.kill());
  const env = { DISPLAY: `:${String((await once(screen.stdout, "data"))[0]).trim()}` };
  const site = await serve(t, {
    "/": `<textarea aria-label="Note" style="position:fixed;inset:0;width:100%;height:100%" onfocus="log('focus')"
      onkeyup="log('typed ' + value)" onpointermove="log('moved')"></textarea>`,
  });
  const { child, ended } = work.start(["record", site.url, "-o", "test.flow.json"], env);
  const xdotool = (...args) => execFileSync("xdotool", args, { env: { ...process.env, ...env } });
  let wiggle = 0;
  await until("the window", () => xdotool("mousemove", "400", `${400 + (wiggle++ % 9)}`) && site.log.includes("moved"));
  xdotool("click", "1");
  await until("the focus", () => site.log.includes("focus"));
  xdotool("type", "Hi");
  await until("the flow", () => outline(work.readJson("test.flow.json")).includes("fill Note = Hi"));
  child.kill("SIGINT");
  const result = await ended;
  assert.equal(result.code, 0, result.all);
  assert.deepEqual(outline(work.readJson("test.flow.json")), ["navigate = /", "fill Note = Hi"]);
  assert.match(result.stdout, /2\. Fill field "Note" with "Hi"\nSaved test\.flow\.json/);
});

test("record keeps an existing file, and says when there is no screen", async (t) => {
  const work = project(t);
  work.write("test.flow.json", "precious");
  const refused = await work.surefoot(["record", "http://127.0.0.1:1", "-o", "test.flow.json"]);
  assert.deepEqual([refused.code, work.read("test.flow.json")], [2, "precious"]);
  const blind = await work.surefoot(["record", "http://127.0.0.1:1", "-o", "new.flow.json"], {
    DISPLAY: "",
    WAYLAND_DISPLAY: "",
  });
  assert.equal(blind.code, 3, blind.all);
  assert.match(blind.stderr, /There is no screen/);
});

test("a row that gets other data under a resting pointer is recorded as it is at the click", async (t) => {
  const row = (name) => `<tr><td>${name}<td><button>Delete</button>`;
  const [work, site] = [
    project(t),
    await serve(t, { "/": `<table>${["Ada", "Ben", "Cyd"].map(row).join("")}</table>` }),
  ];
  const flow = await record(work, site.url, async (page) => {
    for (const [at, name] of [[0], [1, "Dan"]]) {
      await page.getByRole("button").nth(at).hover();
      await page.waitForTimeout(400);
      // A framework changes a text node in place, and keeps the elements.
      if (name) await page.getByText("Ben").evaluate((cell, name) => cell.firstChild.replaceData(0, 3, name), name);
      await page.mouse.down();
      await page.mouse.up();
    }
  });
  assert.deepEqual(
    flow.steps.slice(1).map((step) => step.target.fingerprint.row.key),
    [["Ada"], ["Dan"]],
  );
});

test("a control that arrives with the rest of a slow page is not taken for the work of a hover", async (t) => {
  let sendTheRest;
  const slow = (_, response) => {
    response.writeHead(200, { "content-type": "text/html" });
    response.write(`<!doctype html><h1>Issues</h1><div style="display:flex"><p>Open and closed</p>`);
    sendTheRest = () => response.end("<div><button>Filter</button></div></div>");
  };
  const site = await serve(t, { "/": `<a href="/slow">Issues</a>`, "/slow": slow });
  const flow = await record(project(t), site.url, async (page) => {
    await page.getByRole("link").click({ noWaitAfter: true });
    await page.getByText("Open and closed").hover();
    sendTheRest();
    await page.getByRole("button").click();
  });
  assert.deepEqual(outline(flow), ["navigate = /", "click Issues -> /slow", "click Filter"]);
});
