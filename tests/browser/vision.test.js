import assert from "node:assert/strict";
import { test } from "node:test";
import { KEY, modelApi, pick, sighting } from "./support/model-api.js";
import { serve } from "./support/site.js";
import { css, project } from "./support/surefoot.js";
import { findsTarget, icon, NEW, OLD, OTHER, runCases, TARGET, toolbar } from "./support/vision-pages.js";

const click = (...target) => ({ action: "click", target: css(...target) });
const FULL_HD = { width: 1920, height: 1080 };

function assertNear(actual, expected) {
  for (const key of Object.keys(expected)) {
    assert.ok(
      Math.abs(actual[key] - expected[key]) <= 1.5,
      `${JSON.stringify(actual)} is not ${JSON.stringify(expected)}`,
    );
  }
}

/** Learns a click on the `before` pages, replays it on `after`, and checks that vision alone healed it. */
async function heal(t, { before, after, step = click("#export"), viewport = FULL_HD, env, limits }) {
  const site = await serve(t, {});
  const api = await modelApi(t, findsTarget, limits);
  const app = project(t);
  site.pages = before(site);
  await app.learn(site, [step], { viewport });
  site.pages = after(site);
  const result = await app.run(["test.flow.json", "--screenshots", "off"], { ...api.env, ...env });
  assert.equal(result.code, 0, result.all);
  assert.deepEqual(site.log, ["export"]);
  const { status, heal } = result.steps[1];
  assert.deepEqual([status, heal.rung, api.seen.length], ["healed", "vision", 1]);
  return { site, app, heal, seen: api.seen[0] };
}

const plain = { before: () => ({ "/": OLD }), after: () => ({ "/": NEW }) };

for (const scale of [1, 2]) {
  test(`a small icon is found at 1920x1080 and pixel ratio ${scale}`, async (t) => {
    const after = () => ({ "/": `<title>Orders</title>${toolbar(1800, 1000)}` });
    const { site, app, heal: healed, seen } = await heal(t, { ...plain, after, viewport: { ...FULL_HD, scale } });
    assert.deepEqual([seen.image.width, seen.image.height], [1456, 819]);
    assertNear(healed.point, { x: 1812, y: 1012 });

    const { action, kind, label, failed_selector, last_position, page_url, page_title } = seen.question;
    assert.deepEqual([action, label, page_url, page_title], ["click", "Export report", `${site.url}/`, "Orders"]);
    assert.match(`${kind} ${failed_selector}`, /button.*export/i);
    const shrunk = (length) => (length * 1456) / 1920;
    assertNear(last_position, { x: shrunk(240), y: shrunk(120), width: shrunk(120), height: shrunk(40) });

    // The fresh selectors reach the control by themselves.
    app.flow(site, [{ action: "click", target: { selectors: healed.new.selectors } }], { viewport: FULL_HD });
    assert.equal((await app.run(["test.flow.json", "--no-heal", "--screenshots", "off"])).code, 0);
    assert.deepEqual(site.log, ["export", "export"]);
  });
}

test("a model with higher limits is sent the screen as it is", async (t) => {
  const env = { SUREFOOT_VISION_IMAGE_EDGE: "2576", SUREFOOT_VISION_IMAGE_TOKENS: "4784" };
  const { seen } = await heal(t, { ...plain, env, limits: { edge: 2576, tokens: 4784 } });
  assert.deepEqual([seen.image.width, seen.image.height], [1920, 1080]);
});

test("the last known position is scrolled into view", async (t) => {
  const farDown = (content) => () => ({
    "/": `<div style="position: absolute; left: 0; top: 3000px; width: 1000px; height: 3000px">${content}</div>`,
  });
  const viewport = { ...FULL_HD, scale: 2 };
  const { seen } = await heal(t, { before: farDown(OLD), after: farDown(NEW), viewport });
  const { y } = seen.question.last_position;
  assertNear({ y: seen.find(TARGET).y - y }, { y: ((300 - 120) * 1456) / 1920 });
});

test("a control in a cross-origin frame is found through the frame's border and padding", async (t) => {
  const style =
    "position: absolute; left: 500px; top: 200px; width: 900px; height: 600px; border: 20px solid; padding: 30px";
  const framed = (content) => (site) => ({
    "/": `<iframe id="orders" src="${site.otherUrl}/orders" style="${style}"></iframe>`,
    "/orders": content,
  });
  const step = click("#export", "#orders");
  const { heal: healed } = await heal(t, {
    before: framed(OLD),
    after: framed(NEW),
    step,
    viewport: { ...FULL_HD, scale: 2 },
  });
  assertNear(healed.point, { x: 550 + 712, y: 250 + 312 });
  assert.equal(healed.new.frames.length, 1);
});

test("a control in a shadow root is found", async (t) => {
  const after = () => ({ "/": `<order-tools><template shadowrootmode="open">${NEW}</template></order-tools>` });
  const { heal: healed } = await heal(t, { ...plain, after });
  assert.equal(healed.new.fingerprint.shadow.length, 1);
});

