import { spawn } from "node:child_process";
import { once } from "node:events";
import { dirname, join } from "node:path";
import { pythonPackages } from "./python.js";
import { sqlite } from "./sqlite.js";

/** The packages of each version. Django 2.2 uses two modules that newer Pythons have dropped. */
const PACKAGES = {
  2.2: ["django==2.2.28", "setuptools<81", "legacy-cgi; python_version >= '3.13'"],
  5.2: ["django>=5.2,<5.3"],
};

/** Serves a new Django admin of this version on loopback. `query` reads its database directly. */
export async function serveDjango(t, work, version, password, ...options) {
  const database = work.path(`django-${version}.sqlite3`);
  const site = join(dirname(new URL(import.meta.url).pathname), "../../fixtures/django_site.py");
  const server = spawn("python3", ["-B", site, database, password, ...options], {
    env: { ...process.env, PYTHONPATH: pythonPackages(`django-${version}`, PACKAGES[version]) },
    stdio: ["ignore", "pipe", "inherit"],
  });
  t.after(() => server.kill());
  const died = once(server, "exit").then(() => Promise.reject(new Error(`Django ${version} did not start`)));
  const [port] = await Promise.race([once(server.stdout, "data"), died]);
  died.catch(() => {});

  return { url: `http://127.0.0.1:${String(port).trim()}`, query: (sql) => sqlite(database, sql) };
}
