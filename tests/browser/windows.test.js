// The Windows program, under Wine. Chromium does not run there, so no page is driven.
import assert from "node:assert/strict";
import { execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { test } from "node:test";
import { promisify } from "node:util";
import { PROGRAMS } from "../bench/desktop/programs.js";
import { wineCommand } from "../bench/desktop/wine.js";
import { succeeds as runs } from "./support/exports.js";
import { longTest } from "./support/extent.js";
import { pause, QUICK_STEPS, startServer } from "./support/fleet.js";
import { until } from "./support/site.js";
import { sqlite } from "./support/sqlite.js";
import { binary, project, root } from "./support/surefoot.js";
import { inWindows, windowsBinary, windowsProject } from "./support/windows.js";
import { recordDesktop, userAt } from "./support/workstation.js";

const HOST_KEY = "Software\\Google\\Chrome\\NativeMessagingHosts\\dev.surefoot.host";

async function succeeds(work, args, env) {
  const result = await work.surefoot(args, env);
  assert.equal(result.code, 0, result.all);
  return result.stdout;
}

async function doctor(work, env) {
  const { stdout, all } = await work.surefoot(["doctor", "--json"], env);
  const checks = JSON.parse(stdout || assert.fail(all)).checks;
  return Object.fromEntries(checks.map((it) => [it.name, `${it.status} ${it.message} ${it.remedy ?? ""}`]));
}

test("a run fits into the stack that Windows gives a main thread", async (t) => {
  const work = project(t, ["sh", "-c", 'ulimit -s 1024 && exec "$0" "$@"', binary]);
  work.write("test.flow.json", { version: 1, steps: QUICK_STEPS });
  assert.match(await succeeds(work, ["run", "test.flow.json"]), /passed/);
});

test("the workflow for Windows, macOS and Linux is valid", async (t) => {
  await runs(project(t), "actionlint", [`${root}/.github/workflows/ci.yml`]);
});

longTest("install writes its registry keys, doctor talks to the host, and uninstall undoes it", async (t) => {
  const { work, wine } = await windowsProject(t);
  await succeeds(work, ["install"]);
  assert.deepEqual(await wine.values(`HKCU\\${HOST_KEY}`), [`(Default)=${inWindows(work.home)}\\host\\chrome.json`]);
  assert.equal(work.readJson("home/host/chrome.json").path, `${inWindows(work.home)}\\host\\surefoot-host.exe`);
  const checks = await doctor(work, { SUREFOOT_KEYRING: "on" });
  for (const name of [
    "settings",
    "storage",
    "extension",
    "registration",
    "messaging",
    "keyring",
    "ocr",
    "capture",
    "input",
  ]) {
    assert.match(checks[name], /^passed /, name);
  }
  assert.match(work.read("home/logs/host.log"), /the host has started/, "the host finds its home without the variable");

  const host = spawn(...wineCommand("wine", work.path("home/host/surefoot-host.exe"), "chrome-extension://a/"), {
    env: work.env,
  });
  await until("the host", () => work.read("home/logs/host.log").split("has started").length > 2);
  await succeeds(work, ["install"]);
  host.stdin.end();
  await once(host, "exit");
  await succeeds(work, ["install", "--uninstall"]);
  assert.deepEqual([await wine.values(`HKCU\\${HOST_KEY}`), existsSync(work.path("home/extension"))], [[], false]);

  await succeeds(work, ["install", "--system"]);
  assert.deepEqual(await wine.values(`HKLM\\${HOST_KEY}`), [
    "(Default)=C:\\Program Files\\Surefoot\\host\\chrome.json",
  ]);
  assert.match((await doctor(work)).messaging, /^passed C:\\Program Files\\Surefoot\\host\\surefoot.exe /);
  await succeeds(work, ["install", "--system", "--uninstall"]);
});

longTest("policies are read from the registry, and UserDataDir keeps the browser from starting", async (t) => {
  const { work, wine } = await windowsProject(t);
  // The browser is never started, so any program will do.
  const browser = work.write("Google/Chrome/Application/chrome.exe", readFileSync(work.path("bin/tesseract.exe")));
  const env = { SUREFOOT_BROWSER: inWindows(browser) };
  const key = "Software\\Policies\\Google\\Chrome";
  await wine.set(`HKLM\\${key}`, "UserDataDir", "H:\\Chrome");
  await wine.set(`HKLM\\${key}\\NativeMessagingBlocklist`, "1", "*");
  await wine.set(`HKCU\\${key}`, "HeadlessMode", 2, "REG_DWORD");
  await wine.set("HKCU\\Software\\Policies\\Microsoft\\Windows\\System", "DisableCMD", 1, "REG_DWORD");
  await wine.set(
    "HKCU\\Software\\Microsoft\\Windows\\CurrentVersion\\Internet Settings",
    "AutoConfigURL",
    "http://127.0.0.1:9/a.pac",
  );
  const refused = await work.surefoot(["record", "http://127.0.0.1:9", "-o", "test.flow.json"], env);
  assert.equal(refused.code, 3);
  assert.match(refused.stderr, /policy UserDataDir /);
  const checks = await doctor(work, env);
  assert.match(
    checks.policies,
    /^failed NativeMessagingBlocklist.*cmd\.exe.*HeadlessMode: .*NativeHostsExecutablesLaunchDirectly/s,
  );
  assert.match(checks.proxy, /outgoing\.proxy/);
});

longTest("import and export give what they give on Linux, and a secret goes into the Credential Manager", async (t) => {
  const [{ work }, linux] = [await windowsProject(t), project(t)];
  const commands = [
    ["open", "/", ""],
    ["type", "id=password", "walnut"],
    ["type", "id=file", "C:\\fakepath\\größe.txt"],
    ["click", "css=button", ""],
  ];
  const tests = [
    {
      id: "t",
      name: "Anmeldung prüfen",
      commands: commands.map(([command, target, value]) => ({ command, target, value })),
    },
  ];
  for (const each of [work, linux]) {
    each.write("my tests/shop.side", { version: "2.0", name: "shop", url: "http://shop.test", tests, suites: [] });
    await succeeds(each, ["import", each === work ? "my tests\\shop.side" : "my tests/shop.side", "-o", "flows/"]);
    each.write("flows/größe.txt", "12");
    const flow = `flows/${readdirSync(each.path("flows")).find((name) => name.endsWith(".flow.json"))}`;
    for (const format of ["playwright-ts", "portable", "github-actions"])
      await succeeds(each, ["export", flow, "--to", format, "-o", "out/"]);
  }
  for (const folder of ["flows", "out"])
    execFileSync("diff", ["-r", work.path(folder), linux.path(folder)], { stdio: "inherit" });

  const keyring = { SUREFOOT_KEYRING: "on" };
  const setting = work.start(["secret", "set", "PIN"], keyring);
  setting.child.stdin.end("made-up\r\n");
  assert.equal((await setting.ended).code, 0);
  assert.match(await succeeds(work, ["secret", "remove", "PIN"], keyring), /is removed/);
  assert.match(await succeeds(work, ["secret", "remove", "PIN"], keyring), /holds no secret/);
});

async function openNotepad(work, station, wine) {
  work.write("notes.txt", "Order 4711 for Alder\r\nalder wood, 12 boards\r\n");
  wine.start("notepad", "notes.txt");
  await station.waitFor("Notepad");
  await pause(1000);
}

const keys = (...names) => names.map((key) => ({ action: "press", key }));

longTest("the server queues a job in SQLite, and its worker types into Notepad", async (t) => {
  const { work, station, wine } = await windowsProject(t);
  await openNotepad(work, station, wine);
  const copyLine = keys("Control+Home", "Shift+End", "Control+Insert", "Control+End", "Shift+Insert");
  const steps = [...copyLine, { action: "typeText", value: " (A&B) ü@" }, ...keys("Control+s")];
  work.write("test.flow.json", { version: 1, screen: "desktop", steps });
  // Wine finds its server through TMPDIR, and keys reach only the programs of the same server.
  const server = await startServer(work, [], { TMPDIR: process.env.TMPDIR });
  await succeeds(work, ["queue", "add", "test.flow.json", "--wait"]);
  await until("the saved file", () => work.read("notes.txt").includes("\nOrder 4711 for Alder (A&B) "), 5000);
  assert.deepEqual(
    (await server.get("/runs")).items.map((it) => it.status),
    ["passed"],
  );
  await server.kill();
  assert.deepEqual(sqlite(work.path("home/surefoot.db"), "SELECT status FROM runs"), [["passed"]]);
  assert.equal(statSync(work.home).mode & 0o007, 0, "Wine turns the permissions of other users into these bits");
});

for (const program of PROGRAMS.filter(({ name }) => ["Notepad", "Registry Editor"].includes(name))) {
  longTest(
    `a recording of ${program.name} replays with its window elsewhere, and the program saves the same`,
    async (t) => {
      const stageAt = async (at) => {
        const stage = { t, look: {}, ...(await windowsProject(t, { at })) };
        await program.open(stage);
        await pause(2000);
        return stage;
      };
      const saved = (stage) => pause(1500).then(() => program.result(stage));
      const first = await stageAt([20, 30]);
      await recordDesktop(first.work, first.station, () => program.use(userAt(first.station)), {
        name: "flow/test.flow.json",
        isUnderWine: true,
      });
      assert.deepEqual(await saved(first), program.expected);
      assert.match(
        JSON.stringify(first.work.readJson("flow/test.flow.json")),
        new RegExp(`"window":"[^"]*${program.name}"`),
      );
      const second = await stageAt([260, 140]);
      execFileSync("cp", ["-r", first.work.path("flow"), second.work.dir]);
      await succeeds(second.work, ["run", "flow\\test.flow.json"]);
      assert.deepEqual(await saved(second), program.expected);
    },
  );
}

longTest("a window on a monitor left of the primary one is captured and clicked", async (t) => {
  const prepare = async ({ run }) => {
    await run("xrandr", "--setmonitor", "*right", "700/185x1000/264+1300+0", "VNC-0");
    await run("xrandr", "--setmonitor", "left", "1300/344x1000/264+0+0", "none");
  };
  const { work, station, wine } = await windowsProject(t, { size: "2000x1000", prepare, hasMonitors: true });
  await openNotepad(work, station, wine);
  const { capture } = await doctor(work);
  assert.match(capture, /captured at 2000x1000, on 2 monitors/);
  const save = { action: "click", menu: ["Save"], target: { pixels: { text: "File", window: "* - Notepad" } } };
  work.write("test.flow.json", {
    version: 1,
    screen: "desktop",
    steps: [{ action: "typeText", value: "Paid. " }, save],
  });
  await succeeds(work, ["run", "test.flow.json"]);
  await until("the saved file", () => work.read("notes.txt").startsWith("Paid. Order"), 5000);
});

longTest("the Windows zip holds a program that needs no runtime, and says how to get OCR", async (t) => {
  const here = project(t);
  const env = { ...here.env, SUREFOOT_BINARY: binary, SUREFOOT_WINDOWS_BINARY: windowsBinary };
  await promisify(execFile)(`${root}/scripts/package`, ["--windows", here.path("out")], { env });
  const name = readdirSync(here.path("out")).find((it) => it.endsWith("windows-gnu.zip"));
  execFileSync("python3", ["-m", "zipfile", "-e", here.path(`out/${name}`), here.dir]);
  const folder = here.path(name.replace(".zip", ""));
  assert.match(here.read(`${folder}/START HERE.txt`), /winget install .*Tesseract.*\r\n/);
  assert.match(here.read(`${folder}/NOTICES.txt`), /^windows-registry /m);
  const imports = String(
    execFileSync("x86_64-w64-mingw32-objdump", ["-p", `${folder}/surefoot.exe`], { maxBuffer: 1 << 28 }),
  );
  assert.doesNotMatch(imports, /DLL Name: (lib|vcruntime|msvcp)/i);
  const { work } = await windowsProject(t, { program: `${folder}/surefoot.exe` });
  assert.match(await succeeds(work, ["--version"]), /^surefoot \d/);
});
