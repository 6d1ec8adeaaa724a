import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { chromium } from "playwright-core";
import { WebSocket } from "ws";
import { serve, until } from "./site.js";
import { chromiumPath, project } from "./surefoot.js";

/**
 * Records a scene, checks its steps, and checks that a replay in a fresh browser does to the page what the user did.
 * A scene has `pages`, a function `use` that plays the user, the expected `steps`, and the page's `log`.
 * `env` is for the replay.
 */
export async function roundTrip(t, scene, env = {}) {
  const [site, work] = [await stage(t, scene), project(t)];
  const flow = await record(work, site.url, (page, user) => scene.use(page, { ...user, site, work }));
  assert.deepEqual(outline(flow), valueFor(site, scene.steps));
  const log = site.log.splice(0);
  if (scene.log) assert.deepEqual(log, scene.log);
  scene.between?.(site, work);
  const replay = await work.run(["test.flow.json", "--strict"], { ...valueFor(site, scene.env), ...env });
  assert.equal(replay.code, 0, failures(replay));
  await until("the page's log", () => site.log.length >= log.length, 10_000).catch(() => {});
  assert.deepEqual(site.log, (env.SUREFOOT_BROWSER === "firefox" && scene.firefoxLog) || log);
  const result = { flow, work, site, log, replay };
  await scene.after?.(result);
  return result;
}

const valueFor = (site, value) => (typeof value === "function" ? value(site) : value);

/** Serves a scene's pages, which may depend on the site's address. */
export async function stage(t, { pages, headers }) {
  const site = await serve(t, {}, headers);
  site.pages = { ...(await valueFor(site, pages)) };
  return site;
}

/**
 * Starts a command that opens a browser for the user, and waits until it has printed `sign`. The browser is the one
 * that Surefoot launches; a wrapper hides its window and opens a port for us.
 */
export async function startWithBrowser(work, args, sign, { env = {}, browserFlags = [], beforeConnecting } = {}) {
  const wrapper = `#!/bin/sh
    for flag; do case "$flag" in --user-data-dir=*) printf %s "\${flag#*=}" > profile.txt;; esac; done
    exec "${chromiumPath()}" --headless --remote-debugging-port=0 "$@" ${browserFlags.join(" ")}`;
  const program = work.write("browser.sh", wrapper, { mode: 0o755 });
  const { child, output, ended } = work.start(args, { ...env, SUREFOOT_BROWSER: program });
  await until(`"${sign}"`, () => output.stdout.includes(sign) || child.exitCode !== null, 120_000);
  assert.equal(child.exitCode, null, output.stdout + output.stderr);

  const profile = work.read("profile.txt");
  const [port] = work.read(join(profile, "DevToolsActivePort")).split("\n");
  await beforeConnecting?.(port);
  const browser = await chromium.connectOverCDP(`http://127.0.0.1:${port}`);
  return { child, output, ended, profile, browser };
}

/** Waits until the first tab has loaded. If Playwright connects while a frame loads, it takes that frame for the page. */
async function loaded(port) {
  const targets = await (await fetch(`http://127.0.0.1:${port}/json`)).json();
  const socket = new WebSocket(targets.find(({ type }) => type === "page").webSocketDebuggerUrl);
  await once(socket, "open");
  const expression =
    "new Promise((done) => (document.readyState === 'complete' ? done() : addEventListener('load', done)))";
  socket.send(JSON.stringify({ id: 1, method: "Runtime.evaluate", params: { expression, awaitPromise: true } }));
  await once(socket, "message");
  socket.terminate();
}

/** Starts `surefoot record`. Without a `url`, it continues the flow. */
export async function startRecording(work, url, { name = "test.flow.json", args = [], ...options } = {}) {
  const place = url ? [url, "-o", name] : ["--continue", name];
  const started = await startWithBrowser(work, ["record", ...place, ...args], "Recording to", {
    ...options,
    beforeConnecting: loaded,
  });
  const page = started.browser.contexts()[0].pages()[0];
  await page.waitForLoadState();
  return { ...started, page };
}

