import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { until } from "./site.js";

/**
 * Starts a private D-Bus session bus that launches no services automatically. `start` runs a real GNOME Keyring on it,
 * and `env` makes a process use the bus and the keyring.
 */
export async function privateBus(t) {
  const dir = mkdtempSync(join(tmpdir(), "surefoot-bus-"));
  const address = `unix:path=${join(dir, "bus")}`;
  const isolated = { PATH: process.env.PATH, HOME: dir, XDG_RUNTIME_DIR: dir, DBUS_SESSION_BUS_ADDRESS: address };
  const children = [];
  const launch = (program, args) => {
    const child = spawn(program, args, { env: isolated, stdio: ["pipe", "pipe", "ignore"] });
    children.push({ child, ended: once(child, "exit") });
    return child;
  };
  t.after(async () => {
    for (const { child } of children) child.kill("SIGKILL");
    await Promise.all(children.map(({ ended }) => ended));
    rmSync(dir, { recursive: true, force: true });
  });
  const call = (service, path, ...rest) =>
    execFileSync("dbus-send", [`--bus=${address}`, "--print-reply", `--dest=${service}`, path, ...rest], {
      env: isolated,
      encoding: "utf8",
    });
  const secrets = (method, argument) =>
    call("org.freedesktop.secrets", "/org/freedesktop/secrets", `org.freedesktop.Secret.Service.${method}`, argument);

  writeFileSync(
    join(dir, "bus.conf"),
    `<busconfig><type>session</type><listen>${address}</listen><policy context="default">
      <allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>`,
  );
  const bus = launch("dbus-daemon", ["--nofork", "--print-address", `--config-file=${join(dir, "bus.conf")}`]);
  await once(bus.stdout, "data");

  return {
    env: { DBUS_SESSION_BUS_ADDRESS: address, SUREFOOT_KEYRING: "" },
    /** Returns the daemon's process. */
    async start() {
      mkdirSync(join(dir, "keyring"), { mode: 0o700 });
      const daemon = launch("gnome-keyring-daemon", ["--foreground", "--unlock", "--components=secrets"]);
      daemon.stdin.end("the keyring's own password");
      const names = () => call("org.freedesktop.DBus", "/", "org.freedesktop.DBus.ListNames");
      await until("the Secret Service", () => names().includes("org.freedesktop.secrets"));
      await until("the login keyring", () => secrets("ReadAlias", "string:default").includes("collection/login"));
      return daemon;
    },
    lock() {
      assert.match(secrets("Lock", "array:objpath:/org/freedesktop/secrets/collection/login"), /collection\/login/);
    },
  };
}
