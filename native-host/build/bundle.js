// Bundles the extension, but for the page core, and the dashboard.
// Usage: node bundle.js WORK_FOLDER OUT_FOLDER VERSION
import { cpSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const [work, out, version] = process.argv.slice(2);
if (!work || !out || !version) throw new Error("usage: node bundle.js WORK_FOLDER OUT_FOLDER VERSION");
const root = fileURLToPath(new URL("../..", import.meta.url));

/** @type {typeof import("esbuild")} */
const esbuild = createRequire(join(work, "package.json"))("esbuild");

rmSync(out, { recursive: true, force: true });
mkdirSync(out, { recursive: true });
cpSync(join(root, "extension/static"), out, { recursive: true });

const manifest = JSON.parse(readFileSync(join(root, "manifest.json"), "utf8"));
writeFileSync(join(out, "manifest.json"), `${JSON.stringify({ ...manifest, version }, null, 2)}\n`);

esbuild.buildSync({
  entryPoints: [
    { in: join(root, "extension/src/worker/main.ts"), out: "worker" },
    { in: join(root, "extension/src/content/main.ts"), out: "content" },
    { in: join(root, "extension/src/synthetic/main.ts"), out: "synthetic" },
    { in: join(root, "extension/src/dashboard/main.tsx"), out: "dashboard" },
    { in: join(root, "extension/src/dashboard/dashboard.css"), out: "dashboard" },
    { in: join(root, "extension/src/repair/main.tsx"), out: "repair" },
    { in: join(root, "extension/src/repair/repair.css"), out: "repair" },
    { in: join(root, "extension/src/panel/main.tsx"), out: "panel" },
    { in: join(root, "extension/src/panel/panel.css"), out: "panel" },
  ],
  outdir: out,
  bundle: true,
  target: "chrome125",
  jsx: "automatic",
  jsxImportSource: "preact",
  nodePaths: [join(work, "node_modules")],
  // Minified white space also drops the comments in which esbuild names this machine's paths.
  minifyWhitespace: true,
  logLevel: "warning",
});
// The host shows the dashboard and the repair window, which are no part of the extension.
for (const name of ["dashboard.js", "dashboard.css", "repair.js", "repair.css"]) {
  renameSync(join(out, name), join(out, "..", name));
}