/** Runs `surefoot record` while `use(page, user)` plays the user with real input, and returns the saved flow. */
export async function record(work, url, use, { name = "test.flow.json", args = [] } = {}) {
  const { child, output, ended, profile, browser, page } = await startRecording(work, url, { name, args });
  try {
    const count = (text) => output.stdout.split(text).length;
    /** Types a command in the terminal, and points at an element if the command asks for one. */
    const check = async (command, element) => {
      const [asked, steps] = [count("Click the element"), work.readJson(name).steps.length];
      child.stdin.write(`${command}\n`);
      if (element) {
        await until("the picker", () => count("Click the element") > asked);
        await element.click();
      }
      await until("the check", () => work.readJson(name).steps.slice(steps).some(isCheck));
    };
    const endsOnCheck = () => !isCheck(work.readJson(name).steps.at(-2)) && isCheck(work.readJson(name).steps.at(-1));
    /** Waits for an offer in the terminal, and accepts it. */
    const accept = async (word) => {
      await until("the offer", () => output.stdout.includes(`Type ${word} here`));
      child.stdin.write(`${word}\n`);
      await until("the change", () => output.stdout.includes(" is now "));
    };
    await use(page, { check, accept, entered, endsOnCheck });
    // Wait briefly, so that the page's last events are sent to the host before the tab closes.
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

/**
 * Waits for the recorder in a new tab. Surefoot pauses a new tab until the recorder is injected, but the test's own
 * debugger connection resumes it immediately.
 */
async function entered(page) {
  // A frame needs no wait, because its tab already has the recorder.
  if (!page.context) return;
  const session = await page.context().newCDPSession(page);
  const worlds = [];
  session.on(
    "Runtime.executionContextCreated",
    ({ context }) => context.name === "surefoot" && worlds.push(context.id),
  );
  await session.send("Runtime.enable");
  const records = (contextId) =>
    session.send("Runtime.evaluate", { contextId, expression: "'surefootPick' in globalThis" }).then(
      ({ result }) => result.value,
      () => false,
    );
  await until("the recorder", async () => (await Promise.all(worlds.map(records))).includes(true));
  await session.detach();
}

const isCheck = (step) => /^(assert|store)/.test(step.action);

/** A flow's steps as short lines, such as `fill Email = a@b.c`. */
export function outline(flow) {
  return flow.steps.map((step) => {
    const options = step.options?.map((option) => option.label).join();
    const files = step.files?.map((path) => basename(path)).join();
    const stated =
      step.text ?? step.title ?? step.count ?? step.variable ?? step.key ?? step.date ?? step.url ?? step.y;
    const detail = input(step.value) ?? options ?? files ?? step.checked ?? stated;
    return [
      step.tab && `[${step.tab}]`,
      ...(step.modifiers ?? []),
      step.button,
      step.drop ? "drop" : step.action,
      nameOf(step.target),
      step.to && `to ${nameOf(step.to)}`,
      detail !== undefined && `= ${detail}`,
      effects(step.effect ?? {}) && `-> ${effects(step.effect)}`,
    ]
      .filter(Boolean)
      .join(" ");
  });
}

const input = (value) => (value?.secret ? `secret ${value.secret}` : value);

function nameOf(target) {
  const print = target?.fingerprint;
  const name = print && (print.name ?? print.text ?? print.caption ?? print.id ?? print.tag);
  const row = print?.row?.key?.[0];
  return row && row !== name ? `${name} in ${row}` : name;
}

function effects({ dialogs = [], navigates, opensTab, closesTab, downloads }) {
  const answer = ({ type, accept, text }) => `${type} ${input(text) ?? (accept ? "ok" : "cancel")}`;
  const rest = [navigates, opensTab && `opens ${opensTab}`, closesTab && "closes", downloads && `saves ${downloads}`];
  return [...dialogs.map(answer), ...rest].filter(Boolean).join(", ");
}

function failures({ steps = [], stderr }) {
  return (
    stderr +
    JSON.stringify(
      steps
        .filter(({ heal, failure }) => heal ?? failure)
        .map(({ title, heal, failure }) => [title, heal?.reasons, failure]),
    )
  );
}
