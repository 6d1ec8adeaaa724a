// Authenticator codes. The OATH Toolkit checks them, and like real servers the site takes each only once.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { filesWith, gotIn, keptOut } from "./support/access.js";
import { exported, runExport } from "./support/exports.js";
import { longTest } from "./support/extent.js";
import { outline, record } from "./support/recorder.js";
import { html, serve } from "./support/site.js";
import { password, passwordName, project } from "./support/surefoot.js";

const KEY = "JBSWY3DPEHPK3PXP";
const PERIOD = 8;
const ADDRESS = `otpauth://totp/Staging:tester?secret=${KEY}&period=${PERIOD}`;
const RECORDED = "314159";

/** The current code and the one before it. */
const accepted = () =>
  String(execFileSync("oathtool", ["--totp", "-b", "-s", PERIOD, "-w", 1, "--now", `${PERIOD} seconds ago`, KEY]));

async function signIn(t, form) {
  const used = new Set();
  const site = await serve(t, {
    "/": `<h1>Enter the code from your app</h1><form method="post" action="/verify">${form}</form>`,
    "/verify": async (request, response) => {
      const code = [...new URLSearchParams(await text(request)).values()].join("");
      const isRight = !used.has(code) && (code === RECORDED || accepted().split("\n").includes(code));
      used.add(code);
      site.log.push(isRight ? "accepted" : "refused");
      response.writeHead(200, { "content-type": "text/html" }).end(html(`<h1>${isRight ? "Welcome" : "Wrong"}</h1>`));
    },
  });
  return site;
}

const boxes = (more) =>
  [1, 2, 3, 4, 5, 6].map((at) => `<input name="d${at}" style="width:24px;height:28px" ${more}>`).join("");
const MOVE_ON = `oninput="this.nextElementSibling ? this.nextElementSibling.focus() : this.form.submit()"`;

async function recordBoxes(t, work) {
  const site = await signIn(t, boxes(`maxlength="1" ${MOVE_ON}`));
  const flow = await record(work, site.url, async (page) => {
    await page.locator("input").first().click();
    await page.keyboard.type(RECORDED, { delay: 60 });
    await page.waitForURL("**/verify");
  });
  site.log.length = 0;
  return { site, flow, env: password(site, ADDRESS, "CODE") };
}

test("a code in boxes is one step, and each run types a code that none has used", async (t) => {
  const work = project(t);
  const { site, flow, env } = await recordBoxes(t, work);
  assert.equal(flow.steps.length, 2);
  assert.match(outline(flow)[1], new RegExp(`^fill .*= secret ${passwordName(site, "CODE")} -> /verify$`));
  for (const _ of [1, 2])
    gotIn(await work.run(["test.flow.json", "--strict", "--har", "a.har"], env), site, ["accepted"]);
  keptOut(await work.run(undefined, password(site, KEY, "CODE")), site, 1, /does not fit the page's 6 boxes/);
  keptOut(await work.run(undefined, password(site, "otpauth://totp/a?secret=0", "CODE")), site, 2, /must be base32/);
  assert.deepEqual([filesWith(work, KEY), filesWith(work, RECORDED)], [[], []]);
});

test("boxes that the user moves through by hand are one step too, and a timesheet's are not", async (t) => {
  const work = project(t);
  const site = await signIn(t, `${boxes(`autocomplete="one-time-code"`)}<button>Verify</button>`);
  site.pages["/"] += `<p>Hours ${boxes("").replaceAll('"d', '"day')}`;
  const flow = await record(work, site.url, async (page) => {
    for (const name of ["day1", "day2"]) await page.locator(`[name=${name}]`).pressSequentially("8");
    for (const [at, digit] of [...RECORDED].entries()) {
      await (at % 2 ? page.keyboard.press("Tab") : page.locator("input").nth(at).click());
      await page.keyboard.type(digit);
    }
    await page.getByRole("button").click();
    await page.waitForURL("**/verify");
  });
  const values = flow.steps.slice(1).map(({ action, value }) => value?.secret ?? value ?? action);
  assert.deepEqual(values, ["8", "8", passwordName(site, "CODE"), "click"]);
  site.log.length = 0;
  gotIn(await work.run(undefined, password(site, ADDRESS, "CODE")), site, ["accepted"]);
});

for (const [format, kind] of Object.entries({ "playwright-ts": test, "playwright-python": longTest })) {
  kind(`an export to ${format} works out the code itself`, async (t) => {
    const work = project(t);
    const { site, env } = await recordBoxes(t, work);
    await runExport(work, await exported(work, "test.flow.json", format), env);
    assert.deepEqual(site.log, ["accepted"]);
  });
}
