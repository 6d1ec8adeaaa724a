// What must never happen on a desktop, with real windows, a real window manager and a real remote client.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { VNC_PASSWORD } from "./support/desktop.js";
import { longTest } from "./support/extent.js";
import { startRdp } from "./support/rdp.js";
import { until } from "./support/site.js";
import { project, root } from "./support/surefoot.js";
import { recordDesktop, startWorkstation, userAt } from "./support/workstation.js";

const APP = join(root, "tests/fixtures/ledger_app.py");
const on = (pixels, window = "Ledger") => ({ pixels: { ...pixels, window } });
const SAVE = { action: "click", target: on({ text: "Save" }) };
const RENAME = { action: "click", menu: ["Rename..."], target: on({ text: "Account" }) };

async function stage(t, options = {}, size = "900x640") {
  const work = project(t);
  const station = await startWorkstation(t, work, { size });
  const file = work.path("received.jsonl");
  const open = async (own = options) => {
    const program = station.start("python3", ["-B", APP, file, JSON.stringify(own)]);
    await station.waitFor(own.title ?? "Ledger");
    return program;
  };
  const received = () => (existsSync(file) ? work.read(file).trim().split("\n").map(JSON.parse) : []);
  const run = (steps, flags = [], env = station.env) => {
    if (steps) work.write("test.flow.json", { version: 1, screen: "desktop", steps });
    return work.run(["test.flow.json", "--timeout", "3s", ...flags], env);
  };
  return { work, station, open, received, run };
}

/** A remote desktop with the program, shown by FreeRDP on a local desktop that has the same program open. */
async function throughAClient(t) {
  const [remote, local] = await Promise.all([stage(t, {}, "800x520"), stage(t, {}, "1000x700")]);
  const [rdp] = await Promise.all([startRdp(t, remote.work, remote.station), remote.open(), local.open()]);
  const flags = [`/v:127.0.0.1:${rdp.port}`, "/u:qa", `/p:${VNC_PASSWORD}`, "/cert:ignore", "/size:800x520", "/t:Lab"];
  const client = local.station.start("xfreerdp", flags);
  await local.station.waitFor("Lab");
  return { remote, local, client };
}

test("a recording with menus, a dialog, a cell and a checkbox replays, also over RDP", async (t) => {
  const { work, station, open, received, run } = await stage(t);
  let program = await open();
  const user = userAt(station);
  const { flow, stdout, stderr } = await recordDesktop(work, station, async () => {
    await user.click(220, 113);
    await user.type("Bath");
    await user.key("Return");
    await user.click(70, 243);
    await user.click(35, 14);
    await user.point(40, 64);
    await user.click(140, 90);
    await user.click(35, 14);
    await user.click(40, 42);
    await user.see("Rename Account", 5000);
    await user.type("Rowan");
    await user.key("Return");
    await user.click(60, 284);
  });
  const expected = [
    ["set", "Birch", "Town", "Bath"],
    ["export", "Details"],
    ["Rename Account", "Rowan"],
    ["saved", "", true],
  ];
  assert.deepEqual([received(), stderr], [expected, ""], stdout);
  const rdp = await startRdp(t, work, station);
  for (const [flags, env] of [
    [[], station.env],
    [["--screen", rdp.address], rdp.env],
  ]) {
    program.end();
    work.remove("received.jsonl");
    await until("the window to close", async () => (await station.activeTitle()) === "");
    // The checkbox is set already, so a blind click would clear it.
    program = await open({ isPaid: flags.length > 0 });
    const { code, steps, all } = await run(undefined, flags, env);
    assert.deepEqual([code, received()], [0, expected], all);
    assert.deepEqual(
      steps.map((step) => step.title),
      [
        'Fill cell "Town" in row "Birch" with "Bath" (Ledger)',
        "Press Enter (Ledger)",
        'Check checkbox "Paid in full" (Ledger)',
        "Choose Account > Export > Details (Ledger)",
        "Choose Account > Rename... (Ledger)",
        'Fill field "Name" with "Rowan" (Rename Account)',
        "Press Enter (Rename Account)",
        'Click button "Save" (Ledger)',
      ],
    );
  }
  assert.equal(flow.steps[4].effect.opensWindow, "Rename Account");
});

test("a cell gets no keys that move the caret, even if the flow calls it a field", async (t) => {
  const { open, received, run } = await stage(t);
  await open();
  const fill = { action: "fill", value: "Bath", target: on({ kind: "field", label: "Birch", side: "left" }) };
  const { code, all } = await run([fill, { action: "press", key: "Enter" }]);
  assert.deepEqual([code, received()], [0, [["set", "Birch", "Town", "Bath"]]], all);
});

