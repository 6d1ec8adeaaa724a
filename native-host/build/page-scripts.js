// Builds the scripts that the host runs in pages. Usage: node page-scripts.js WORK_FOLDER OUT_FOLDER
import { cpSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { buildPageCore } from "./page-core.js";

const [work, out] = process.argv.slice(2);
if (!work || !out) throw new Error("usage: node page-scripts.js WORK_FOLDER OUT_FOLDER");

/** @type {typeof import("esbuild")} */
const esbuild = createRequire(join(work, "package.json"))("esbuild");

cpSync(buildPageCore(work, esbuild), out, { recursive: true });
esbuild.buildSync({
  entryPoints: [fileURLToPath(new URL("../../extension/src/viewer/main.ts", import.meta.url))],
  outfile: join(out, "viewer.js"),
  bundle: true,
  target: "chrome125",
  minifyWhitespace: true,
  logLevel: "warning",
});