test("a wrong box is refused and nothing is clicked", async (t) => {
  const button = (text) => `<button data-log="wrong" style="background: ${TARGET}; border: 0">${text}</button>`;
  const table = (action) =>
    `<table>${["Alice", "Bob"].map((name) => `<tr><td>${name}<td>${action(name)}`).join("")}</table>`;
  const cases = {
    "another recorded control": {
      before: `${OLD}<button>Archive all</button>`,
      after: `${button("Archive all")}`,
      refusal: /Archive all/,
    },
    "the opposite action": {
      before: '<button id="export">Approve</button>',
      after: button("Reject"),
      refusal: /Reject/,
    },
    "another row": {
      before: table((name) => `<button ${name === "Alice" ? 'id="export"' : ""}>Export</button>`),
      after: table((name) => (name === "Bob" ? icon("wrong", TARGET) : "")),
      refusal: /Bob/,
    },
    "blank space": {
      after: `<div style="margin: 200px; width: 90px; height: 40px; background: ${TARGET}"></div>${icon("wrong", OTHER)}`,
      refusal: /no control|blank/i,
    },
    "another kind": {
      after: `<input data-log="wrong" style="background: ${TARGET}">`,
      refusal: /field/,
    },
    "under the floor": { respond: (seen) => pick(seen.find(TARGET), { confidence: 0.59 }), refusal: /under the floor/ },
    "off the image": {
      respond: (seen) => pick({ ...seen.find(TARGET), x: seen.image.width }),
      refusal: /off the image/,
    },
    "not found": { after: icon("wrong", OTHER), refusal: /Nothing has the colour/ },
  };
  const { site, code, results } = await runCases(t, cases);
  assert.deepEqual([code, site.log], [1, []]);
  for (const [name, { refusal }] of Object.entries(cases)) {
    await t.test(name, () => {
      assert.deepEqual([results[name].step.status, results[name].requests], ["failed", 1]);
      assert.match(results[name].said, refusal);
    });
  }
});

test("a sound answer is used however it arrives", async (t) => {
  const cases = {
    "an alternative after a vetoed pick": {
      before: `${OLD}<button>Archive all</button>`,
      after: `${NEW}<button data-log="wrong" style="background: ${OTHER}; border: 0">Archive all</button>`,
      respond: (seen) => pick(seen.find(OTHER), { alternatives: [sighting(seen.find(TARGET))] }),
    },
    "an alternative after a pick off the image": {
      respond: (seen) => pick({ x: 9000, y: 0, width: 9, height: 9 }, { alternatives: [sighting(seen.find(TARGET))] }),
    },
    "a box whose centre misses": {
      after: `<div style="margin: 200px">${icon("export", TARGET)}</div>`,
      respond: (seen) => pick({ ...seen.find(TARGET), width: 56 }),
    },
    "fenced and chatty": { respond: (seen) => `Found {it}:\n\`\`\`json\n${JSON.stringify(findsTarget(seen))}\n\`\`\`` },
    "under a lowered floor": { respond: (seen) => pick(seen.find(TARGET), { confidence: 0.4, kind: "Button" }) },
  };
  const { site, code, all, results } = await runCases(t, cases, { SUREFOOT_VISION_CONFIDENCE_FLOOR: "0.4" });
  assert.equal(code, 0, all);
  assert.deepEqual(site.log, Object.keys(cases).fill("export"));
  for (const { step } of Object.values(results)) assert.equal(step.heal.rung, "vision");
});

test("a typed secret is masked in the image and absent from the prompt", async (t) => {
  const secret = "hunter2-correct-horse";
  const ink = (colour) => `color: ${colour}; font: bold 40px sans-serif; width: 700px; display: block`;
  const [FIELD, ECHO, PUBLIC] = ["#00c800", "#ff8000", "#0000ff"];
  // The page shows the secret in its field, in its text, in its title and in its address.
  const form = `<div style="position: absolute; top: 450px">
    <input id="token" aria-label="Token" style="${ink(FIELD)}"
      oninput="echo.textContent = document.title = 'Token ' + value; history.replaceState(0, '', '/' + value)">
    <p id="echo" style="${ink(ECHO)}"></p><p style="${ink(PUBLIC)}">Public</p></div>`;
  const site = await serve(t, { "/": OLD + form });
  const api = await modelApi(t, findsTarget);
  const app = project(t);
  const env = { SUREFOOT_SECRET_TOKEN: secret };
  const fill = { action: "fill", value: { secret: "TOKEN" }, target: css("#token") };
  await app.learn(site, [fill, click("#export")], {}, "test.flow.json", env);
  site.pages["/"] = NEW + form;

  const result = await app.run(["test.flow.json"], { ...api.env, ...env });
  assert.deepEqual([result.code, site.log], [0, ["export"]], result.all);
  const [seen] = api.seen;
  assert.ok(seen.find(PUBLIC), "Text of this size should be visible to the model");
  assert.deepEqual([seen.find(FIELD), seen.find(ECHO)], [undefined, undefined]);
  assert.ok(!seen.words.includes(secret), seen.words);
  assert.ok(!seen.words.includes(KEY));
});

test("no call is made without a model, with --no-heal, or while the selectors work", async (t) => {
  const site = await serve(t, { "/": OLD });
  const api = await modelApi(t, findsTarget);
  const app = project(t);
  const flow = await app.learn(site, [click("#export")], {}, "test.flow.json", api.env);
  flow.steps[1].timeout = 500;
  app.write("test.flow.json", flow);
  site.pages["/"] = NEW;
  const { SUREFOOT_VISION_MODEL: _, ...keyAlone } = api.env;
  assert.equal((await app.run(["test.flow.json"], keyAlone)).code, 1);
  assert.equal((await app.run(["test.flow.json", "--no-heal"], api.env)).code, 1);
  assert.deepEqual([api.arrivals, site.log], [0, []]);
});
