// Gives each run a Windows of its own under Wine. Only the registry is copied, because the rest is large.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, mkdirSync, mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";

const QUIET = { WINEDEBUG: "-all", WINEDLLOVERRIDES: "mscoree,mshtml=" };
/**
 * The command that starts a program of Wine's, and its children, without address randomization. Debian's Wine has no
 * preloader, so a randomly placed heap can take an address that Windows programs need, and the program does not start.
 */
export const wineCommand = (program, ...args) => ["setarch", ["--addr-no-randomize", program, ...args]];
const run = (env, ...command) =>
  promisify(execFile)(...wineCommand(...command), { env: { ...process.env, ...QUIET, ...env } });
let original;

async function install() {
  const folder = mkdtempSync(join(tmpdir(), "surefoot-wine-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  const env = { WINEPREFIX: folder, HOME: folder, DISPLAY: "" };
  await run(env, "wineboot", "--init");
  await run(env, "wineserver", "--wait");
  return folder;
}

export async function startWine(t, work, station, { scale = 1, isDark = false, hasMonitors = false }) {
  original ??= install();
  const [source, prefix] = [await original, work.path("wine")];
  mkdirSync(prefix);
  for (const name of ["drive_c", "dosdevices", ".update-timestamp"])
    symlinkSync(join(source, name), join(prefix, name));
  for (const name of ["system.reg", "user.reg", "userdef.reg"]) copyFileSync(join(source, name), join(prefix, name));
  const env = { ...station.env, ...QUIET, WINEPREFIX: prefix };
  const stop = () => run(env, "wineserver", "--kill").catch(() => {});
  t.after(stop);
  const wine = {
    env,
    /** Starts Wine's server and services, and keeps them between programs. */
    async keepRunning() {
      const options = { env: { ...process.env, ...env }, stdio: "ignore" };
      await once(spawn("wineserver", ["--persistent"], options), "exit");
      await once(spawn(...wineCommand("wineboot"), options), "exit");
    },
    start: (...args) => station.start(...wineCommand("wine", ...args), env),
    set: (key, name, value, type = "REG_SZ") =>
      run(env, "wine", "reg", "add", key, "/v", name, "/t", type, "/d", `${value}`, "/f"),
    /** The values under a key, as lines of `name=value`. */
    async values(key) {
      const { stdout } = await run(env, "wine", "reg", "query", key, "/s").catch(() => ({ stdout: "" }));
      return [...stdout.matchAll(/^ {4}(.+?) {4}REG_\w+ {4}(.*?)\r?$/gm)].map(([, name, value]) => `${name}=${value}`);
    },
  };
  await wine.set("HKCU\\Control Panel\\Desktop", "LogPixels", 96 * scale, "REG_DWORD");
  // Wine has no dark theme, so the other theme is the classic one.
  if (isDark) await wine.set("HKCU\\Software\\Microsoft\\Windows\\CurrentVersion\\ThemeManager", "ThemeActive", 0);
  // Wine sees monitors that share one output only through Xinerama.
  if (hasMonitors) await wine.set("HKCU\\Software\\Wine\\X11 Driver", "UseXRandR", "N");
  await stop();
  await run(env, "wineserver", "--wait");
  return wine;
}
