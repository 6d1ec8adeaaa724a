import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { existsSync, symlinkSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { createRunner, PuppeteerRunnerExtension, parse } from "@puppeteer/replay";
import puppeteer from "puppeteer-core";
import { pythonPackages } from "./python.js";
import { binary, headlessBrowserPath, root } from "./surefoot.js";

const PACKAGES = [
  "playwright==1.66.1",
  "pytest==9.2.0",
  "pytest-playwright==0.10.0",
  "tree-sitter==0.27.0",
  "tree-sitter-java==0.23.5",
  "tree-sitter-c-sharp==0.25.0",
];

/** Runs a program in the project, and fails the test with its output unless it succeeds. */
export async function succeeds(work, program, args, env = {}) {
  const PATH = [join(root, "node_modules/.bin"), join(dirname(binary), "../tools/bin"), process.env.PATH].join(
    delimiter,
  );
  const options = { cwd: work.dir, env: { ...work.env, PATH, ...env } };
  const { error, output } = await new Promise((resolve) => {
    execFile(program, args, options, (error, stdout, stderr) => resolve({ error, output: stdout + stderr }));
  });
  assert.ok(!error, `${program} ${args.join(" ")}: ${output || error}`);
}

export const python = (work, args, env) =>
  succeeds(work, "python3", args, { PYTHONPATH: pythonPackages("exports", PACKAGES), ...env });

/** Exports a flow into the folder `out`, and gives the file's path. */
export async function exported(work, flow, format, ...more) {
  const result = await work.surefoot(["export", flow, "--to", format, "-o", "out/", "--force", ...more]);
  assert.equal(result.code, 0, result.all);
  return result.stdout.match(/ to (.*)\.\n/)[1];
}

/** Runs an exported test with its own tool (pytest, Puppeteer or Playwright), in the system's Chromium. */
export async function runExport(work, file, env = {}) {
  const executablePath = headlessBrowserPath();
  if (file.endsWith(".py")) {
    const fixture = `def browser_type_launch_args():\n    return {"executable_path": ${JSON.stringify(executablePath)}}`;
    work.write("conftest.py", `import pytest\n\n@pytest.fixture(scope="session")\n${fixture}\n`);
    return python(work, ["-m", "pytest", "-q", file], env);
  }
  if (file.endsWith(".json")) {
    const browser = await puppeteer.launch({ executablePath, args: ["--no-sandbox"], pipe: true });
    try {
      const extension = new PuppeteerRunnerExtension(browser, await browser.newPage(), { timeout: 15_000 });
      return assert.ok(await (await createRunner(parse(work.readJson(file)), extension)).run());
    } finally {
      await browser.close();
    }
  }
  if (!existsSync(work.path("node_modules"))) symlinkSync(join(root, "node_modules"), work.path("node_modules"));
  const config = { testDir: "out", timeout: 60_000, use: { launchOptions: { executablePath } } };
  work.write("playwright.config.mjs", `export default ${JSON.stringify(config)};`);
  // Unset the variable that Node's test runner sets for child processes, because it would confuse Playwright's runner.
  return succeeds(work, "playwright", ["test", file, "--reporter=line"], { NODE_TEST_CONTEXT: undefined, ...env });
}
