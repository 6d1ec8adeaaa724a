import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { binary } from "./surefoot.js";

/** Installs the packages on first use, and returns their folder for PYTHONPATH. */
export function pythonPackages(name, packages) {
  const folder = join(dirname(binary), "../python", name);
  if (existsSync(folder)) return folder;
  // Test files run side by side, so each installs in a folder of its own, and the first to finish is kept.
  mkdirSync(dirname(folder), { recursive: true });
  const partial = mkdtempSync(`${folder}.partial-`);
  try {
    const options = ["--quiet", "--root-user-action=ignore", "--target", partial];
    execFileSync("python3", ["-m", "pip", "install", ...options, ...packages]);
    renameSync(partial, folder);
  } catch (error) {
    if (!existsSync(folder)) throw error;
  } finally {
    rmSync(partial, { recursive: true, force: true });
  }
  return folder;
}
