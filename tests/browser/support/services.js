// Real servers of other makers, each on loopback with a folder of its own, until the test ends.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { pipeline } from "node:stream";
import { freePorts, pause } from "./fleet.js";
import { until } from "./site.js";
import { binary } from "./surefoot.js";

function find(program, folders) {
  const found = [...process.env.PATH.split(delimiter), ...folders].map((it) => join(it, program)).find(existsSync);
  return found ?? assert.fail(`${program} is missing. Run scripts/test, which installs it.`);
}

/** A process that can be stopped and started again. */
function service(t, folder, command, options, signal, isReady) {
  let child;
  const self = {
    async start() {
      let said = "";
      child = spawn(command[0], command.slice(1), { cwd: folder, stdio: ["ignore", "ignore", "pipe"], ...options });
      child.stderr.on("data", (text) => {
        said += text;
      });
      await until(command[0], () => (child.exitCode === null ? isReady(said) : assert.fail(said)));
    },
    async stop() {
      if (child.kill(signal)) await once(child, "exit");
    },
  };
  t.after(async () => {
    await self.stop();
    rmSync(folder, { recursive: true, force: true });
  });
  return self;
}

/** Starts PostgreSQL. `stop` simulates a crash. `url` logs in as a user who owns one database and nothing else. */
export async function postgres(t) {
  const debian = "/usr/lib/postgresql";
  const versions = existsSync(debian) ? readdirSync(debian).map((version) => join(debian, version, "bin")) : [];
  const program = (name) => find(name, versions);
  const [folder, [port]] = [mkdtempSync(join(tmpdir(), "surefoot-postgres-")), await freePorts(1)];
  // PostgreSQL refuses to run as root.
  const user = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : {};
  if (user.uid) chownSync(folder, user.uid, user.gid);
  const run = (name, ...args) => execFileSync(program(name), args, { cwd: folder, encoding: "utf8", ...user });
  run(
    "initdb",
    "-D",
    "data",
    "-U",
    "admin",
    "-E",
    "UTF8",
    "--no-locale",
    "--no-sync",
    "--auth-local=trust",
    "--auth-host=scram-sha-256",
  );
  const command = [program("postgres"), "-D", "data", "-p", port, "-h", "127.0.0.1", "-k", folder];
  const self = service(t, folder, command, user, "SIGQUIT", (said) => said.includes("ready to accept connections"));
  await self.start();
  const psql = (database, text) =>
    run("psql", "-XAt", "-h", folder, "-p", port, "-U", "admin", "-c", text, database).trim();
  psql("postgres", "CREATE USER qa PASSWORD 'made-up/password'");
  psql("postgres", "CREATE DATABASE tests OWNER qa");
  return {
    ...self,
    url: `postgres://qa:made-up%2Fpassword@127.0.0.1:${port}/tests`,
    sql: (text) => psql("tests", text),
  };
}

/** Starts PgBouncer before a database from `postgres`, and gives the address to use in its place. */
export async function pgbouncer(t, database, mode) {
  const [folder, [port], url] = [
    mkdtempSync(join(tmpdir(), "surefoot-pool-")),
    await freePorts(1),
    new URL(database.url),
  ];
  const user = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : {};
  if (user.uid) chownSync(folder, user.uid, user.gid);
  const pool = `listen_addr=127.0.0.1\nlisten_port=${port}\nunix_socket_dir=\npool_mode=${mode}\nauth_type=scram-sha-256`;
  writeFileSync(join(folder, "users"), `"${url.username}" "${decodeURIComponent(url.password)}"\n`);
  writeFileSync(
    join(folder, "pool.ini"),
    `[databases]\n*=host=127.0.0.1 port=${url.port}\n[pgbouncer]\n${pool}\nauth_file=users\n`,
  );
  const command = [find("pgbouncer", ["/usr/sbin"]), "pool.ini"];
  await service(t, folder, command, user, "SIGKILL", (said) => said.includes("process up")).start();
  return database.url.replace(`:${url.port}/`, `:${port}/`);
}

/**
 * Starts Tinyproxy, which asks for the user `tester` and this password. It reaches only this machine, where it also
 * finds the host `staging.test`. `requests()` lists what it was asked for.
 */
