// Getting into an application: real TLS, HTTP Basic, a real proxy, and what the browser tells the page.
import assert from "node:assert/strict";
import { mkdirSync } from "node:fs";
import { test } from "node:test";
import { APPROVE, certificate, filesWith, gotIn, inProject, keptOut, PAGE, withBasic } from "./support/access.js";
import { exported, runExport } from "./support/exports.js";
import { longTest } from "./support/extent.js";
import { startWorker } from "./support/fleet.js";
import { record } from "./support/recorder.js";
import { proxy } from "./support/services.js";
import { serve, until } from "./support/site.js";
import { css, password, passwordName, project, useWholeBrowser } from "./support/surefoot.js";

useWholeBrowser();

const PASSWORD = "walnut-7391";
const run = (work, args = [], env = {}) => work.surefoot(["run", "test.flow.json", ...args], env);
const approve = (page) => page.getByRole("button").click();

test("a certificate is checked by default, trusted with --ca-file, and the recording keeps that", async (t) => {
  const work = project(t);
  certificate(work, "company");
  const site = await serve(t, PAGE, {}, certificate(work, "staging", "company"));
  inProject(work, "openssl", "x509 -in company.pem -outform DER -out company.cer");
  keptOut(
    await work.surefoot(["record", site.url, "-o", "a.flow.json"], wrapped(work)),
    site,
    2,
    /not trusted.*--ca-file/s,
  );
  await record(work, site.url, approve, { args: ["--ca-file", "company.cer"] });
  site.log.length = 0;
  work.remove("company.cer");
  gotIn(await run(work), site);
  keptOut(
    await run(work, ["--base-url", site.otherUrl]),
    site,
    1,
    /not valid for this address.*--ignore-https-errors/s,
  );
  gotIn(await run(work, ["--base-url", site.otherUrl, "--ignore-https-errors"]), site);
});

/** The environment in which `record` starts a browser without a window. */
const wrapped = (work) => ({
  SUREFOOT_BROWSER: work.write("hidden.sh", `#!/bin/sh\nexec chromium --headless "$@"`, { mode: 0o755 }),
});

test("one flow's trust does not reach another in the same suite, and a link's failure names its cause", async (t) => {
  const work = project(t);
  const site = await serve(t, PAGE, {}, certificate(work, "staging"));
  const plain = await serve(t, { "/": `<a href="${site.url}">Staging</a>` });
  work.flow(site, APPROVE, { use: { ignoreHTTPSErrors: true } }, "flows/a.flow.json");
  work.flow(plain, [{ action: "click", target: css("a") }], {}, "flows/b.flow.json");
  const { runs } = await work.run(["flows"]);
  assert.deepEqual([runs.map((it) => it.status), site.log], [["passed", "failed"], ["approved"]]);
  assert.match(runs[1].steps[1].failure.remedy, /--ca-file/);
});

test("a client certificate from a file goes to its own origin, and the server is still checked", async (t) => {
  const work = project(t);
  const { cert: ca } = certificate(work, "company");
  const tls = { ...certificate(work, "staging", "company"), ca, requestCert: true };
  const [site, other] = [await serve(t, {}, {}, tls), await serve(t, PAGE, {}, { ...tls, rejectUnauthorized: false })];
  site.pages = { "/": `${PAGE["/"]}<img src="${other.url}/logo">` };
  const shown = { site: new Set(), other: new Set() };
  for (const [name, server] of Object.entries({ site, other })) {
    server.guard = ({ socket }) => void shown[name].add(socket.getPeerCertificate().subject?.CN);
  }
  certificate(work, "tester", "company");
  certificate(work, "stranger");
  inProject(
    work,
    "openssl",
    `pkcs12 -export -in tester.pem -inkey tester.key -out tester.pfx -passout pass:${PASSWORD}`,
  );
  work.flow(site, APPROVE);
  const [trust, locked] = [["--ca-file", "company.pem"], password(site, PASSWORD, "CERTIFICATE_PASSWORD")];
  const showing = (which, more = trust, env = {}) => run(work, [...more, "--client-certificate", which], env);

  keptOut(await run(work, trust), site, 1, /wants a client certificate.*--client-certificate/s);
  keptOut(await showing("tester.pfx"), site, 2, /tester.pfx does not open.*SUREFOOT_SECRET_CERTIFICATE_PASSWORD/s);
  keptOut(await showing("tester.pem,tester.key", []), site, 1, /not trusted.*--ca-file/s);
  keptOut(await showing("stranger.pem,stranger.key"), site, 1, /could not be opened/);
  gotIn(await showing("tester.pfx", trust, locked), site);
  // Without extensions, older releases of OpenSSL issue a certificate of version 1, and companies still have those.
  inProject(work, "openssl", "req -new -key tester.key -subj /CN=tester -out old.csr");
  inProject(work, "openssl", "x509 -req -in old.csr -CA company.pem -CAkey company.key -days 2 -out old.pem");
  gotIn(await showing("old.pem,tester.key"), site);
  keptOut(await showing("tester.pem,stranger.key"), site, 2, /cannot be used/);
  assert.deepEqual(shown, { site: new Set(["tester"]), other: new Set([undefined]) });
});

