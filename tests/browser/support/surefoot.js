import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("../../..", import.meta.url));
export const binary =
  process.env.SUREFOOT_BINARY ?? resolve(root, process.env.CARGO_TARGET_DIR ?? "target", "debug/surefoot");

/** The path of the real browser. Without one, tests fail. */
export function chromiumPath() {
  const names = ["chromium", "chromium-browser"];
  const places = process.env.PATH.split(delimiter).flatMap((folder) => names.map((name) => join(folder, name)));
  const found = places.find(existsSync);
  assert.ok(found, "Chromium is not on PATH. Run scripts/test, which installs it.");
  return found;
}

/** Chromium's headless shell, if scripts/test has named it. It has the same engine, and starts with half the work. */
let headlessShell = process.env.SUREFOOT_TEST_HEADLESS_SHELL;

/** Call this in a test file that depends on what Chromium has around its engine, such as windows and profiles. */
export function useWholeBrowser() {
  headlessShell = undefined;
}

/** The browser for pages that need no window and no extension. */
export const headlessBrowserPath = () => headlessShell ?? chromiumPath();

/** The folder into which scripts/test has pulled the embedding model. Without it, tests fail. */
export function pulledModels() {
  const folder = join(dirname(binary), "../models");
  assert.ok(existsSync(folder), "The embedding model is missing. Run scripts/test, which fetches it.");
  return folder;
}

/** A temporary project with its own SUREFOOT_HOME, in which the real binary runs. `command` starts that. */
export function project(t, [program, ...before] = [binary]) {
  const dir = mkdtempSync(join(tmpdir(), "surefoot-test-"));
  const home = join(dir, "home");
  const running = new Map();
  const cleanUps = [];
  t.after(async () => {
    // Use SIGKILL for servers and workers, because on SIGTERM they would first finish their jobs.
    for (const child of running.keys())
      child.kill(/^(serve|worker)$/.test(child.spawnargs[before.length + 1]) ? "SIGKILL" : "SIGTERM");
    await Promise.all(running.values());
    for (const cleanUp of cleanUps.reverse()) await cleanUp();
    rmSync(dir, { recursive: true, force: true, maxRetries: 5 });
  });
  const isOurs = /^(SUREFOOT|ANTHROPIC|OPENAI|OPENROUTER|OLLAMA|HF|AWS)_|^PG|_proxy$|^DISPLAY$/i;
  const inherited = Object.entries(process.env).filter(([name]) => !isOurs.test(name));

  const self = {
    dir,
    home,
    env: {
      ...Object.fromEntries(inherited),
      ...(headlessShell && { SUREFOOT_BROWSER: headlessShell }),
      SUREFOOT_HOME: home,
      SUREFOOT_KEYRING: "off",
      DBUS_SESSION_BUS_ADDRESS: "disabled:",
    },
    /** Use this to end a program that writes to the folder. A later `t.after` would run once the folder is removed. */
    beforeRemoval: (cleanUp) => cleanUps.push(cleanUp),
    path: (name) => join(dir, name),
    read: (name) => readFileSync(resolve(dir, name), "utf8"),
    remove: (name) => rmSync(join(dir, name), { recursive: true }),
    readJson: (name) => JSON.parse(self.read(name)),
    write(name, content, options) {
      mkdirSync(dirname(self.path(name)), { recursive: true });
      const isRaw = typeof content === "string" || Buffer.isBuffer(content);
      writeFileSync(self.path(name), isRaw ? content : JSON.stringify(content, null, 2), options);
      return self.path(name);
    },

    /** Starts the binary. `ended` resolves to its exit code and output. */
    start(args, env = {}) {
      const child = spawn(program, [...before, ...args], { cwd: dir, env: { ...self.env, ...env } });
      const output = { stdout: "", stderr: "" };
      for (const stream of ["stdout", "stderr"]) {
        child[stream].setEncoding("utf8").on("data", (text) => {
          output[stream] += text;
        });
      }
      const ended = new Promise((resolve, reject) => {
        child.on("error", reject).on("close", (code) => {
          running.delete(child);
          resolve({ code, ...output, all: output.stdout + output.stderr });
        });
      });
      running.set(
        child,
        ended.catch(() => {}),
      );
      return { child, output, ended };
    },
    surefoot: (args, env) => self.start(args, env).ended,

    /** `surefoot run --json`. Adds `runs`, and the first run's `steps`. */
    async run(args = ["test.flow.json"], env = {}) {
      const result = await self.surefoot(["run", "--json", ...args], env);
      const { runs = [] } = result.stdout ? JSON.parse(result.stdout) : {};
      return { ...result, runs, steps: runs[0]?.steps };
    },

    /** Writes a flow that opens the site's front page and then takes `steps`. */
    flow: (site, steps, more = {}, name = "test.flow.json") =>
      self.write(name, { version: 1, baseUrl: site.url, ...more, steps: [{ action: "navigate", url: "/" }, ...steps] }),

    /** Writes a flow as `flow` does, runs `surefoot learn` on the current site, and clears the site's log. */
    async learn(site, steps, more = {}, name = "test.flow.json", env = {}) {
      self.flow(site, steps, more, name);
      const result = await self.surefoot(["learn", name, "--screenshots", "off"], env);
      assert.equal(result.code, 0, result.all);
      site.log.length = 0;
      return self.readJson(name);
    },
  };
  return self;
}

/** Builds a target from a CSS selector. `frames` are the selectors of the frames that contain it. */
export function css(selector, ...frames) {
  return { selectors: [{ css: selector }], ...(frames.length > 0 && { frames: frames.map((frame) => css(frame)) }) };
}

/** Returns the name of the secret that Surefoot creates for a password recorded or imported on this site. */
export const passwordName = (site, word = "PASSWORD") => `${word}_${new URL(site.url).host.replace(/\W/g, "_")}`;

/** Returns the environment variable that sets that secret to `value`. */
export const password = (site, value, word) => ({ [`SUREFOOT_SECRET_${passwordName(site, word)}`]: value });
