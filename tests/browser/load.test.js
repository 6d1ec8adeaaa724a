// The round trips while one core is kept busy: one of them once, or with --full all of them 20 times.
import { spawn } from "node:child_process";
import test from "node:test";
import { scenes } from "./scenes/index.js";
import { isFull } from "./support/extent.js";
import { roundTrip } from "./support/recorder.js";

const chosen = Object.entries(scenes).filter(([name]) => isFull || name.startsWith("sticky headers"));

test("round trips under load", async (t) => {
  // It ends when its input does, so it cannot outlive this process.
  const spin = "process.stdin.on('end', process.exit).resume(); (function spin() { setImmediate(spin) })()";
  const load = spawn(process.execPath, ["-e", spin]);
  t.after(() => load.kill());
  for (let round = 1; round <= (isFull ? 20 : 1); round++) {
    for (const [name, scene] of chosen) await t.test(`${round}: ${name}`, (t) => roundTrip(t, scene));
  }
});