export async function proxy(t, password) {
  const [folder, [port, own]] = [mkdtempSync(join(tmpdir(), "surefoot-proxy-")), await freePorts(2)];
  // Tinyproxy has no list of hosts, so it hands that name to a second proxy, which takes every name for loopback.
  const second = createServer((asked, answer) => {
    const { port, pathname, search } = new URL(asked.url);
    const options = { host: "127.0.0.1", port, path: pathname + search, method: asked.method, headers: asked.headers };
    const back = (reply) => reply.pipe(answer.writeHead(reply.statusCode, reply.headers));
    asked.pipe(request(options, back)).on("error", () => answer.destroy());
  });
  second.on("connect", ({ url }, client) => {
    client.write("HTTP/1.1 200 OK\r\n\r\n");
    pipeline(client, connect(url.split(":")[1], "127.0.0.1"), client, () => {});
  });
  t.after(() => second.close().closeAllConnections());
  await once(second.listen(own, "127.0.0.1"), "listening");
  writeFileSync(join(folder, "hosts"), "127.0.0.1\nstaging.test\n");
  const lines = [`Port ${port}`, "Listen 127.0.0.1", `BasicAuth tester ${password}`, 'LogFile "log"', "LogLevel Info"];
  lines.push('Filter "hosts"', "FilterDefaultDeny Yes", `Upstream http 127.0.0.1:${own} "staging.test"`);
  writeFileSync(join(folder, "proxy.conf"), `${lines.join("\n")}\n`);
  const log = () => (existsSync(join(folder, "log")) ? readFileSync(join(folder, "log"), "utf8") : "");
  const command = [find("tinyproxy", []), "-d", "-c", "proxy.conf"];
  await service(t, folder, command, {}, "SIGKILL", () => log().includes("Accepting connections")).start();
  return {
    url: `http://127.0.0.1:${port}`,
    as: (user) => `http://${user}@127.0.0.1:${port}`,
    requests: () => [...log().matchAll(/Request \(.*?\): (\w+ \S+)/g)].map(([, line]) => line),
  };
}

/**
 * Starts SeaweedFS as an S3 server that checks signatures. It allows anonymous reads, as a CDN would. `env` configures
 * Surefoot to use it.
 */
export async function s3(t) {
  const [folder, ports] = [mkdtempSync(join(tmpdir(), "surefoot-s3-")), await freePorts(8)];
  const [accessKey, secretKey] = ["made-up-id", "made-up-secret-key"];
  const identities = [
    { name: "qa", credentials: [{ accessKey, secretKey }], actions: ["Admin", "Read", "Write", "List"] },
    { name: "anonymous", actions: ["Read", "List"] },
  ];
  writeFileSync(join(folder, "s3.json"), JSON.stringify({ identities }));
  const parts = ["s3", "filer", "master", "volume"];
  const command = [
    find("weed", [join(dirname(binary), "../tools/bin")]),
    ...["server", "-dir=.", "-ip=127.0.0.1", "-master.telemetry=false", "-master.peers=none", "-volume.max=20"],
    ...["-master.volumeSizeLimitMB=16", "-volume.minFreeSpace=0", "-s3", "-s3.config=s3.json", "-s3.port.iceberg=0"],
    ...["s3", "filer"].map((part) => `-${part}.localSocket=${join(folder, part)}.sock`),
    ...parts.flatMap((part, at) => [`-${part}.port=${ports[at]}`, `-${part}.port.grpc=${ports[at + 4]}`]),
  ];
  const [endpoint, filer] = ports.map((port) => `http://127.0.0.1:${port}`);
  const isReady = async () => {
    await pause(200);
    // Writing a file creates the bucket, and proves that a storage volume is ready.
    const body = new FormData();
    body.set("file", new Blob(["x".repeat(5000)]), "ready");
    const answers = await Promise.allSettled([
      fetch(`${filer}/buckets/shots/`, { method: "POST", body }),
      fetch(`${endpoint}/shots/ready`),
    ]);
    return answers.every((answer) => answer.value?.ok);
  };
  const self = service(
    t,
    folder,
    command,
    { env: { PATH: process.env.PATH, HOME: folder, TMPDIR: folder } },
    "SIGKILL",
    isReady,
  );
  await self.start();
  return {
    ...self,
    async keys() {
      const listing = await (await fetch(`${endpoint}/shots?list-type=2&prefix=qa/`)).text();
      return [...listing.matchAll(/<Key>qa\/(.*?[^/])<\/Key>/g)].map(([, key]) => key);
    },
    env: {
      SUREFOOT_STORAGE_URL: "s3://shots/qa",
      SUREFOOT_STORAGE_ENDPOINT: endpoint,
      SUREFOOT_STORAGE_CDN_URL: `${endpoint}/shots/qa/`,
      AWS_ACCESS_KEY_ID: accessKey,
      AWS_SECRET_ACCESS_KEY: secretKey,
    },
  };
}