test("a client certificate is chosen from the system's store", async (t) => {
  const work = project(t);
  const { cert: ca } = certificate(work, "company");
  const site = await serve(t, PAGE, {}, { ...certificate(work, "staging", "company"), ca, requestCert: true });
  const shown = new Set();
  site.guard = ({ socket }) => void shown.add(socket.getPeerCertificate().subject.CN);
  mkdirSync(work.path("user/.pki/nssdb"), { recursive: true });
  inProject(work, "certutil", "-N --empty-password -d sql:user/.pki/nssdb");
  for (const name of ["clerk", "manager"]) {
    certificate(work, name, "company");
    inProject(work, "openssl", `pkcs12 -export -in ${name}.pem -inkey ${name}.key -out ${name}.pfx -passout pass:x`);
    inProject(work, "pk12util", `-i ${name}.pfx -W x -d sql:user/.pki/nssdb`);
  }
  work.flow(site, APPROVE);
  work.write("surefoot.toml", 'ca_file = "company.pem"\nclient_certificate = "CN=clerk"');
  gotIn(await run(work, [], { HOME: work.path("user") }), site);
  gotIn(await run(work, ["--client-certificate", "CN=manager"], { HOME: work.path("user") }), site);
  assert.deepEqual([...shown], ["clerk", "manager"]);
});

test("a password in an address signs in to that origin only, is tried once, and is kept nowhere", async (t) => {
  const [work, other] = [project(t), withBasic(await serve(t, {}), "nobody")];
  const page = `${PAGE["/"]}<script>fetch("/stock").then(({ status }) => log(status))</script>`;
  const site = withBasic(await serve(t, { "/": page, "/stock": "12" }), `tester:${PASSWORD}`);
  const withUser = site.url.replace("//", `//tester:${PASSWORD}@`);
  const use = async (page) => (await until("the stock", () => site.log.length)) && approve(page);
  const flow = await record(work, withUser, use);
  const [secret, log] = [passwordName(site, "HTTP_PASSWORD"), site.log.splice(0)];
  assert.deepEqual(flow.use, { httpCredentials: [{ origin: "/", username: "tester", password: { secret } }] });

  site.pages["/"] += `<img src="${other.url}/logo">`;
  keptOut(await run(work), site, 2, new RegExp(`SUREFOOT_SECRET_${secret}`));
  site.attempts.length = 0;
  keptOut(await run(work, [], password(site, "wrong", "HTTP_PASSWORD")), site, 1, /accepted none.*--http-credentials/s);
  assert.deepEqual(
    site.attempts.filter((it, at) => at === 0 || it !== site.attempts[0]),
    ["tester:wrong"],
  );
  const results = [await run(work, ["--har", "a.har", "--verbose"], password(site, PASSWORD, "HTTP_PASSWORD"))];
  gotIn(results[0], site, log);
  work.flow(site, APPROVE);
  keptOut(await run(work), site, 1, /asks for a sign-in.*--http-credentials/s);
  results.push(await run(work, ["--base-url", withUser, "--trace", "a.zip", "--verbose"]));
  gotIn(results[1], site, log);
  const queued = await work.surefoot(["queue", "add", "test.flow.json", "--base-url", withUser]);
  keptOut(queued, site, 2, /a job carries no secret/);
  const unescaped = site.url.replace("//", `//tester:a#${PASSWORD}@`);
  for (const words of [
    ["record", unescaped, "-o", "x.flow.json"],
    ["run", "test.flow.json", "--base-url", unescaped],
    ["run", "test.flow.json", "--proxy", unescaped],
  ]) {
    results.push(await work.surefoot(words));
    keptOut(results.at(-1), site, 2, /%23/);
  }
  assert.ok(![...results, queued].some(({ all }) => all.includes(PASSWORD)));
  assert.deepEqual([filesWith(work, PASSWORD), other.attempts], [[], []]);
});

