// Mending a flow without editing it: `surefoot repair`, `record --continue`, and heals from another machine.
import assert from "node:assert/strict";
import { cpSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { startProgram, startScreen, VNC_PASSWORD } from "./support/desktop.js";
import { outline, record } from "./support/recorder.js";
import { startRepair } from "./support/repair.js";
import { serve, until } from "./support/site.js";
import { css, password, project } from "./support/surefoot.js";

const click = (selector) => ({ action: "click", target: css(selector) });
const fill = (selector, value) => ({ action: "fill", value, target: css(selector) });
const QUICK = ["--timeout", "1s"];

test("one run of repair mends every kind of broken step, also in a called flow", async (t) => {
  const posts = (site, path) => (request, response) => {
    site.log.push(`${request.method} ${path}`);
    response.end();
  };
  const send = (path) => `fetch('${path}', { method: 'POST' }).then(() => (result.textContent = document.title))`;
  const site = await serve(t, {});
  site.pages = {
    "/": `<title>Sent</title><h1>Parcel</h1><button id="tour" data-log="tour">Take the tour</button>
      <p><label>Weight <input id="weight"></label> <button id="add" data-log="add">Add a label</button>
      <p><label>Note <input id="note"></label> <button id="draft" onclick="${send("/drafts")}">Keep as draft</button>
      <button id="send" onclick="${send("/parcels")}">Send</button><p id="result">Not yet</p>`,
    "/parcels": posts(site, "/parcels"),
    "/drafts": posts(site, "/drafts"),
  };
  const work = project(t);
  work.write("parts/label.flow.json", {
    version: 1,
    steps: [click("#add"), fill("#weight", "${kilos}"), click("#add")],
    variables: { kilos: "2" },
  });
  const steps = [
    click("#tour"),
    { action: "call", flow: "parts/label.flow.json" },
    fill("#note", "Fragile"),
    click("#draft"),
    click("#send"),
  ];
  await work.learn(site, [...steps, { action: "assertText", text: "Sent", target: css("#result") }]);
  assert.equal((await work.surefoot(["learn", "test.flow.json"])).code, 0);
  site.pages["/"] =
    `<title>On its way</title><h1>Parcel</h1><aside><a href="#" id="sticker" data-log="sticker">Stickers</a></aside>
    <p><label>Weight <input id="weight"></label>
    <p><button onclick="more.hidden = false" data-log="more">More</button>
    <p id="more" hidden><label>Note <input id="note"></label> <button id="draft" data-log="draft">Keep as draft</button>
    <p><button id="send" onclick="${send("/parcels")}">Send</button><p id="result">Not yet</p>`;
  site.log.length = 0;
  const before = work.read("test.flow.json");

  const repair = await startRepair(t, work, ["test.flow.json", ...QUICK]);
  const page = repair.page();
  await repair.asks('Step 2: Click button "Take the tour"');
  await repair.card.getByAltText("The target as it was recorded").waitFor();
  assert.ok((await page.locator("surefoot-outline").count()) > 0, "the candidates are outlined in the page");
  if (process.env.SUREFOOT_TEST_PICTURES)
    await repair.window.screenshot({ path: `${process.env.SUREFOOT_TEST_PICTURES}/repair-paused.png` });
  repair.type("delete");

  await repair.asks('Click button "Add a label"');
  await repair.pointAt(page.getByText("Stickers"));
  await repair.asks('Use link "Stickers" for this later step on the same control too?');
  await repair.answer("Yes");

  await repair.asks('Fill field "Note"');
  await repair.demonstrate(() => page.getByText("More").click(), "Add these, and try the step again");

  await repair.asks('Click button "Keep as draft"');
  await repair.answer('Accept: Click button "Keep as draft", and expect nothing');

  await repair.asks('reads "Sent"');
  await repair.answer(/^Accept: .* reads "On its way"/);

  assert.deepEqual(await repair.changes(), [
    '- Click button "Add a label"',
    '+ Click link "Stickers"',
    '- Click button "Add a label"',
    '+ Click link "Stickers"',
    '- Click button "Take the tour"',
    '+ Click button "More"',
    '- Click button "Keep as draft", and expect POST /drafts, answered 2xx',
    '+ Click button "Keep as draft", and expect nothing',
    '- Expect that paragraph (result) under "Parcel" reads "Sent"',
    '+ Expect that paragraph (result) under "Parcel" reads "On its way"',
  ]);
  if (process.env.SUREFOOT_TEST_PICTURES)
    await repair.window.screenshot({ path: `${process.env.SUREFOOT_TEST_PICTURES}/repair-confirm.png` });
  assert.equal(work.read("test.flow.json"), before);
  await repair.answer("Save the changes");
  const { code, all } = await repair.ended;
  assert.equal(code, 0, all);
  const done = ["sticker", "sticker", "more", "draft", "POST /parcels"];
  assert.deepEqual(site.log.splice(0), done);

  const again = await work.run(["test.flow.json", "--strict"]);
  assert.equal(again.code, 0, again.all);
  assert.deepEqual(site.log, done);
  assert.ok(existsSync(work.path(`parts/${work.readJson("parts/label.flow.json").steps[0].target.picture}`)));
});

test("a repair takes over heals, asks about a new label, and changes nothing unless that is confirmed", async (t) => {
  const form = (field, button) =>
    `<form method="post" action="/saved"><label>${field} <input id="to" name="to"></label><button id="go">${button}</button></form>`;
  const site = await serve(t, {
    "/": `${form("Recipient", "Send")}<button id="help">Help</button>`,
    "/saved": "<h1>Saved</h1>",
  });
  const work = project(t);
  await work.learn(site, [fill("#to", "Ann"), click("#help"), click("#go")]);
  site.pages["/"] = form("Recipient name", "Send now");
  const before = work.read("test.flow.json");

  const declined = await startRepair(t, work, ["test.flow.json", ...QUICK]);
  for (const word of ["skip", "1", "no"]) declined.type(word);
  assert.equal((await declined.ended).code, 1);
  assert.match(declined.output.stdout, /It may now be button "Send now", which was not clicked/);
  assert.match(declined.output.stdout, /A step that was skipped will fail again/);
  assert.equal(work.read("test.flow.json"), before);

  const saved = await startRepair(t, work, ["test.flow.json", ...QUICK]);
  for (const word of ["delete", "1", "yes"]) saved.type(word);
  assert.equal((await saved.ended).code, 0, saved.output.stdout);
  assert.deepEqual(outline(work.readJson("test.flow.json")).slice(1), [
    "fill Recipient name = Ann",
    "click Send now -> /saved",
  ]);
  assert.match((await work.surefoot(["heals", "list"])).stdout, /There are none/);
});

test("a repair on a VNC screen is pointed at in the picture", async (t) => {
  const work = project(t);
  const screen = await startScreen(t, work);
  const program = await startProgram(t, work, screen);
  const steps = [{ action: "click", target: { pixels: { kind: "button", text: "Transmit" } } }];
  work.write("test.flow.json", { version: 1, screen: screen.address, steps });
  const env = { SUREFOOT_SECRET_VNC_PASSWORD: VNC_PASSWORD };

  const repair = await startRepair(t, work, ["test.flow.json", ...QUICK], { env });
  await repair.answer("Point at it");
  const picture = repair.card.getByRole("button", { name: "The screen now" });
  const { width, height } = await picture.boundingBox();
  const [x, y] = program.at("Save");
  if (process.env.SUREFOOT_TEST_PICTURES)
    await repair.window.screenshot({ path: `${process.env.SUREFOOT_TEST_PICTURES}/repair-pixels.png`, fullPage: true });
  await picture.click({ position: { x: (x * width) / 1000, y: (y * height) / 700 } });
  assert.deepEqual(await repair.changes(), ['- Click button "Transmit"', '+ Click button "Save"']);
  await repair.answer("Save the changes");
  assert.equal((await repair.ended).code, 0);
  assert.equal((await work.run(["test.flow.json", "--strict"], env)).code, 0);
  assert.deepEqual(
    program.received().map(([button]) => button),
    ["Save", "Save"],
  );
});

test("record inserts after a step, and the new steps follow the run's variables", async (t) => {
  const site = await serve(t, {
    "/": `<label>Name <input id="name"></label><button id="add" onclick="made.textContent = document.querySelector('input').value">Add</button>
      <button id="made" onclick="log(this.textContent == document.querySelector('input').value)"></button> <button id="last" data-log="last">Last</button>`,
  });
  const work = project(t);
  const { steps } = await work.learn(site, [fill("#name", "${name}"), click("#add"), click("#last")], {
    variables: { name: "crate${$number}" },
  });
  work.write("test.flow.json", { ...work.readJson("test.flow.json"), baseUrl: "http://staging.invalid" });
  const args = ["--after", "3", "--base-url", site.url];
  const flow = await record(work, undefined, (page) => page.locator("#made").click(), { args });
  assert.equal(flow.baseUrl, "http://staging.invalid");
  assert.deepEqual(outline(flow).slice(2), ["click Add", "click ${name}", "click Last"]);
  assert.deepEqual(flow.steps.toSpliced(3, 1), steps);
  assert.equal((await work.run(["test.flow.json", "--strict", "--base-url", site.url])).code, 0);
  assert.deepEqual(site.log, ["true", "true", "last"]);

  const { code, stderr } = await work.surefoot(["record", "--continue", "test.flow.json", "--after", "9"]);
  assert.equal(code, 2);
  assert.match(stderr, /has no step 9.*from 1 to 5/s);
});

test("a heal from another home and checkout is reviewed with both pictures, and accepted", async (t) => {
  const SECRET = "made-up-Pw7";
  const page = (
    label,
  ) => `<body style="font: 16px sans-serif"><label>Password <input type="password" oninput="echo.textContent = this.value"></label>
    <b id="echo" style="color: red"></b> <button data-log="open">${label}</button>`;
  const site = await serve(t, { "/": page("Open the safe") });
  const [own, ci] = [project(t), project(t)];
  const flow = await record(
    own,
    site.url,
    async (page) => {
      await page.getByLabel("Password").pressSequentially(SECRET);
      await page.getByRole("button").hover();
      await sleep(300);
      await page.getByRole("button").click();
      await until("its picture", () => own.readJson("flows/safe.flow.json").steps[2]?.target.picture);
      const picture = readFileSync(
        own.path(`flows/${own.readJson("flows/safe.flow.json").steps[2].target.picture}`),
        "base64",
      );
      const countRed = async (source) => {
        const image = await createImageBitmap(await (await fetch(source)).blob());
        const canvas = new OffscreenCanvas(image.width, image.height).getContext("2d");
        canvas.drawImage(image, 0, 0);
        const { data } = canvas.getImageData(0, 0, image.width, image.height);
        return data.filter((red, at) => at % 4 === 0 && red - data[at + 1] > 90).length;
      };
      assert.equal(
        await page.evaluate(countRed, `data:image/jpeg;base64,${picture}`),
        0,
        "the echoed password is painted out",
      );
    },
    { name: "flows/safe.flow.json" },
  );
  const used = flow.steps.flatMap(({ target }) => target?.picture?.split("/").pop() ?? []);
  assert.deepEqual(readdirSync(own.path("flows/files/targets")).sort(), [...new Set(used)].sort());

  cpSync(own.path("flows"), ci.path("flows"), { recursive: true });
  site.pages["/"] = page("Open safe");
  const run = await ci.surefoot(["run", "flows", "--heals", "out/heals.json"], password(site, SECRET));
  assert.equal(run.code, 0, run.all);
  assert.ok(!ci.read("out/heals.json").includes(SECRET));
  own.write("heals.json", `\ufeff${ci.read("out/heals.json").replaceAll("\n", "\r\n")}`);

  const { stdout } = await own.surefoot(["heals", "review", "heals.json"]);
  const pictures = [...stdout.matchAll(/picture: (.*)/g)].map(([, file]) => file);
  assert.deepEqual(
    pictures.map((file) => file.startsWith(own.home) && existsSync(file)),
    [true, true],
    stdout,
  );
  const report = own.read(stdout.match(/side by side: (.*)#/)[1]);
  assert.ok(report.includes("old.jpg") && report.includes("new.jpg"));
  assert.match((await own.surefoot(["heals", "accept", "heals.json"])).stdout, /now has button "Open safe"/);
  assert.ok(existsSync(own.path(`flows/${own.readJson("flows/safe.flow.json").steps[2].target.picture}`)));
  assert.equal((await own.run(["flows", "--strict"], password(site, SECRET))).code, 0);
  assert.match((await own.surefoot(["heals", "accept", "heals.json"])).stderr, /accepted already/);

  own.write("cut.json", ci.read("out/heals.json").slice(0, 300));
  const cut = await own.surefoot(["heals", "review", "cut.json"]);
  assert.equal(cut.code, 2);
  assert.match(cut.stderr, /cut\.json: it is no file of heals.*line \d+/);
});
