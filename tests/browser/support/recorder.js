import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { until } from "./site.js";
import { chromiumPath } from "./surefoot.js";

/**
 * Runs `surefoot record` while `use(page)` plays the user with real input, and returns the saved flow.
 * The browser is the one that Surefoot launches; a wrapper hides its window and opens a port for us.
 */
export async function record(work, url, use, name = "test.flow.json") {
  const wrapper = `#!/bin/sh
    for flag; do case "$flag" in --user-data-dir=*) printf %s "\${flag#*=}" > profile.txt;; esac; done
    exec "${chromiumPath()}" --headless --remote-debugging-port=0 "$@"`;
  const program = work.write("browser.sh", wrapper, { mode: 0o755 });
  const { child, output, ended } = work.start(["record", url, "-o", name], { SUREFOOT_BROWSER: program });
  await until("the recording to start", () => output.stdout.includes("Recording to") || child.exitCode !== null);
  assert.equal(child.exitCode, null, output.stderr);

  const profile = work.read("profile.txt");
  const [port] = work.read(join(profile, "DevToolsActivePort")).split("\n");
  const browser = await chromium.connectOverCDP(`http://127.0.0.1:${port}`);
  try {
    const page = browser.contexts()[0].pages()[0];
    await page.waitForLoadState();
    await use(page);
    // Whatever the page has reported is then on its way to the host, ahead of the tab's closing.
    await Promise.all(page.frames().map((frame) => frame.evaluate(() => new Promise((done) => setTimeout(done, 50)))));
    await page.close();
    const result = await ended;
    assert.equal(result.code, 0, result.all);
    assert.equal(result.stderr, "");
    assert.ok(!existsSync(profile), "the temporary profile is removed");
    return work.readJson(name);
  } finally {
    await browser.close();
  }
}

/** A flow's steps as short lines, such as `fill Email = a@b.c`. */
export function outline(flow) {
  return flow.steps.map((step) => {
    const print = step.target?.fingerprint;
    const name = print && (print.name ?? print.text ?? print.id ?? print.tag);
    const secret = step.value?.secret && `secret ${step.value.secret}`;
    const options = step.options?.map((option) => option.label).join();
    const detail = secret ?? step.value ?? options ?? step.checked ?? step.key ?? step.url ?? step.y;
    const effect = step.effect && `-> ${step.effect.navigates}`;
    return [step.action, name, detail !== undefined && `= ${detail}`, effect].filter(Boolean).join(" ");
  });
}
