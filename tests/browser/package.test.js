// The release archive, used as someone without the checkout would.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readdirSync } from "node:fs";
import { test } from "node:test";
import { promisify } from "node:util";
import { longTest } from "./support/extent.js";
import { binary, project, root } from "./support/surefoot.js";

const inside = (work) => (program, args, env) =>
  promisify(execFile)(program, args, { cwd: work.dir, env: { ...work.env, ...env } });

test("the extension's zip unpacks to what install writes, and bash completes commands", async (t) => {
  const work = project(t);
  const run = inside(work);
  await run(binary, ["install", "--zip", "extension.zip"]);
  await run(binary, ["install", "--user-data-dir", "profile"]);
  await run("python3", ["-m", "zipfile", "-e", "extension.zip", "unpacked"]);
  await run("diff", ["-r", "unpacked", "home/extension"]);
  work.write("complete.bash", (await run(binary, ["completions", "bash"])).stdout);
  const complete =
    'source complete.bash; COMP_WORDS=(surefoot schedule pa); COMP_CWORD=2; _surefoot surefoot pa schedule; echo "$COMPREPLY"';
  assert.equal((await run("bash", ["-c", complete])).stdout, "pause\n");
});

longTest("the archive, unpacked elsewhere, runs the demo", async (t) => {
  const work = project(t);
  const run = inside(work);
  await run(`${root}/scripts/package`, [work.path("out")], { SUREFOOT_BINARY: binary });
  await run("sh", ["-c", "cd out && sha256sum -c SHA256SUMS && tar -xzf *.tar.gz -C .."]);
  const folder = readdirSync(work.dir).find((name) => name.startsWith("surefoot-"));
  assert.match((await run(work.path(`${folder}/surefoot`), ["demo"])).stdout, /All went as promised/);
  assert.match(work.read(`${folder}/NOTICES.txt`), /^tokio \d.*Princeton/ms);
});
