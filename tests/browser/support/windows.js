// Runs the Windows build under Wine.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, realpathSync } from "node:fs";
import { createServer } from "node:net";
import { dirname, join } from "node:path";
import { startWine, wineCommand } from "../../bench/desktop/wine.js";
import { binary, project, root } from "./surefoot.js";
import { startWorkstation } from "./workstation.js";

export const windowsBinary = join(dirname(binary), "../x86_64-pc-windows-gnu/debug/surefoot.exe");

/** The path by which Wine knows a file of this machine. */
export const inWindows = (path) => `Z:${path.replaceAll("/", "\\")}`;

/**
 * A project whose `surefoot` is the Windows program, on a desktop of its own.
 * `prepare` may change the desktop before Wine starts.
 */
export async function windowsProject(t, { program = windowsBinary, prepare, ...look } = {}) {
  assert.ok(existsSync(program), "The Windows program is missing. Run scripts/test --full, which builds it.");
  const cleanUps = [];
  t.after(async () => {
    for (const cleanUp of cleanUps.reverse()) await cleanUp();
  });
  const own = { after: (cleanUp) => cleanUps.push(cleanUp) };
  const work = project(own, wineCommand("wine", inWindows(program)).flat());
  const station = await startWorkstation(own, work, look);
  await prepare?.(station);
  const wine = await startWine(own, work, station, look);
  mkdirSync(work.path("bin"));
  const compile = (source, out, ...flags) =>
    execFileSync("x86_64-w64-mingw32-gcc", [join(root, "tests/fixtures", source), "-o", work.path(out), ...flags]);
  compile("bcryptprimitives.c", "bin/bcryptprimitives.dll", "-shared", "-ladvapi32");
  compile("tesseract_relay.c", "bin/tesseract.exe", "-lws2_32");
  Object.assign(work.env, wine.env, {
    SUREFOOT_BROWSER: undefined,
    SUREFOOT_HOME: inWindows(work.home),
    WINEPATH: inWindows(work.path("bin")),
    TESSERACT_PORT: await serveTesseract(own, wine),
  });
  // Wine's server and services would otherwise inherit the first program's output, and keep it open after its end.
  await wine.keepRunning();
  return { work, station, wine };
}

async function serveTesseract(t, wine) {
  const server = createServer({ allowHalfOpen: true, noDelay: true }, (client) => {
    client.on("error", () => {});
    client.once("data", (first) => {
      const end = first.indexOf("\n");
      const [folder, ...args] = String(first.subarray(0, end)).split("\t");
      const cwd = realpathSync(
        join(wine.env.WINEPREFIX, "dosdevices", folder[0].toLowerCase() + folder.slice(1).replaceAll("\\", "/")),
      );
      const child = spawn("tesseract", args, {
        cwd,
        env: { ...process.env, OMP_THREAD_LIMIT: "1" },
        stdio: ["pipe", "pipe", "ignore"],
      });
      child.stdin.on("error", () => {}).write(first.subarray(end + 1));
      client.on("close", () => child.kill()).pipe(child.stdin);
      child.stdout.pipe(client);
      t.after(() => child.kill());
    });
  });
  t.after(() => server.close());
  await once(server.listen(0, "127.0.0.1"), "listening");
  return server.address().port;
}
