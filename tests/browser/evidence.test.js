import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import Ajv from "ajv";
import har from "har-schema";
import { PNG } from "pngjs";
import { launchChromium } from "./support/chromium.js";
import { serve } from "./support/site.js";
import { css, project } from "./support/surefoot.js";

async function open(t, file) {
  const browser = await launchChromium(t);
  const page = await browser.newPage();
  await page.goto(pathToFileURL(file).href);
  return page;
}

test("a suite leaves JUnit, HAR, a trace and one portable report, with no credential in any", async (t) => {
  const password = 'p&ss"<zq-word';
  const site = await serve(t, {
    "/": `
      <link rel="stylesheet" href="/look.css"><h1>Orders</h1>
      <form method="post" action="/in?api_key=zq-key&page=2">
        <input name="user"> <input name="word" type="password"> <input name="csrf" type="hidden" value="zq-csrf">
        <button>Sign in</button>
      </form>`,
    "/look.css": "h1 { color: rgb(1, 2, 3) }",
    "/in": (_, response) =>
      response.writeHead(303, { location: "/home#access_token=zq-token", "set-cookie": "sid=zq-cookie" }).end(),
    "/home": `
      <link rel="stylesheet" href="/look.css"><h1>Home</h1><input id="note"><iframe src="/"></iframe>
      <div><template shadowrootmode="open"><b>In the shadow</b></template></div>
      <button onclick="load()">Load</button>
      <script>
        history.replaceState(null, "", "/home");
        log("home");
        function load() {
          const body = JSON.stringify({ id: 7, auth: { refresh: "zq-refresh" } });
          fetch("/missing?token=zq-query", { method: "POST", body, headers: { Authorization: "Basic zq-basic" } });
          console.error("<b>Bad</b>", { id: 7 });
          throw new TypeError("Worse");
        }
      </script>`,
  });
  const work = project(t);
  work.flow(site, [], { name: "Opens" }, "a.flow.json");
  const steps = [
    { action: "fill", value: "ada", target: css("[name=user]") },
    { action: "fill", value: { secret: "PASSWORD" }, target: css("[name=word]") },
    { action: "click", target: css("button") },
    { action: "fill", value: { secret: "PASSWORD" }, target: css("#note") },
    { action: "click", target: css("button") },
    { action: "assertText", text: "<Orders>\u0001", timeout: 200, target: css("h1") },
  ];
  work.flow(site, steps, { name: 'Loads "<&>"', tags: ["smoke"] }, "b.flow.json");
  const files = [
    "--junit",
    "out/junit.xml",
    "--html",
    "out/suite.html",
    "--har",
    "out/all.har",
    "--trace",
    "out/all.zip",
  ];
  const result = await work.run([".", ...files], { SUREFOOT_SECRET_PASSWORD: password });
  assert.equal(result.code, 1, result.all);

  const [loads, failed] = result.runs[1].steps.slice(-2);
  assert.equal(loads.consoleErrors[0], "<b>Bad</b> {id: 7}");
  assert.match(loads.consoleErrors[1], /^Uncaught TypeError: Worse\n\s+at load/);
  const missing = `${site.url}/missing?token=REMOVED`;
  assert.deepEqual(loads.failedRequests, [{ method: "POST", url: missing, status: 404, error: null }]);
  assert.ok(failed.offsetMs >= loads.offsetMs + loads.durationMs);

  const archive = work.readJson("out/all.har");
  const ajv = new Ajv({ strict: false, validateSchema: false, validateFormats: false, unicodeRegExp: false });
  ajv.addSchema(Object.values(har));
  assert.ok(ajv.validate("har.json", archive), ajv.errorsText());
  const [form, json] = archive.log.entries.filter(({ request }) => request.method === "POST");
  assert.deepEqual(
    [archive.log.pages.length, form.request.url, form.response.status, form.request.postData.text],
    [2, `${site.url}/in?api_key=REMOVED&page=2`, 303, "user=ada&word=[secret]&csrf=REMOVED"],
  );
  assert.equal(json.request.postData.text, '{"id":7,"auth":"REMOVED"}');

  const read = `
import json, sys, zipfile, xml.etree.ElementTree as xml
cases = [[case.get("name"), case.get("classname"), [f.get("message") for f in case.iter("failure")]]
         for case in xml.parse("out/junit.xml").iter("testcase")]
trace = zipfile.ZipFile("out/all.zip")
output = "".join(it.text for it in xml.parse("out/junit.xml").iter("system-out"))
json.dump([cases, output, {name: trace.read(name).decode("latin1") for name in trace.namelist()}], sys.stdout)`;
  const [cases, output, trace] = JSON.parse(
    execFileSync("python3", ["-c", read], { cwd: work.dir, maxBuffer: 1 << 26 }),
  );
  assert.deepEqual(cases[0], ["Opens", "a", []]);
  assert.match(cases[1].join(), /^Loads "<&>",b,Step 7, .*<Orders>/);
  const [, attached] = output.match(/\[\[ATTACHMENT\|(out\/junit-attachments\/.*?)]]/);
  assert.ok(existsSync(work.path(attached)), attached);
  for (const name of ["report.html", "network.har", failed.snapshot, failed.after.file]) {
    assert.ok(trace[`runs/${result.runs[1].id}/${name}`], name);
  }
  const written = { ...trace, har: work.read("out/all.har"), junit: work.read("out/junit.xml"), all: result.all };
  for (const [name, text] of Object.entries(written)) assert.deepEqual(text.match(/zq-[a-z]{3,}/g), null, name);

  rmSync(work.home, { recursive: true });
  site.log.length = 0;
  const page = await open(t, work.path("out/suite.html"));
  assert.deepEqual(await page.locator(".case > summary bdi").allTextContents(), ['Loads "<&>"', "Opens"]);
  await page.getByText("2 console errors").click();
  assert.ok(await page.getByText("<b>Bad</b> {id: 7}").isVisible());
  assert.equal(
    await page.locator(".stopped img").evaluate((image) => image.decode().then(() => image.naturalWidth)),
    1280,
  );
  await page.getByText("Snapshot of the page").click();
  const snapshot = page.frameLocator(".snapshot iframe");
  assert.equal(await snapshot.locator("h1").evaluate((heading) => getComputedStyle(heading).color), "rgb(1, 2, 3)");
  assert.equal(await snapshot.locator("#note").inputValue(), "[secret]");
  assert.equal(await snapshot.locator("b").textContent(), "In the shadow");
  assert.equal(await snapshot.frameLocator("iframe").locator("h1").textContent(), "Orders");
  assert.deepEqual(site.log, []);
});

