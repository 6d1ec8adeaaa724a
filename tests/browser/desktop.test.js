// A Tk program on a TigerVNC server says what it received, however Surefoot reached it.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { outline, recorded, serveNoVnc, startProgram, startScreen } from "./support/desktop.js";
import { longTest, sample } from "./support/extent.js";
import { until } from "./support/site.js";
import { project } from "./support/surefoot.js";

const PASSWORD = "made-up-Pw7";
const RESTYLED = {
  theme: "dark",
  font: ["Liberation Serif", -19],
  at: [310, 140],
  fields: ["Reference", "Password", "Customer"],
};
const saved = (fields, isExpress = false) => [
  "Save",
  { Customer: "", Password: "", Reference: "", ...fields },
  isExpress,
];
const on = (pixels) => ({ pixels });
const SAVE = { action: "click", target: on({ text: "Save" }) };

async function stage(t) {
  const work = project(t);
  const screen = await startScreen(t, work);
  const program = await startProgram(t, work, screen);
  const run = (steps, flags = [], env = {}) => {
    if (steps) work.write("test.flow.json", { version: 1, screen: "desktop", steps });
    return work.run(["test.flow.json", ...flags], { ...screen.env, ...env });
  };
  return { work, screen, program, run };
}

async function startRecording(work, screen, program) {
  const { child, output, ended } = work.start(["record", "desktop", "-o", "test.flow.json"], screen.env);
  await until("the recording", () => output.stdout.includes("Recording to") || assert.equal(output.stderr, ""));
  /** A person pauses between two things, and Surefoot sees the screen meanwhile. */
  const user = async (...args) => {
    await screen.run("xdotool", ...args);
    await sleep(800);
  };
  return { user, goTo: (...where) => user("mousemove", ...program.at(...where)), child, ended };
}

test("a flow recorded on the desktop replays there, over VNC and through noVNC, whatever the look", async (t) => {
  const { work, screen, program, run } = await stage(t);
  const { user, goTo, ended } = await startRecording(work, screen, program);
  await goTo("Customer");
  await user("click", 1, "sleep", 0.3, "type", "Alder & Sons");
  await user("key", "Tab");
  await user("type", "PO-2291x");
  await user("key", "BackSpace");
  await user("key", "Tab");
  await user("type", PASSWORD);
  await goTo("Express", 0.6);
  await user("click", 1);
  await goTo("Towns", 0.15, 0.13);
  await user("click", 5);
  await goTo("Towns", 0.15, 0.38);
  await user("click", "--repeat", 2, "--delay", 60, 1);
  await goTo("Parcel");
  await user("click", 3);
  await user("mousedown", 1, "mousemove", ...program.at("Depot"), "mouseup", 1);
  await user("key", "ctrl+k");
  await goTo("Save");
  await user("click", 1);
  await recorded(work, (step) => step.effect && step.target?.pixels.text === "Save");
  await user("key", "ctrl+shift+F9");
  const result = await ended;
  assert.equal(result.code, 0, result.all);
  const flow = work.readJson("test.flow.json");
  assert.deepEqual(outline(flow), [
    "fill Customer Alder & Sons",
    "press Tab",
    "fill Reference PO-2291",
    "press Tab",
    "fill Password PASSWORD_SCREEN_TEST",
    "check Express delivery",
    "wheel Aberdeen 1",
    "doubleClick Glasgow",
    "right click Parcel",
    "drag Parcel Depot",
    "press Control+k",
    "click Save !",
  ]);
  const all = saved({ Customer: "Alder & Sons", Password: PASSWORD, Reference: "PO-2291" }, true);
  const expected = [["opened", "Glasgow"], ["menu"], ["dropped", true], ["chord"], all];
  assert.deepEqual(program.received(), expected);
  assert.ok(!work.read("test.flow.json").includes(PASSWORD) && !result.all.includes(PASSWORD));
  assert.ok(readdirSync(work.path("files/screen")).length >= 8);

  const site = await serveNoVnc(t, screen);
  const env = { SUREFOOT_SECRET_PASSWORD_SCREEN_TEST: PASSWORD };
  for (const [name, where] of Object.entries({ desktop: "desktop", VNC: screen.address, noVNC: `${site.url}/bare` })) {
    const looks = Object.entries({ "as recorded": {}, "moved, reordered and restyled": RESTYLED });
    for (const [how, look] of sample(looks, 2, name === "VNC" ? 1 : 0)) {
      await t.test(`${name}, ${how}`, async () => {
        await program.draw(look);
        const { code, steps, runs, all } = await run(undefined, ["--screen", where], env);
        assert.equal(code, 0, all);
        assert.deepEqual(program.received(), expected);
        assert.deepEqual(
          steps.flatMap((step) => step.warnings),
          [],
        );
        assert.ok(steps.every((step) => step.fromPixels));
        assert.match(readFileSync(runs[0].report, "utf8"), /verified from pixels only/);
        if (name !== "noVNC") assert.equal(steps[0].selector === "its picture", look !== RESTYLED);
      });
    }
    await t.test(`${name}, with another button in its place`, async () => {
      await program.draw({ buttons: ["Cancel", "Delete"] });
      work.write("save.flow.json", { ...flow, steps: [{ ...flow.steps.at(-1), timeout: 1500 }] });
      const { code, steps, all } = await work.run(["save.flow.json", "--screen", where], screen.env);
      assert.deepEqual([code, program.received()], [1, []], all);
      assert.match(JSON.stringify(steps[0].failure.attempts), /Delete.*does not mean/);
    });
  }
});