test("a proxy is signed in to, from the flag and from the environment, for HTTP and HTTPS", async (t) => {
  const [work, office] = [project(t), await proxy(t, PASSWORD)];
  const [site, secure] = [await serve(t, PAGE), await serve(t, PAGE, {}, certificate(work, "staging"))];
  const behind = ({ url }) => ["--base-url", url.replace("127.0.0.1", "staging.test"), "--ca-file", "staging.pem"];
  work.flow(site, APPROVE);
  const secret = password(office, PASSWORD, "PROXY_PASSWORD");
  keptOut(await run(work, [...behind(site), "--proxy", office.url]), site, 3, /proxy asks for a sign-in.*--proxy/s);
  gotIn(await run(work, [...behind(secure), "--proxy", office.as("tester")], secret), secure);
  const result = await run(work, [...behind(site), "--verbose"], { http_proxy: office.as(`tester:${PASSWORD}`) });
  gotIn(result, site);
  assert.deepEqual([filesWith(work, PASSWORD), result.all.includes(PASSWORD)], [[], false]);

  certificate(work, "tester");
  const both = ["--proxy", office.as("tester"), "--client-certificate", "tester.pem,tester.key"];
  gotIn(await run(work, [...behind(secure), ...both], secret), secure);
  const count = office.requests().length;
  gotIn(await run(work, ["--proxy", office.url, "--proxy-bypass", "127.0.0.1"]), site);
  assert.ok(!office.requests().slice(count).join().includes(site.url));
  assert.deepEqual(
    office.requests().filter((it) => !/staging\.test|127\.0\.0\.1/.test(it)),
    [],
    "The browser asks for nothing of its own.",
  );
});

/** A site behind HTTP Basic and a header, which logs what the browser tells it. */
async function curious(t) {
  const other = await serve(t, {});
  other.guard = ({ headers }) => void (headers["x-tenant"] && site.log.push("The header went elsewhere."));
  const site = withBasic(await serve(t, {}), `tester:${PASSWORD}`);
  site.pages["/tenant"] = ({ headers }, response) => response.end(`${headers["x-tenant"]} ${headers["x-api-key"]}`);
  site.pages["/away"] = (_, response) => response.writeHead(302, { location: `${other.url}/logo` }).end();
  site.pages["/"] = `<img src="/away"><button onclick="tell()">Tell</button><output></output><script>
    async function tell() {
      const { coords } = await new Promise((done) => navigator.geolocation.getCurrentPosition(done));
      const { state } = await navigator.permissions.query({ name: "microphone" });
      const isDark = matchMedia("(prefers-color-scheme: dark)").matches;
      log([await (await fetch("/tenant")).text(), coords.latitude, state, isDark, navigator.userAgent].join());
      document.querySelector("output").textContent = "Told";
    }</script>`;
  const flags = ["--http-credentials", "tester", "--header", "X-Tenant: north", "--header", "X-Api-Key"];
  flags.push(
    "--geolocation",
    "-33.9,18.4",
    "--permissions",
    "microphone",
    "--color-scheme",
    "dark",
    "--user-agent",
    "Kiosk/2",
  );
  const env = { ...password(site, PASSWORD, "HTTP_PASSWORD"), ...password(site, "made-up-key", "X_API_KEY") };
  const steps = [...APPROVE, { action: "assertText", text: "Told", target: css("output") }];
  return { site, flags, env, steps, log: ["north made-up-key,-33.9,granted,true,Kiosk/2"] };
}

test("the options reach a run, a worker and an export, and headers stay with their origin", async (t) => {
  const [work, { site, flags, env, steps, log }] = [project(t), await curious(t)];
  work.flow(site, steps);
  gotIn(await run(work, flags, env), site, log);
  await startWorker(work, [], env);
  gotIn(await work.surefoot(["queue", "add", "test.flow.json", "--wait", ...flags]), site, log);
  // Playwright repeats a route's headers after a redirect.
  site.pages["/away"] = "";
  await runExport(work, await exported(work, "test.flow.json", "playwright-ts", ...flags), env);
  assert.deepEqual(site.log, log);
});

longTest("the options reach an export in Python", async (t) => {
  const [work, { site, flags, env, steps, log }] = [project(t), await curious(t)];
  site.pages["/away"] = "";
  work.flow(site, steps);
  await runExport(work, await exported(work, "test.flow.json", "playwright-python", ...flags), env);
  assert.deepEqual(site.log, log);
});

