// A desktop with a real window manager, and a user who works on it with xdotool.
import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { startScreen } from "./desktop.js";
import { until } from "./site.js";

/**
 * Starts a screen with Openbox. `look` may have `at`, where main windows open, a `scale` and `isDark`. Programs get a
 * home folder of their own, so they start with their default settings.
 */
export async function startWorkstation(t, work, { size = "1400x1000", at = [20, 30], scale = 1, isDark = false } = {}) {
  const screen = await startScreen(t, work, size);
  const home = work.path("user");
  work.write(
    "user/.config/gtk-3.0/settings.ini",
    `[Settings]\ngtk-font-name=DejaVu Sans 10\ngtk-application-prefer-dark-theme=${Number(isDark)}\n`,
  );
  const place = `<application type="normal"><position force="yes"><x>${at[0]}</x><y>${at[1]}</y></position></application>`;
  const settings = readFileSync("/etc/xdg/openbox/rc.xml", "utf8")
    .replaceAll("<size>8</size>", `<size>${8 * scale}</size>`)
    .replace("<name>Clearlooks</name>", `<name>${isDark ? "Onyx" : "Clearlooks"}</name>`)
    .replace("</applications>", `${place}</applications>`);
  const env = {
    ...screen.env,
    HOME: home,
    LC_ALL: "C.UTF-8",
    DBUS_SESSION_BUS_ADDRESS: "disabled:",
    NO_AT_BRIDGE: "1",
    GSETTINGS_BACKEND: "keyfile",
    GDK_DPI_SCALE: `${scale}`,
  };
  const start = (program, args = [], more = {}) => {
    const options = { cwd: work.dir, env: { ...process.env, ...env, ...more }, stdio: "ignore", detached: true };
    const child = spawn(program, args, options);
    const end = () => child.exitCode === null && child.signalCode === null && process.kill(-child.pid, "SIGKILL");
    work.beforeRemoval(end);
    return { child, end };
  };
  start("openbox", ["--config-file", work.write("openbox.xml", settings)]);
  const xdotool = async (...args) => (await screen.run("xdotool", ...args)).stdout.trim();
  await until("the window manager", () => xdotool("get_num_desktops").catch(() => ""));
  const activeTitle = () => xdotool("getactivewindow", "getwindowname").catch(() => "");
  const waitFor = (title, timeout = 60_000) =>
    until(`the window "${title}"`, async () => (await activeTitle()).includes(title), timeout);
  return { ...screen, env, start, xdotool, activeTitle, waitFor };
}

/** A user who takes their time. Points are counted from the top left corner inside the active window. */
export function userAt({ xdotool, waitFor }) {
  const act = async (...args) => {
    await xdotool(...args);
    await sleep(800);
  };
  const point = async (x, y) => {
    const window = await xdotool("getactivewindow");
    await act("mousemove", "--window", window, x - 4, y + 2, "sleep", 0.05, "mousemove", "--window", window, x, y);
  };
  const press =
    (...button) =>
    async (x, y) => {
      await point(x, y);
      await act("click", ...button);
    };
  return {
    point,
    click: press(1),
    rightClick: press(3),
    doubleClick: press("--repeat", 2, "--delay", 80, 1),
    type: (text) => act("type", "--delay", 60, "--", text),
    key: (key) => act("key", key),
    async see(title, timeout) {
      await waitFor(title, timeout);
      await sleep(800);
    },
  };
}

/** Runs `surefoot record desktop` while `use` plays the user. Returns the flow, and what the command printed. */
export async function recordDesktop(
  work,
  station,
  use,
  { name = "test.flow.json", args = [], isUnderWine = false } = {},
) {
  const { output, child, ended } = work.start(["record", "desktop", "-o", name, ...args], station.env);
  await until("the recording", () => output.stdout.includes("Recording to") || child.exitCode !== null);
  await use();
  await station.xdotool("key", "ctrl+shift+F9");
  // Wine hears keys only while one of its windows is open.
  if (isUnderWine) child.stdin.write("stop\n");
  const result = await ended;
  if (result.code !== 0) throw new Error(result.all);
  return { flow: work.readJson(name), ...result };
}
