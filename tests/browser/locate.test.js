// `surefoot locate`, on screenshots that Chromium draws.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { PNG } from "pngjs";
import { mistakes, pixels } from "../bench/pixels/index.js";
import { launchChromium } from "./support/chromium.js";
import { isFull } from "./support/extent.js";
import { serve } from "./support/site.js";
import { css, project } from "./support/surefoot.js";

const STYLE = `<style>body { font: 14px "Liberation Sans"; margin: 20px } td { padding: 5px 14px } label { display: inline-block; width: 90px }</style>`;
const row = (name) => `<tr><td>${name}<td><button id="${name}">Delete</button>`;
const field = (title) => `<h3>${title}</h3><p><label>Street</label> <input id="${title}"></p>`;
const light = (colour) =>
  `<p><span id="light" style="display:inline-block;width:18px;height:18px;border-radius:9px;background:${colour}"></span></p>`;
const page = (colour) =>
  `${STYLE}${field("Billing")}${field("Shipping")}<table>${["Alice", "Bob"].map(row).join("")}</table>${light(colour)}`;

async function openPage(t, html) {
  const browser = await launchChromium(t);
  const tab = await browser.newPage({ viewport: { width: 600, height: 400 } });
  await tab.setContent(html);
  return tab;
}

test("a sample of the pixel benchmark finds its controls, and no other", async (t) => {
  const cases = await pixels(t, { seed: 1, share: isFull ? 1 : 0.04, only: "" });
  const count = (outcome) => cases.filter(({ surefoot }) => surefoot.outcome === outcome).length;
  assert.equal(count("wrong"), 0, mistakes(cases).join("\n"));
  assert.ok(count("right") >= 0.9 * cases.filter(({ boxes }) => boxes.length > 0).length, mistakes(cases).join("\n"));
});

test("a control is found by its text or label, a tie is refused, and the candidates are drawn", async (t) => {
  const [work, tab] = [project(t), await openPage(t, page("#d00"))];
  await tab.screenshot({ path: work.path("screen.png") });
  const locate = async (...args) => {
    const { code, stdout } = await work.surefoot(["locate", "screen.png", "--json", ...args]);
    const { point, candidates } = JSON.parse(stdout);
    return [
      code,
      point ? await tab.evaluate(({ x, y }) => document.elementFromPoint(x, y).id, point) : candidates[0].refusal,
    ];
  };
  assert.deepEqual(await locate("--text", "delete", "--row", "Bob"), [0, "Bob"]);
  assert.deepEqual(await locate("--label", "Street", "--under", "Shipping"), [0, "Shipping"]);
  assert.deepEqual(await locate("--text", "Delete", "--row", "Carol"), [1, 'it is not in the row or card "Carol"']);
  const [code, why] = await locate("--label", "Street", "--annotate", "marked.png");
  assert.deepEqual([code, why], [1, 'another field "Street" matches as well']);

  const { data, width } = PNG.sync.read(readFileSync(work.path("marked.png")));
  const colourAt = async (id) => {
    const { x, y, height } = await tab.locator(`#${id}`).boundingBox();
    const near = [-4, -3, -2, -1].map((by) => 4 * (Math.round(y + height / 2) * width + Math.round(x) + by));
    return near.map((at) => data.toString("hex", at, at + 3)).find((colour) => colour !== "ffffff");
  };
  assert.deepEqual([await colourAt("Billing"), await colourAt("Shipping")].sort(), ["0046dc", "d00000"]);
});

test("a control in a dialog about another record is refused", async (t) => {
  const dialog = (name) => `${STYLE}<body style="background:#888"><button>Delete</button>
    <div style="background:#fff;margin:40px 120px;padding:20px"><h3>Delete project ${name}?</h3><p>This cannot be undone.</p>
    <button>Cancel</button> <button id="delete">Delete</button></div>`;
  const [work, tab] = [project(t), await openPage(t, dialog("Apollo"))];
  const box = Object.values(await tab.locator("#delete").boundingBox()).join();
  await tab.screenshot({ path: work.path("then.png") });
  for (const [name, code] of [
    ["Apollo", 0],
    ["Cassini", 1],
  ]) {
    await tab.setContent(`<br>${dialog(name)}`);
    await tab.screenshot({ path: work.path("now.png") });
    const result = await work.surefoot(["locate", "now.png", "--reference", "then.png", "--box", box]);
    assert.equal(result.code, code, result.all);
  }
});

test("a picture is awaited, and a light of another colour is not it", async (t) => {
  const [work, tab] = [project(t), await openPage(t, page("#0a0"))];
  const { x, y } = await tab.locator("#light").boundingBox();
  await tab.screenshot({ path: work.path("green.png"), clip: { x: x - 4, y: y - 4, width: 26, height: 26 } });
  const turn = `<button onclick="setTimeout(() => { document.getElementById('light').style.background = '#0a0' }, 600)">Start</button>`;
  const site = await serve(t, { "/": page("#d00") + turn });
  const green = { pixels: { image: "green.png" } };
  const steps = [
    { action: "assertHidden", timeout: 300, target: green },
    { action: "click", target: css("[onclick]") },
    { action: "assertVisible", target: green },
  ];
  work.flow(site, steps, { viewport: { width: 600, height: 400, scale: 1.5 } });
  const { code, all } = await work.run();
  assert.equal(code, 0, all);
});

test("what is no picture, no box or no step for pixels is refused by name", async (t) => {
  const work = project(t);
  work.write("blank.png", PNG.sync.write(new PNG({ width: 40, height: 30 })));
  work.write("notes.png", "These are notes.");
  work.write("cut.png", readFileSync(work.path("blank.png")).subarray(0, 50));
  const flow = (name, step) => work.write(name, { version: 1, screen: "desktop", steps: [step] }) && ["run", name];
  const boxed = (box) => ["locate", "blank.png", "--reference", "blank.png", "--box", box];
  for (const [args, said] of [
    [["locate", "notes.png", "--text", "Save"], /notes\.png: it cannot be read as a picture.*PNG or JPEG/],
    [["locate", "cut.png", "--text", "Save"], /cut\.png: it cannot be read as a picture/],
    [boxed("100,100,10,10"), /blank\.png: the box lies outside it, which is 40x30/],
    [boxed("1,2,3"), /give x, y, width and height/],
    [flow("a.json", { action: "scroll", target: { pixels: { text: "List" } } }), /a\.json: step 1.*Use `wheel`/],
    [flow("b.json", { action: "click", target: { pixels: {} } }), /b\.json: step 1, field `target\.pixels`/],
    [flow("c.json", { action: "click", target: { pixels: { image: "gone.png" } } }), /no file .*gone\.png/],
    [["run", "a.json", "--screen", "vnc://ann:pw@127.0.0.1"], /leave the password out/],
  ]) {
    const { code, stderr } = await work.surefoot(args);
    assert.match(`${code} ${stderr}`, new RegExp(`^2 .*${said.source}`, "s"));
  }
  const { code, stdout } = await work.surefoot([...boxed("5,5,20,10"), "--json"]);
  assert.deepEqual([code, JSON.parse(stdout).found], [1, false]);
});
