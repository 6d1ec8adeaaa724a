// Chromium under its real enterprise policies.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { cpSync, existsSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { chromium } from "playwright-core";
import { APPROVE, keptOut, PAGE, underPolicies } from "./support/access.js";
import { FLAGS } from "./support/chromium.js";
import { serve, until } from "./support/site.js";
import { binary, chromiumPath, project, useWholeBrowser } from "./support/surefoot.js";

useWholeBrowser();

/** Runs Surefoot itself under the policies, so that it can read them too. */
function managed(work, policies, args) {
  const program = underPolicies(work, policies, { program: binary });
  return new Promise((resolve) => {
    execFile(program, args, { cwd: work.dir, env: work.env }, (error, stdout, stderr) =>
      resolve({ code: error?.code ?? 0, stdout, all: stdout + stderr }),
    );
  });
}

const BLOCKING = {
  DeveloperToolsAvailability: 2,
  DeveloperToolsAvailabilityBlocklist: ["127.0.0.1"],
  RemoteDebuggingAllowed: false,
  HeadlessMode: 2,
  IncognitoModeAvailability: 2,
  URLBlocklist: ["*"],
};

for (const [name, value] of Object.entries(BLOCKING)) {
  test(`${name} stops a run as the environment's fault, by its name, even if Surefoot cannot read it`, async (t) => {
    const [site, work] = [await serve(t, PAGE), project(t)];
    work.flow(site, APPROVE);
    const env = { SUREFOOT_BROWSER: underPolicies(work, { [name]: value }) };
    keptOut(await work.surefoot(["run", "test.flow.json"], env), site, 3, new RegExp(`policy ${name} `));
  });
}

test("doctor uses a tab, and says what each policy means and what to ask for", async (t) => {
  const work = project(t);
  await work.surefoot(["install", "--user-data-dir", "profile"]);
  const check = async (policies) => {
    const { stdout } = await managed(work, policies, ["doctor", "--json", "--user-data-dir", "profile"]);
    return Object.fromEntries(
      JSON.parse(stdout).checks.map((it) => [it.name, `${it.status} ${it.message} ${it.remedy}`]),
    );
  };
  const strict = await check({ DeveloperToolsAvailability: 2, NativeMessagingBlocklist: ["*"] });
  assert.match(strict.browser, /^failed .*DeveloperToolsAvailability/);
  assert.match(strict.policies, /^failed .*NativeMessagingAllowlist.*ExtensionDeveloperModeSettings to 0/s);
  const allowed = { NativeMessagingBlocklist: ["*"], NativeMessagingAllowlist: ["dev.surefoot.host"] };
  const mild = await check({ ...allowed, DisableScreenshots: true });
  assert.match(mild.browser, /^passed /);
  assert.match(mild.policies, /^passed DisableScreenshots: /);
});

test("nothing is recorded in another profile than Surefoot's own", async (t) => {
  const [site, work] = [await serve(t, {}), project(t)];
  site.guard = () => void site.log.push("asked");
  const launcher = `#!/bin/sh\nexec "${chromiumPath()}" --headless "$@" --user-data-dir="${work.path("own")}"`;
  const env = { SUREFOOT_BROWSER: work.write("browser.sh", launcher, { mode: 0o755 }) };
  keptOut(await work.surefoot(["record", site.url, "-o", "test.flow.json"], env), site, 3, /another profile/);
  assert.ok(!existsSync(work.path("test.flow.json")));
});

test("an extension that an administrator signs is installed by policy, and the host accepts its id", async (t) => {
  const [site, work] = [await serve(t, {}), project(t)];
  site.guard = ({ url }, response) => {
    const file = work.path(`served${new URL(url, site.url).pathname}`);
    return existsSync(file) && response.end(readFileSync(file));
  };
  const sign = () => work.surefoot(["install", "--sign", "served/qa", "--key", "key.pem", "--url", `${site.url}/qa`]);
  const signed = await sign();
  const [entry, id] = signed.stdout.match(/([a-p]{32});\S+/) ?? assert.fail(signed.all);
  assert.equal((await sign()).stdout, signed.stdout, "the same key gives the same id");

  // An upgrade does not name the id again.
  for (const more of [["--extension-id", id], []])
    await work.surefoot(["install", "--user-data-dir", "profile", ...more]);
  cpSync(work.path("profile/NativeMessagingHosts"), work.path("managed/native-messaging-hosts"), { recursive: true });
  const lockedDown = {
    ExtensionInstallBlocklist: ["*"],
    ExtensionDeveloperModeSettings: 1,
    NativeMessagingUserLevelHosts: false,
  };
  const context = await chromium.launchPersistentContext(work.path("profile"), {
    executablePath: underPolicies(work, {
      ...lockedDown,
      ExtensionInstallForcelist: [entry],
      DeveloperToolsAvailability: 1,
    }),
    env: work.env,
    // That switch also stops a policy's downloads, so the browser is kept from other hosts by their names instead.
    ignoreDefaultArgs: ["--disable-extensions", "--disable-background-networking"],
    args: [FLAGS[1], "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
  });
  work.beforeRemoval(() => context.close());
  await until("the extension", () => context.serviceWorkers().some((worker) => worker.url().includes(id)));
  const panel = await context.newPage();
  await panel.goto(`chrome-extension://${id}/panel.html`);
  const log = work.path("home/logs/host.log");
  await until("the host", () => existsSync(log) && readFileSync(log, "utf8").includes("the host has started"));
  await panel.getByRole("button", { name: "Record", exact: true }).click({ trial: true });
});
