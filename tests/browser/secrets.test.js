// Secrets in a real Secret Service, which each test starts for itself.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { privateBus } from "./support/keyring.js";
import { serve, until } from "./support/site.js";
import { binary, css, project } from "./support/surefoot.js";

const STORED = "küche horse-7 ";

async function setUp(t) {
  const [app, bus] = [project(t), await privateBus(t)];
  Object.assign(app.env, bus.env);
  const site = await serve(t, { "/": `<input type="password" aria-label="Password" onchange="log(this.value)">` });
  app.flow(site, [
    { action: "fill", target: css("input"), value: { secret: "Password" } },
    { action: "press", key: "Tab" },
  ]);
  return {
    app,
    bus,
    secret(args, input, env) {
      const options = { input, env: { ...app.env, ...env }, encoding: "utf8" };
      const { status, stdout, stderr } = spawnSync(binary, ["secret", ...args], options);
      return `${status}: ${stdout}${stderr}`;
    },
    /** What the page was given. */
    async typed(env) {
      const run = await app.run(undefined, env);
      assert.equal(run.code, 0, run.all);
      assert.ok(!run.all.includes(STORED.trim()));
      return site.log.splice(0);
    },
    async doctor() {
      const { stdout } = await app.surefoot(["doctor", "--json"], { SUREFOOT_BROWSER: app.path("no-browser") });
      const { status, message, remedy } = JSON.parse(stdout).checks.find(({ name }) => name === "keyring");
      return `${status}: ${message} ${remedy}`;
    },
  };
}

test("a stored secret is typed, yields to the environment, is written nowhere, and can be removed", async (t) => {
  const { app, bus, secret, typed, doctor } = await setUp(t);
  await bus.start();
  assert.match(await doctor(), /^passed/);
  assert.match(secret(["set", "password"], "an older one"), /^0: PASSWORD is stored/);
  assert.match(secret(["set", "PASSWORD"], `${STORED}\r\n`, { SUREFOOT_SECRET_PASSWORD: "x" }), /^0: .*used instead/s);
  assert.deepEqual(await typed(), [STORED]);
  assert.deepEqual(await typed({ SUREFOOT_SECRET_PASSWORD: "from the environment" }), ["from the environment"]);
  for (const entry of readdirSync(app.dir, { recursive: true, withFileTypes: true })) {
    const path = join(entry.parentPath ?? entry.path, entry.name);
    assert.ok(!entry.isFile() || !readFileSync(path).includes(STORED.trim()), `the secret is in ${path}`);
  }
  assert.equal((await app.run(undefined, { SUREFOOT_KEYRING: "off" })).code, 2);

  assert.match(secret(["remove", "password"]), /^0: PASSWORD is removed/);
  assert.match(secret(["remove", "password"]), /^0: .*no secret named PASSWORD/);
  const run = await app.run();
  assert.equal(run.code, 2);
  assert.match(run.all, /SUREFOOT_SECRET_PASSWORD/);
});

test("on a terminal the value is asked for and not shown", async (t) => {
  const { app, bus, typed } = await setUp(t);
  await bus.start();
  const command = `tty; exec "$BINARY" secret set PASSWORD`;
  const terminal = spawn("script", ["-qec", command, "/dev/null"], { env: { ...app.env, BINARY: binary } });
  t.after(() => terminal.kill());
  let screen = "";
  terminal.stdout.setEncoding("utf8").on("data", (text) => {
    screen += text;
  });
  const [, device] = await until("the prompt", () => screen.match(/(\/dev\/\S+).*Value of PASSWORD/s));
  await until("echo to be off", () => / -echo /.test(spawnSync("stty", ["-aF", device]).stdout));
  terminal.stdin.write(`${STORED}\r`);
  assert.deepEqual(await once(terminal, "close"), [0, null]);
  assert.doesNotMatch(screen, /horse/);
  assert.deepEqual(await typed(), [STORED]);
});

test("bad names and values are refused, and never repeated", async (t) => {
  const { bus, secret } = await setUp(t);
  await bus.start();
  assert.match(secret(["set", "my password"], "x"), /^2: .*letters, digits and _/);
  assert.match(secret(["set", "A"], "\n"), /^2: .*is empty/);
  assert.match(secret(["set", "A"], "x".repeat(20_000)), /^2: .*longer than/);
  assert.match(secret(["set", "A"], Buffer.of(0xff, 0xfe)), /^2: .*UTF-8/);
  const onCommandLine = secret(["set", "A", "-hunter2"], "");
  assert.match(onCommandLine, /^2: .*not taken from the command line/);
  assert.doesNotMatch(onCommandLine, /hunter2/);
  assert.match(secret(["remove", "A"]), /no secret named A/);
});

test("a keyring that is absent, silent or locked is named, with the way round it", async (t) => {
  const { app, bus, secret, doctor } = await setUp(t);
  const absent = /There is no keyring.*SUREFOOT_SECRET_NAME/s;
  assert.match(secret(["set", "A"], "x", { DBUS_SESSION_BUS_ADDRESS: `unix:path=${app.path("no-bus")}` }), absent);
  assert.match(secret(["set", "A"], "x"), /^3: /);
  assert.match(await doctor(), /^skipped: There is no keyring/);

  const daemon = await bus.start();
  assert.match(secret(["set", "PASSWORD"], STORED), /^0: /);
  daemon.kill("SIGSTOP");
  assert.match(await doctor(), /^skipped: The keyring did not answer/);
  daemon.kill("SIGCONT");

  bus.lock();
  assert.match(await doctor(), /^skipped: The keyring is locked.*Unlock it/);
  assert.match(secret(["set", "PASSWORD"], "x"), /^3: .*is locked/);
  assert.equal((await app.run()).code, 2);
});