longTest("corrections, and additions to what a field holds, replay as they were made", async (t) => {
  const { work, screen, program, run } = await stage(t);
  const look = { isClassic: true, font: ["DejaVu Sans", -15], values: { Customer: "1", Reference: "PO-2025-17" } };
  await program.draw(look);
  const { user, goTo, child, ended } = await startRecording(work, screen, program);
  const clickIn = (name) => user("mousemove", ...program.at(name), "sleep", 0.3, "click", 1);
  await clickIn("Customer");
  await user("type", "0");
  await user("key", "ctrl+shift+F8");
  await clickIn("Reference");
  await user("key", "BackSpace", "BackSpace");
  await user("type", "42");
  await user("key", "Home");
  await user("type", "X-");
  await clickIn("Password");
  await user("type", "hunter7");
  await user("key", "Left", "Q", "9");
  await goTo("Save");
  await user("click", 1);
  child.kill("SIGINT");
  assert.equal((await ended).code, 0);
  const expected = [saved({ Customer: "10", Reference: "X-PO-2025-42", Password: "hunterQ97" })];
  const flow = work.readJson("test.flow.json");
  assert.deepEqual([program.received(), flow.steps[1].value], [expected, "10"], outline(flow).join("\n"));
  assert.ok(!work.read("test.flow.json").includes("hunter"));
  await program.draw(look);
  const replay = await run(undefined, [], { SUREFOOT_SECRET_PASSWORD_SCREEN_TEST: "hunterQ97" });
  assert.deepEqual([replay.code, program.received()], [0, expected], replay.all);

  const target = on({ label: "Customer" });
  const fills = ["4711", "10.50", "1,250", "-250"].map((value) => ({ action: "fill", value, target }));
  const { steps } = await run([...fills, { action: "assertValue", value: "-25", timeout: 300, target }]);
  assert.deepEqual([steps.flatMap((step) => step.warnings), steps.at(-1).failure?.actual], [[], '"-250"']);
});

longTest("text arrives on other keyboard layouts, and a lost key fails the step", async (t) => {
  const { screen, program, run } = await stage(t);
  const text = "Zoë@yz.ch {1€} Łą";
  const fill = (value) => ({ action: "fill", value, timeout: 2000, target: on({ label: "Customer" }) });
  for (const [layout, where] of [
    ["ch", "desktop"],
    ["fr", "desktop"],
    ["ch", screen.address],
  ]) {
    await screen.run("setxkbmap", layout);
    await program.draw();
    const { code, all } = await run([fill("to be replaced"), fill(text), SAVE], ["--screen", where]);
    assert.deepEqual([code, program.received()], [0, [saved({ Customer: text })]], all);
  }
  await program.draw({ drops: "<at>" });
  const { code, steps } = await run([fill("ann@example.org"), SAVE]);
  assert.deepEqual([code, program.received(), steps[0].failure.actual], [1, [], '"annexample.org"']);
});

