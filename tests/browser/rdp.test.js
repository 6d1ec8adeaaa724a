// A Tk program behind a real xrdp says what it received.
import assert from "node:assert/strict";
import { test } from "node:test";
import { startProgram, startScreen, VNC_PASSWORD } from "./support/desktop.js";
import { longTest } from "./support/extent.js";
import { renewCertificate, startRdp } from "./support/rdp.js";
import { until } from "./support/site.js";
import { project } from "./support/surefoot.js";

const fill = (value) => ({ action: "fill", value, timeout: 2000, target: { pixels: { label: "Customer" } } });
const SAVE = { action: "click", target: { pixels: { text: "Save" } } };

async function stage(t) {
  const work = project(t);
  const screen = await startScreen(t, work);
  const [program, rdp] = await Promise.all([startProgram(t, work, screen), startRdp(t, work, screen)]);
  const run = (steps, env = {}, flags = []) => {
    work.write("test.flow.json", { version: 1, screen: rdp.address, viewport: { width: 1000, height: 700 }, steps });
    return work.run(["test.flow.json", ...flags], { ...rdp.env, ...env });
  };
  const customers = () => program.received().map(([, fields]) => fields.Customer);
  return { work, screen, program, rdp, run, customers };
}

test("a flow runs over RDP with no display, and a new certificate is refused", async (t) => {
  const { work, run, customers } = await stage(t);
  const text = 'Alder & Sons <qa@yz.example> "50%"';
  const passed = await run([fill(text), SAVE], { SUREFOOT_LOG: "trace" });
  assert.deepEqual([passed.code, customers()], [0, [text]], passed.all);
  assert.ok(!passed.all.includes(VNC_PASSWORD));

  renewCertificate(work);
  const refused = await run([SAVE]);
  assert.deepEqual([refused.code, customers().length], [3, 1], refused.all);
  assert.match(refused.all, /another certificate than before, so the password was not sent/);
  work.remove("home/rdp-certificates");
  const again = await run([SAVE]);
  assert.equal(again.code, 0, again.all);
});

test("a refused sign-in and a lost session are the environment's fault", async (t) => {
  const { rdp, run, customers } = await stage(t);
  const hidden = { action: "assertHidden", timeout: 3000, target: { pixels: { text: "Never shown" } } };
  const wrong = await run([hidden], { SUREFOOT_SECRET_RDP_PASSWORD: "wrong" });
  assert.equal(wrong.code, 3, wrong.all);
  const missing = await run([SAVE], { SUREFOOT_SECRET_RDP_PASSWORD: undefined });
  assert.match(`${missing.code} ${missing.all}`, /^2 .*needs the secret RDP_PASSWORD/s);

  const waiting = run([SAVE, { action: "wait", ms: 1000 }, hidden]);
  await until("the click", () => customers().length > 0);
  rdp.server.kill("SIGKILL");
  const lost = await waiting;
  assert.match(`${lost.code} ${lost.all}`, /^3 .*the RDP session has ended/s);
  assert.match((await run([SAVE])).all, /cannot be reached/);
});

test("a character that does not arrive over RDP fails the step, and leaves nothing to be saved", async (t) => {
  const { run, customers } = await stage(t);
  const { code, steps, all } = await run([{ ...fill("Zoë Müller owes 5€"), soft: true }, SAVE]);
  assert.deepEqual([code, customers()], [1, [""]], all);
  assert.match(steps[0].failure.message, /"ë" did not arrive/);
});

longTest("each keyboard layout types its own characters over RDP", async (t) => {
  const { program, run, customers } = await stage(t);
  const texts = {
    gb: 'yz £5 "a" @ # \\ |',
    de: "Müller yz ß @ {1} 5€ \\",
    ch: "Zürich yz é @ {1} 5€ #",
    fr: "azqw é à 1990 @ {m} 5€",
    es: "Muñoz ¿yz? ç/(1)",
    it: "città yz è @ # [1] 5€",
  };
  for (const [layout, text] of Object.entries(texts)) {
    await program.draw();
    const { code, all } = await run([fill(text), SAVE], { SUREFOOT_KEYBOARD: layout });
    assert.deepEqual([code, customers()], [0, [text]], all);
  }
});