test("a step touches nothing in another dialog, nor in the window behind its own", async (t) => {
  const { work, station, open, received, run } = await stage(t);
  await open({ swaps: { "Rename Account": "Delete Account" } });
  const soft = (step) => ({ ...step, soft: true, timeout: 1200 });
  const attempts = [
    { action: "click", target: on({ text: "OK" }, "Rename Account") },
    { action: "press", key: "Enter", window: "Rename Account" },
    { action: "press", key: "Enter", window: "Ledger" },
  ].map(soft);
  const messages = ({ steps }) => steps.flatMap((step) => step.failure?.message ?? []).join("\n");
  const missing = '.*"Rename Account" is not open.*"Delete Account".*';
  const refusals = new RegExp(`^${missing}\n${missing}\n.*"Ledger" does not come forward.*$`);
  assert.match(messages(await run([RENAME, ...attempts])), refusals);
  assert.match(messages(await run(attempts, ["--screen", station.address])), refusals);
  assert.deepEqual(received(), []);

  await open({ title: "Second ledger", lacksField: true });
  const fill = soft({ action: "fill", value: "Rowan", target: on({ label: "Name" }, "Rename Account") });
  const { steps, all } = await run([{ ...RENAME, target: on({ text: "Account" }, "Second ledger") }, fill]);
  assert.deepEqual(
    [steps.map((step) => step.status), existsSync(work.path("received.jsonl"))],
    [["passed", "failed"], false],
    all,
  );
});

test("a checkbox is read and set, and a number keeps its sign", async (t) => {
  const { open, received, run } = await stage(t);
  await open();
  const [paid, balance] = [on({ label: "Paid in full" }), on({ column: "Balance", row: ["Alder"] })];
  const wrong = (step) => ({ ...step, soft: true, timeout: 300 });
  const { steps, all } = await run([
    { action: "check", target: paid },
    { action: "check", target: paid },
    SAVE,
    wrong({ action: "assertChecked", checked: false, target: paid }),
    { action: "assertText", text: "-$42.50", target: balance },
    wrong({ action: "assertText", text: "$42.50", target: balance }),
    wrong({ action: "assertText", text: "42.50", contains: true, target: balance }),
    wrong({ action: "assertText", text: "$22.40", target: on({ label: "Total due" }) }),
    wrong({ action: "assertVisible", target: on({ text: "$22.40" }) }),
    { action: "check", checked: false, target: paid },
    SAVE,
  ]);
  assert.deepEqual(
    received(),
    [
      ["saved", "", true],
      ["saved", "", false],
    ],
    all,
  );
  assert.equal(steps.map((step) => step.status[0]).join(""), "pppfpffffpp", all);
});

test("through a remote client, lost characters fail, and nothing is sent once it has gone", async (t) => {
  const { remote, local, client } = await throughAClient(t);
  const window = { title: "Ledger", client: "Lab" };
  const fill = (value) => ({ action: "fill", value, target: on({ label: "Remark" }, window) });
  const save = { action: "press", key: "Control+s", window };
  const lost = await local.run([fill('A&B "50%"'), save, { ...fill("Zoë Müller owes 5€"), soft: true }, save]);
  assert.match(lost.steps[2].failure?.message ?? lost.all, /"ë" did not arrive/);
  assert.deepEqual(remote.received(), [
    ["saved", 'A&B "50%"', false],
    ["saved", "", false],
  ]);

  // These steps name no window, as those of an older flow.
  const later = [
    { action: "assertHidden", target: { pixels: { text: "Error" } } },
    { ...save, window: undefined },
  ];
  const running = local.run([
    fill("x"),
    save,
    { action: "wait", ms: 1500 },
    ...later.map((step) => ({ ...step, soft: true })),
  ]);
  await until("the save", () => remote.received().length === 3);
  client.end();
  const gone = await running;
  assert.match(`${gone.code} ${gone.steps[3].failure?.message}`, /^3 .*"Lab" has gone/, gone.all);
  assert.equal((await local.run([save])).code, 3);
  assert.deepEqual(local.received(), []);
});

longTest("a recording through a remote client names the windows inside it", async (t) => {
  const { remote, local } = await throughAClient(t);
  await sleep(1500);
  const user = userAt(local.station);
  const { flow } = await recordDesktop(local.work, local.station, () => user.click(81, 334));
  assert.deepEqual(flow.steps[0].target.pixels.window, { title: "Ledger", client: "Lab" });
  assert.deepEqual([(await local.run()).code, remote.received().length, local.received()], [0, 2, []]);
});

test("a flow starts and closes only a program that the settings allow", async (t) => {
  const { work, station, received, run } = await stage(t);
  work.write("test.flow.json", {
    version: 1,
    screen: "desktop",
    program: "ledger",
    steps: [{ ...SAVE, timeout: 20_000 }],
  });
  const refused = await run();
  assert.match(`${refused.code} ${refused.all}`, /^2 .*not one that the settings allow/s);
  work.write(
    "surefoot.toml",
    `[programs]\nledger = ${JSON.stringify(["python3", "-B", APP, "received.jsonl", "{}"])}\n`,
  );
  const { code, all } = await run();
  assert.deepEqual([code, received()], [0, [["saved", "", false]]], all);
  await until("the program to close", async () => (await station.activeTitle()) === "");
});