test("text is awaited, checked and stored, and a click without its effect fails", async (t) => {
  const { program, run } = await stage(t);
  const number = on({ label: "Order number" });
  const passed = await run([
    { action: "assertHidden", timeout: 300, target: on({ text: "Order number" }) },
    { action: "click", optional: true, timeout: 300, target: on({ text: "Dismiss" }) },
    SAVE,
    { action: "assertVisible", target: on({ text: "Order number" }) },
    { action: "store", variable: "order", target: number },
    { action: "click", target: on({ label: "Reference" }) },
    { action: "typeText", value: `no \${order}` },
    { action: "assertValue", value: "no 4711", target: on({ label: "Reference" }) },
    SAVE,
    { action: "assertText", text: "4712", timeout: 300, target: number },
  ]);
  assert.deepEqual(program.received(), [saved(), saved({ Reference: "no 4711" })], passed.all);
  const { expected, actual } = passed.steps.at(-1).failure;
  assert.deepEqual([passed.steps[1].status, expected, actual], ["skipped", '"4712"', '"4711"']);

  await program.draw({ isDead: true });
  const dead = await run([{ ...SAVE, timeout: 1000, effect: { changes: true } }]);
  assert.match(dead.steps[0].failure.message, /nothing on the screen changed/);
});

test("an absence check sees what comes late: a message after a click, or the refusal of a sign-in", async (t) => {
  const { program, run } = await stage(t);
  const absent = (timeout) => ({ action: "assertHidden", timeout, target: on({ text: "Order number" }) });
  await program.draw({ delay: 600 });
  const late = await run([SAVE, absent(2000)], ["--screenshots", "off"]);
  assert.deepEqual([late.code, late.steps.map((step) => step.status)], [1, ["passed", "failed"]], late.all);

  await program.draw({ notice: "Please wait" });
  const signingIn = run([absent(6000)]);
  await sleep(2500);
  await program.draw({ notice: "Error connecting to user session" });
  const refused = await signingIn;
  assert.equal(refused.code, 3, refused.all);
});

test("a secret that can be read on the screen ends the pictures", async (t) => {
  const { program, run } = await stage(t);
  const fill = (label) => ({ action: "fill", value: { secret: "PIN" }, target: on({ label }) });
  const { steps, all } = await run([fill("Password"), fill("Customer"), SAVE], [], { SUREFOOT_SECRET_PIN: PASSWORD });
  assert.deepEqual(program.received(), [saved({ Customer: PASSWORD, Password: PASSWORD })], all);
  assert.deepEqual(
    steps.map((step) => Boolean(step.after)),
    [true, false, false],
  );
  assert.ok(!all.includes(PASSWORD));
});

test("a screen that is black, locked, absent or cut off is the environment's fault", async (t) => {
  const { work, screen, program, run } = await stage(t);
  const failure = async (flags, env, step = SAVE) => {
    const { code, runs, steps, all } = await run([step], ["--timeout", "400ms", ...flags], env);
    return `${code} ${(steps?.[0]?.failure ?? runs[0]?.failure)?.message ?? all}`;
  };
  const overVnc = ["--screen", screen.address];
  const doctor = JSON.parse((await work.surefoot(["doctor", "--json"], screen.env)).stdout).checks.slice(-4);
  assert.deepEqual(
    doctor.map(({ name, status }) => `${name} ${status}`),
    ["ocr", "capture", "input", "scaling"].map((name) => `${name} passed`),
  );
  assert.match(await failure([], { SUREFOOT_OCR_PROGRAM: "no-such-program" }), /^3 .*needs Tesseract/);
  assert.match(await failure(overVnc, { SUREFOOT_SECRET_VNC_PASSWORD: "wrong" }), /^3 .*refuses the password/);
  assert.match(await failure(overVnc, { SUREFOOT_SECRET_VNC_PASSWORD: undefined }), /^2 .*asks for a password/);
  assert.match(await failure([], { DISPLAY: "" }), /^3 There is no desktop/);

  await program.draw({ notice: "Press Ctrl+Alt+Delete to unlock" });
  assert.match(await failure([]), /^3 The screen is locked/);
  assert.match(await failure([], {}, { action: "typeText", value: "x" }), /^3 The screen is locked/);
  await program.draw({ isShown: false });
  assert.match(await failure(overVnc), /^3 The screen is blank/);
  assert.match(await failure([], {}, { action: "assertHidden", target: SAVE.target }), /^3 The screen is blank/);

  await program.draw();
  const waiting = run([SAVE, { action: "assertVisible", target: on({ text: "Never shown" }) }], overVnc);
  await until("the click", () => program.received().length > 0);
  screen.server.kill();
  const { code, all } = await waiting;
  assert.equal(code, 3, all);
  assert.match(all, /is disconnected/);
});