test("a visual check has masks and a tolerance, shows its three pictures, and is accepted like a heal", async (t) => {
  const card = (colour, clock, dot = "") => `
    <p style="height: 900px">${clock}</p>
    <div id="card" style="width: 200px; height: 100px; background: ${colour}"><span id="clock">${clock}</span>${dot}</div>`;
  const site = await serve(t, { "/": card("gold", "9:00") });
  const work = project(t);
  const check = { action: "assertScreenshot", baseline: "files/card.png", masks: [css("#clock")], timeout: 500 };
  work.flow(site, [{ ...check, tolerance: 0.01, target: css("#card") }]);
  const run = async (page) => {
    site.pages["/"] = page ?? site.pages["/"];
    const { code, steps, runs } = await work.run();
    return { code, ...steps[1], report: runs[0].report };
  };
  const pending = async () => JSON.parse((await work.surefoot(["heals", "list", "--json"])).stdout).heals;

  const first = await run();
  assert.match(first.failure.message, /no baseline/);
  assert.ok(!existsSync(work.path("files/card.png")));
  assert.equal((await work.surefoot(["heals", "accept", first.comparison.id])).code, 0);
  const dot = "<div style='width: 9px; height: 9px; background: red'></div>";
  assert.equal((await run(card("gold", "10:00:00 pm", dot))).code, 0);

  const changed = await run(card("teal", "9:00"));
  assert.match(changed.failure.actual, /pixels differ, which is 100.00%/);
  const difference = PNG.sync.read(readFileSync(join(dirname(changed.report), changed.comparison.difference.file)));
  assert.deepEqual([difference.width, ...difference.data.subarray(-4)], [200, 240, 20, 140, 255]);
  const page = await open(t, changed.report);
  assert.deepEqual(await page.locator(".comparison figcaption").allTextContents(), [
    "Baseline",
    "Actual",
    "Difference",
  ]);

  await work.surefoot(["heals", "reject", changed.comparison.id]);
  assert.match((await run()).failure.remedy, /rejected before/);
  assert.deepEqual(await pending(), []);
  await run(card("navy", "9:00"));
  assert.equal((await pending())[0].new.selector, "files/card.png");
  await work.surefoot(["heals", "accept", "--all"]);
  assert.equal((await run()).code, 0);

  await work.learn(site, [{ ...check, baseline: "files/page.png", masks: [css("p")] }]);
  assert.equal((await run(card("navy", "11:11"))).code, 0);
});
