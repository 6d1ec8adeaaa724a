// Starts one version of an application on loopback, with a fresh copy of its data.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { freePorts } from "../../browser/support/fleet.js";
import { until } from "../../browser/support/site.js";
import { cached, run } from "./install.js";

/** The password of every account that the benchmark makes. */
export const PASSWORD = "Kingfisher-71q";

/** Calls `use` with a running instance, and stops it afterwards. `version` is "recorded" or "later". */
export async function withInstance(application, version, use) {
  const installed = await application.install(version);
  const seed = (folder) => application.create({ version, installed, folder });
  const template = await cached(`${application.id}-${version}-data`, seed);
  const [folder, [port]] = [mkdtempSync(join(tmpdir(), "surefoot-app-")), await freePorts(1)];
  cpSync(template, folder, { recursive: true, preserveTimestamps: true });
  chmodSync(folder, 0o755);
  const instance = { version, installed, folder, port, url: `http://127.0.0.1:${port}` };
  const { command, env, isUnprivileged } = await application.command(instance);
  const user = isUnprivileged && process.getuid() === 0 ? { uid: 65534, gid: 65534 } : {};
  if (user.uid) run("chown", ["-R", `${user.uid}:${user.gid}`, folder]);

  // A group of its own lets one signal end the server's children too, such as a notebook's kernel.
  const options = { cwd: folder, env: { PATH: process.env.PATH, HOME: folder, ...env }, detached: true, ...user };
  const server = spawn(command[0], command.slice(1), options);
  const ended = once(server, "exit");
  let said = "";
  const note = (text) => {
    said = (said + text).slice(-4000);
  };
  for (const stream of [server.stdout, server.stderr]) stream.on("data", note);
  try {
    await until(application.name, () => {
      if (server.exitCode !== null) throw new Error(`${application.name} did not start:\n${said}`);
      return fetch(instance.url, { redirect: "manual" }).catch(() => false);
    });
    return await use(instance);
  } finally {
    if (server.exitCode === null) process.kill(-server.pid, "SIGKILL");
    await ended;
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  }
}