test("a browser without a window does not say so, and a service worker's requests get the header too", async (t) => {
  const work = project(t);
  const site = await serve(t, {
    "/": `<script>navigator.serviceWorker.register("/worker.js");
      navigator.serviceWorker.oncontrollerchange = async () => {
        log([await (await fetch("/stock")).text(), navigator.userAgent, navigator.userAgentData.brands.length > 0]);
        document.body.innerHTML = "<h1>Ready</h1>";
      }</script><body>`,
    "/worker.js": `onactivate = () => clients.claim(); onfetch = (event) =>
      event.request.url.endsWith("/stock") && event.respondWith(fetch("/relayed"));`,
    "/relayed": ({ headers }, response) => response.end(`${headers["x-tenant"]} ${headers["user-agent"]}`),
  });
  work.flow(site, [{ action: "assertText", text: "Ready", target: css("h1") }]);
  const result = await run(work, ["--header", "X-Tenant: north"]);
  assert.equal(result.code, 0, result.all);
  assert.match(site.log[0], /^north Mozilla.* Chrome\/.*,Mozilla.* Chrome\/.*,true$/);
});

test("a permission that is granted while recording is kept", async (t) => {
  const work = project(t);
  const ask = `navigator.permissions.query({ name: 'camera' }).then(({ state }) => log(state))`;
  const site = await serve(t, { "/": `<button onclick="${ask}">Scan</button>` });
  const flow = await record(work, site.url, async (page) => {
    await page.context().grantPermissions(["camera"]);
    await approve(page);
    await until("the permission", () => work.readJson("test.flow.json").use && site.log.splice(0).length);
  });
  assert.deepEqual(flow.use, { permissions: ["camera"] });
  gotIn(await run(work), site, ["granted"]);
});

test("a saved sign-in holds IndexedDB and partitioned cookies, and works without any cookie", async (t) => {
  const work = project(t);
  const store = (work) => `const opening = indexedDB.open("auth", 3);
    opening.onupgradeneeded = () => opening.result.createObjectStore("users", { keyPath: "id" }).createIndex("mail", "mail");
    opening.onsuccess = async () => { ${work} }`;
  const users = `opening.result.transaction("users", "readwrite").objectStore("users")`;
  const show = (text) => `document.body.innerHTML = "<h1>" + ${text} + "</h1>"`;
  const site = await serve(t, {
    "/": `<body><script>${store(`const key = await crypto.subtle.generateKey({ name: "HMAC", hash: "SHA-256" }, false, ["sign"]);
      ${users}.put({ id: 2, key });
      ${users}.put({ id: 1, mail: "a@b", since: new Date(5), roles: new Set(["qa"]), salt: Uint8Array.of(7) }).onsuccess = () => ${show(1)}`)}</script>`,
    "/me": `<body><script>${store(`${users}.index("mail").get("a@b").onsuccess = ({ target: { result: it } }) =>
      ${show("[+it.since, ...it.roles, ...it.salt]")}`)}</script>`,
  });
  const shows = (text) => ({ action: "assertText", text, target: css("h1") });
  work.flow(site, [shows("1")], {}, "in.flow.json");
  work.write("test.flow.json", {
    version: 1,
    baseUrl: site.url,
    steps: [{ action: "navigate", url: "/me" }, shows("5,qa,7")],
  });
  const saved = await work.surefoot(["run", "in.flow.json", "--save-state", "state.json"]);
  assert.match(saved.stderr, /cannot restore a CryptoKey in the IndexedDB store auth\/users/);
  assert.deepEqual(work.readJson("state.json").cookies, []);
  gotIn(await run(work, ["--state", "state.json"]), site, []);

  const cookie = { "set-cookie": "widget=7; Secure; SameSite=None; Partitioned; Path=/" };
  site.pages["/set"] = (_, response) => response.writeHead(200, cookie).end();
  site.pages["/read"] = ({ headers }, response) => response.end(void site.log.push(headers.cookie ?? "none"));
  site.pages["/"] = `<iframe src="${site.otherUrl}/set"></iframe><h1>1</h1>`;
  site.pages["/me"] = `<iframe src="${site.otherUrl}/read"></iframe>`;
  await work.surefoot(["run", "in.flow.json", "--save-state", "state.json"]);
  const steps = [`${site.url}/me`, `${site.otherUrl}/read`].map((url) => ({ action: "navigate", url }));
  work.write("test.flow.json", { version: 1, steps });
  gotIn(await run(work, ["--state", "state.json"]), site, ["widget=7", "none"]);
});
