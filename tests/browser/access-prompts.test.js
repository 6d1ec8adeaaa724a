// Sign-ins that need more than a page: the browser's own prompt in a real window, and Kerberos.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { test } from "node:test";
import { APPROVE, filesWith, gotIn, inProject, keptOut, PAGE, withBasic } from "./support/access.js";
import { longTest } from "./support/extent.js";
import { freePorts, pause } from "./support/fleet.js";
import { outline } from "./support/recorder.js";
import { serve, until } from "./support/site.js";
import { password, project, useWholeBrowser } from "./support/surefoot.js";
import { startWorkstation, userAt } from "./support/workstation.js";

useWholeBrowser();

test("a sign-in through the browser's own prompt is recorded as a user and a secret", async (t) => {
  const work = project(t);
  const page = `<button data-log="approved" style="width:100%;height:90vh">Approve</button><script>log("shown")</script>`;
  const [site, station] = [
    withBasic(await serve(t, { "/": page }), "tester:walnut-7391"),
    await startWorkstation(t, work),
  ];
  const { child, output, ended } = work.start(["record", site.url, "-o", "test.flow.json"], station.env);
  await until("the recording", () => output.stdout.includes("Recording to") || child.exitCode !== null);
  const user = userAt(station);
  // Nothing tells when the prompt shows, and keys that come before it are lost.
  await until("the sign-in", async () => {
    await pause(1500);
    if (site.attempts.length === 0) await user.type("tester\twalnut-7391\n");
    return site.log.length > 0;
  });
  await user.click(600, 500);
  await until("the click", () => work.readJson("test.flow.json").steps.length > 1);
  child.stdin.write("stop\n");
  assert.match((await ended).stdout, /Supply it in SUREFOOT_SECRET_HTTP_PASSWORD_/);
  assert.deepEqual(outline(work.readJson("test.flow.json")), ["navigate = /", "click Approve"]);
  const log = site.log.splice(0);
  gotIn(await work.run(undefined, password(site, "walnut-7391", "HTTP_PASSWORD")), site, log);
  assert.deepEqual(filesWith(work, "walnut-7391"), []);
});

longTest("the user's Kerberos sign-in goes to the named hosts, and to no others", async (t) => {
  const [work, site, [port]] = [project(t), await serve(t, PAGE), await freePorts(1)];
  const realm = `[libdefaults]\ndefault_realm=QA.TEST\ndns_canonicalize_hostname=false\ndns_lookup_kdc=false\nrdns=false
    [realms]\nQA.TEST={\nkdc=127.0.0.1:${port}\nkdc_listen=127.0.0.1:${port}\nkdc_tcp_listen=127.0.0.1:${port}
    database_name=${work.path("principals")}\nkey_stash_file=${work.path("stash")}\n}\n`;
  const file = work.write("krb5.conf", realm);
  const env = {
    KRB5_CONFIG: file,
    KRB5_KDC_PROFILE: file,
    KRB5CCNAME: work.path("tickets"),
    PATH: `${process.env.PATH}:/usr/sbin`,
  };
  inProject(work, "kdb5_util", "create -s -P made-up", env);
  for (const name of ["tester", "HTTP/localhost"]) inProject(work, "kadmin.local", `addprinc -randkey ${name}`, env);
  inProject(work, "kadmin.local", "ktadd -k tester.keytab tester", env);
  const server = spawn("krb5kdc", ["-n"], { env, stdio: ["ignore", "ignore", "pipe"] });
  t.after(() => server.kill());
  await new Promise((started) => server.stderr.once("data", started));
  inProject(work, "kinit", "-k -t tester.keytab tester", env);

  site.guard = ({ headers }, response) => {
    const ticket = Buffer.from(headers.authorization?.replace("Negotiate ", "") ?? "", "base64");
    return !ticket.includes("QA.TEST") && response.writeHead(401, { "www-authenticate": "Negotiate" }).end("No");
  };
  work.flow({ url: site.otherUrl }, APPROVE);
  const run = (hosts) => work.surefoot(["run", "test.flow.json", "--auth-server-allowlist", hosts], env);
  keptOut(await run("*.corp.test"), site, 1, /asks for a sign-in.*--auth-server-allowlist/s);
  gotIn(await run("localhost"), site);
});
