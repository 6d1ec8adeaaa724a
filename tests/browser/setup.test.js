// The first things that a new user runs: demo, install and doctor.
import assert from "node:assert/strict";
import { test } from "node:test";
import { serve } from "./support/site.js";
import { project } from "./support/surefoot.js";

test("doctor finds all in order after install", async (t) => {
  const here = project(t);
  await here.surefoot(["install", "--user-data-dir", "profile"]);
  const { code, stdout, all } = await here.surefoot(["doctor", "--json", "--user-data-dir", "profile"]);
  assert.equal(code, 0, all);
  const { ok, checks } = JSON.parse(stdout);
  assert.equal(ok, true);
  assert.deepEqual(
    checks.filter((check) => check.status === "passed").map((check) => check.name),
    ["settings", "storage", "browser", "policies", "extension", "registration", "messaging", "model", "ocr"],
  );
  assert.match(checks[2].message, /\d+\.\d+\.\d+\.\d+/);
});

test("the demo passes, heals and refuses, whatever the user's settings, and calls no model", async (t) => {
  const here = project(t);
  let calls = 0;
  const api = await serve(t, { "/v1/messages": (_, response) => response.writeHead(500).end(String(++calls)) });
  const { code, stdout, all } = await here.surefoot(["demo"], {
    SUREFOOT_VISION_MODEL: "some-model",
    SUREFOOT_VISION_URL: api.url,
    SUREFOOT_BASE_URL: api.url,
    SUREFOOT_TIMEOUT: "1ms",
    SUREFOOT_TEST_ID_ATTRIBUTES: "class",
    ANTHROPIC_API_KEY: "made-up-key",
  });
  assert.equal(code, 0, all);
  assert.equal(calls, 0);

  const [, original, redesign, repurposed, removed] = stdout.split(/^\d\. .*$/m);
  const job = "signed in; approved SO-1042; saved SO-1045 for Quayside Hotel (12 × Oak shelf, express)";
  assert.match(original, /PASSED .*steps: 13 passed\)/);
  assert.ok(original.includes(`server saw: ${job}\n`), original);
  assert.ok(redesign.match(/^ {2}healed /gm).length >= 3, redesign);
  assert.ok(redesign.includes(`server saw: ${job}\n`), redesign);
  assert.match(redesign, /"Sign off".*by a trial, 99%.*sent the recorded request, POST \/orders\/approve/s);
  assert.match(repurposed, /stopped in the browser.*POST \/orders\/reject.*server saw: signed in\n/s);
  assert.match(removed, /failed +5\. Click button "Approve"/);
  // The look-alike was really reached, and then refused.
  assert.match(removed, /selectors: .*SO-1043/);
  assert.match(removed, /server saw: signed in\n/);

  const reports = [...stdout.matchAll(/Report: (.*)/g)].map(([, file]) => here.read(file));
  assert.equal(reports.length, 4);
  assert.ok(![all, ...reports].some((text) => text.includes("sandpiper")));
});

test("the demo names a missing browser", async (t) => {
  const here = project(t);
  const { code, stderr } = await here.surefoot(["demo"], { SUREFOOT_BROWSER: here.path("no-browser") });
  assert.equal(code, 3);
  assert.match(stderr, /no-browser/);
});
