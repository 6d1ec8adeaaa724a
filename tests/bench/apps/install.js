// Installs the benchmark's applications from the registries, each version once, into the build folder.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { root } from "../../browser/support/surefoot.js";

export const CACHE = resolve(root, process.env.CARGO_TARGET_DIR ?? "target", "apps");

/** Runs a program to its end and returns its output. */
export const run = (program, args, options) =>
  execFileSync(program, args, { encoding: "utf8", stdio: "pipe", maxBuffer: 1 << 28, ...options });

/** Returns the folder `name` of the cache. `fill` runs first, unless it has already run there to its end. */
export async function cached(name, fill) {
  const folder = join(CACHE, name);
  if (existsSync(`${folder}.complete`)) return folder;
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  await fill(folder);
  writeFileSync(`${folder}.complete`, "");
  return folder;
}

/** Returns a virtual environment with these PyPI packages. `python` names an older version, which conda-forge supplies. */
export const fromPyPI = (name, packages, python) =>
  cached(name, async (folder) => {
    const own = python && join(await fromConda(`python-${python}`, [`python=${python}`]), "bin/python");
    run(own ?? "python3", ["-m", "venv", folder]);
    run(join(folder, "bin/pip"), ["install", "--quiet", ...packages]);
  });

/** Returns a folder whose `node_modules` has these packages. */
export const fromNpm = (name, packages) =>
  cached(name, (folder) => {
    run("npm", ["install", "--prefix", folder, "--ignore-scripts", "--no-audit", "--no-fund", ...packages]);
  });

/** Returns an environment with these conda-forge packages. */
export const fromConda = (name, packages) =>
  cached(name, (folder) => {
    rmSync(folder, { recursive: true });
    run("micromamba", ["create", "--quiet", "--yes", "--prefix", folder, "--channel", "conda-forge", ...packages]);
  });
