// What stands between a tester and an application in a company: certificates, sign-ins and policies.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { chromiumPath, css } from "./surefoot.js";

export const PAGE = { "/": `<button data-log="approved">Approve</button>` };
export const APPROVE = [{ action: "click", target: css("button") }];

/** Has OpenSSL make NAME.pem and NAME.key in the project. Returns them as the options of a TLS server. */
export function certificate(work, name, issuer) {
  const signed = issuer ? `-CA ${issuer}.pem -CAkey ${issuer}.key -addext basicConstraints=CA:FALSE` : "";
  const hosts = "-addext subjectAltName=IP:127.0.0.1,DNS:staging.test";
  const key = `-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout ${name}.key`;
  inProject(work, "openssl", `req -x509 ${key} -out ${name}.pem -days 2 -subj /CN=${name} ${hosts} ${signed}`);
  return { cert: work.read(`${name}.pem`), key: work.read(`${name}.key`) };
}

export const inProject = (work, program, words, env) =>
  execFileSync(program, words.trim().split(" "), { cwd: work.dir, stdio: "pipe", env: { ...process.env, ...env } });

/** Makes a site ask for HTTP Basic. `site.attempts` lists the names and passwords that it was sent. */
export function withBasic(site, expected) {
  site.attempts = [];
  site.guard = (request, response) => {
    const given = request.headers.authorization && atob(request.headers.authorization.slice(6));
    if (given) site.attempts.push(given);
    return given !== expected && response.writeHead(401, { "www-authenticate": 'Basic realm="Staging"' }).end("No");
  };
  return site;
}

/** Asserts that the run passed, and that the site saw its click. */
export function gotIn(result, site, log = ["approved"]) {
  assert.equal(result.code, 0, result.all);
  assert.deepEqual(site.log.splice(0), log);
}

/** Asserts the exit code, what the output says, and that the site saw no click. */
export function keptOut(result, site, code, words) {
  assert.equal(result.code, code, result.all);
  assert.match(result.all, words);
  assert.deepEqual(site.log, []);
}

/** The project's files that hold the text, as it is or in a Basic header. */
export function filesWith(work, text, except = []) {
  const files = readdirSync(work.dir, { recursive: true, withFileTypes: true }).filter((it) => it.isFile());
  const holdsIt = (content) => content.includes(text) || content.includes(btoa(`tester:${text}`));
  return files
    .filter((it) => !except.includes(it.name) && holdsIt(readFileSync(join(it.parentPath, it.name))))
    .map((it) => it.name);
}

/**
 * Gives a program that runs a command as if the machine had these Chromium policies. They are mounted in a namespace
 * of its own, so the machine's stay as they are.
 */
export function underPolicies(work, policies, { name = "managed", program = chromiumPath() } = {}) {
  work.write(`${name}/policies/managed/test.json`, policies);
  const namespace = process.getuid() === 0 ? "--mount" : "--mount --map-root-user";
  const script = `mount --bind "${work.path(name)}" /etc/chromium && exec "${program}" "$@"`;
  return work.write(`${name}.sh`, `#!/bin/sh\nexec unshare ${namespace} sh -c '${script}' sh "$@"\n`, { mode: 0o755 });
}
