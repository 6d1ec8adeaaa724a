// The dashboard's screens tell the truth, and their advice can be followed on them. All share one server and one page.
import assert from "node:assert/strict";
import { readFileSync, renameSync } from "node:fs";
import { onEachStorage, openDashboard } from "./support/dashboard.js";
import { command, startServer } from "./support/fleet.js";
import { serve, until } from "./support/site.js";
import { css } from "./support/surefoot.js";

const BEFORE = `<h1>Basket</h1><button id="pay">Pay now</button>`;
const AFTER = `<main><h1>Basket</h1><div><button id="p2">Pay today</button></div></main>`;

/** A flow that opens no page, and passes if its variable `a` is 1. */
const check = (name, a) => ({
  version: 1,
  name,
  variables: { a },
  steps: [{ action: "assertVariable", variable: "a", text: "1" }],
});

onEachStorage("the dashboard's screens", async (t, work, sql) => {
  const site = await serve(t, { "/": BEFORE });
  // The server's system knows only one time zone, and so none by an old name.
  work.write("zones/Europe/Zurich", readFileSync("/usr/share/zoneinfo/Europe/Zurich"));
  const server = await startServer(work, [], { TZDIR: work.path("zones") });
  const [dashboard, pay] = await Promise.all([
    openDashboard(t, server.link, "Asia/Calcutta"),
    work.learn(site, [{ action: "click", target: css("#pay") }], { name: "Pay" }, "eu/pay.flow.json"),
  ]);
  const { page, press, follow, shows, rows } = dashboard;
  const open = async (path) => {
    await page.goto(`${server.url}/#/${path}`);
    await page.reload();
  };
  const row = (text) => page.getByRole("row").filter({ hasText: text });
  const badges = async (within, expected) => {
    const read = async () => String(await within.locator(".badge").allInnerTexts());
    await until(`the badges ${expected}`, async () => (await read()) === String(expected));
  };
  const cards = page.getByRole("list", { name: "Heals" }).getByRole("listitem");
  const card = (text) => cards.filter({ hasText: text });
  const alert = page.getByRole("alert");
  const run = async (...flow) => server.ended(await server.queue(...flow));

  await t.test("a browser's old name for its time zone is understood", async () => {
    await open("");
    await page.getByRole("img", { name: "1 passed, 0 healed, 0 failed" }).waitFor();
    await follow("Spend");
    await shows("Nothing spent");
  });

  await t.test("a row that passes does not hide one that failed", async () => {
    work.write("rows.flow.json", check("Rows", "1"));
    const queue = async (data) => {
      work.write("rows.csv", data);
      const { jobs } = await server.post("/jobs", { flows: { paths: ["rows.flow.json"], data: "rows.csv" } });
      await Promise.all(jobs.map(server.ended));
      await open("flows");
    };
    await queue("a\n0\n1\n0");
    await queue("a\n0\n1");
    await badges(row("Rows"), ["failed"]);
    assert.match(await row("Rows").innerText(), /row 1/);
    await queue("a\n1\n1");
    await badges(row("Rows"), ["passed"]);
  });

  await t.test("retried and cancelled attempts are not shown or counted as failures", async () => {
    let isHeld = false;
    const slow = await serve(t, {
      async "/"(request) {
        isHeld = (await server.get("/jobs")).items[0].attempt > 1;
        if (!isHeld) request.socket.destroy();
      },
    });
    work.flow(slow, [], { name: "Slow" }, "slow.flow.json");
    const job = await server.queue("slow.flow.json");
    await open(`jobs/${job.id}`);
    await until("the second attempt", () => isHeld);
    await press("Cancel job");
    await follow("Open the run");
    await badges(page.locator(".heading"), ["cancelled"]);
    assert.equal(await alert.count(), 0);
    await follow("Flows");
    await badges(row("Slow"), ["cancelled"]);
    await follow("Overview");
    await follow("3 failed");
    await badges(page.getByRole("table", { name: "Runs" }), ["failed", "failed", "failed"]);
    await page.getByLabel("Status").selectOption("retried or cancelled");
    await badges(page.getByRole("table", { name: "Runs" }), ["cancelled", "retried"]);
  });

  await t.test("the schedule form's refusals name what is wrong on it", async () => {
    work.write("night.flow.json", check("Night", "1"));
    await follow("Schedules");
    await press("New schedule");
    const add = async (fields) => {
      for (const [label, value] of Object.entries(fields)) await page.getByLabel(label, { exact: true }).fill(value);
      await press("Add");
    };
    await add({ Name: "nightly", Flows: "night.flow.json", Cron: "0 25 * * *" });
    await alert.getByText("the hour cannot be 25").waitFor();
    assert.match(await alert.innerText(), /The hour takes 0 to 23/);
    await add({ Cron: "0 2 29 2 *", Tags: "none" });
    await alert.getByText("Check the schedule's Flows and Tags.").waitFor();
    await add({ Tags: "" });
    await row("nightly").getByText("Asia/Calcutta").waitFor();
  });

  await t.test("a schedule's last run is the one that Run now started", async () => {
    const runNow = async (expected) => {
      await press("Run now: nightly");
      await page.getByRole("table", { name: "Jobs" }).waitFor();
      await Promise.all((await server.get("/jobs?schedule=nightly")).items.map(server.ended));
      await follow("Schedules");
      await badges(row("nightly"), expected);
    };
    await runNow(["1 passed"]);
    work.write("night.flow.json", "{");
    await press("Run now: nightly");
    await alert.waitFor();
    await open("schedules");
    await badges(row("nightly"), ["1 failed"]);
    work.write("night.flow.json", check("Night", "1"));
    await runNow(["1 passed"]);
    work.write("night.flow.json", check("Night", "0"));
    await runNow(["1 failed"]);
  });

  await t.test("a schedule is edited, keeps what the form lacks, and tells of a pool without a worker", async () => {
    await command(work, ["schedule", "add", "weekly", "rows.flow.json", "--cron", "0 0 29 2 *", "--var", "a=1"]);
    await server.post("/schedules/weekly/pause");
    const before = await server.get("/schedules/weekly");
    await open("schedules");
    await press("Edit: weekly");
    const fields = { Flows: "night.flow.json", Cron: "0 3 29 2 *", Pool: "Lab", "Base URL": site.url };
    for (const [label, value] of Object.entries(fields)) await page.getByLabel(label, { exact: true }).fill(value);
    await press("Save");
    await row("weekly").getByText("no worker in this pool").waitFor();
    await shows("surefoot worker --pool lab");
    const { cron, isPaused, flows } = await server.get("/schedules/weekly");
    const options = { ...before.flows.options, baseUrl: site.url };
    assert.deepEqual([cron, isPaused], ["0 3 29 2 *", true]);
    assert.deepEqual(flows, { ...before.flows, paths: [work.path("night.flow.json")], pool: "lab", options });
    await press("Run now: weekly");
    await page.getByRole("table", { name: "Jobs" }).getByText("no worker in this pool").waitFor();
    await follow("Overview");
    await page.getByRole("region", { name: "Now" }).getByText("no worker in this pool").waitFor();

    sql("UPDATE schedules SET host = 'other' WHERE name = 'weekly'");
    const change = async (body) => (await server.ask("PATCH", "/schedules/weekly", body)).status;
    assert.deepEqual([await change({ pool: "default" }), await change({ catchUp: true })], [400, 200]);
  });

  await t.test("a flow without a base URL is given one on the page", async () => {
    work.write("eu/pay.flow.json", { ...pay, baseUrl: undefined });
    await follow("Flows");
    await press("Run Pay");
    await alert.getByText("Run it with a Base URL").waitFor();
    assert.doesNotMatch(await alert.innerText(), /--|`/);
    await page.getByLabel("Base URL").fill(site.url);
    await press("Run Pay");
    await page.getByRole("status").getByText("passed").waitFor();
  });

  const healed = {};
  await t.test("heals of flows with one name are told apart, and a run links to those of a called flow", async () => {
    site.pages["/"] = AFTER;
    for (const folder of ["eu", "us"]) work.write(`${folder}/pay.flow.json`, pay);
    work.flow(site, [{ action: "call", flow: "us/pay.flow.json" }], { name: "Caller" }, "caller.flow.json");
    [healed.eu, healed.caller] = await Promise.all([run("eu/pay.flow.json"), run("caller.flow.json")]);
    await follow("Heals");
    await card("eu/pay.flow.json").waitFor();
    await card("us/pay.flow.json").waitFor();
    await open(`runs/${healed.caller.run}`);
    await follow("Review");
    await card("us/pay.flow.json").waitFor();
    assert.equal(await cards.count(), 1);
  });

  await t.test("a rejection is listed, and is taken back", async () => {
    await press("Reject");
    await press("Take it back");
    await press("Reject");
    await shows("Rejected. It will not");
    await open("heals");
    await follow("Rejected");
    await card("us/pay.flow.json").getByText("Pay today").first().waitFor();
    assert.equal(await cards.count(), 1);
    await press("Take it back");
    await page.getByRole("button", { name: "Accept" }).waitFor();
    const lists = [await server.get("/heals"), await server.get("/heals?status=rejected")];
    assert.deepEqual([lists[0].items.length, lists[1].items], [2, []]);
  });

  await t.test("a run shows an unconfirmed heal, hours as hours, and commands as code", async () => {
    const id = healed.caller.run;
    sql(`UPDATE runs SET duration_ms = 3900000 WHERE id = '${id}'`);
    sql(`UPDATE steps SET heal = replace(heal, '"confirmed":true', '"confirmed":false'),
         warnings = '["Try \`this\`."]' WHERE run_id = '${id}' AND status = 'healed'`);
    await open(`runs/${id}`);
    await shows("The heal is unconfirmed");
    await shows("1 h 5 min");
    await page.locator("code", { hasText: /^this$/ }).waitFor();
  });

  await t.test("deleting a run keeps its heal's pictures and what it cost", async () => {
    sql(`UPDATE runs SET cost = 1250000 WHERE id = '${healed.eu.run}'`);
    await open(`runs/${healed.eu.run}`);
    await press("Delete…");
    await press("Delete");
    await page.getByRole("table", { name: "Runs" }).waitFor();
    await follow("Spend");
    await shows("$1.25 in the last 30 days");
    await rows("By flow", 1);
    await follow("Heals");
    await card("eu/pay").getByText("Its run is not in the history.").waitFor();
    const pictures = card("eu/pay").locator("image");
    await until("both pictures", async () => (await pictures.count()) === 2);
    const decode = (image) => Object.assign(new Image(), { src: image.getAttribute("href") }).decode();
    for (const picture of await pictures.all()) await picture.evaluate(decode);
    assert.equal((await server.ask("GET", `/runs/${healed.eu.run}/files/report.html`)).status, 404);
  });

  await t.test("a heal follows its renamed flow and not a copy, and one whose flow is gone says so", async () => {
    work.write("copy/pay.flow.json", pay);
    work.write("eu/pay.flow.json", { ...pay, name: "Check out" });
    renameSync(work.path("eu/pay.flow.json"), work.path("eu/checkout.flow.json"));
    await open("heals");
    await card("eu/checkout.flow.json").waitFor();
    // A run under the new name, before anyone has looked at the heals, must not leave the heal behind.
    renameSync(work.path("eu/checkout.flow.json"), work.path("eu/order.flow.json"));
    await command(work, ["queue", "add", "eu/order.flow.json", "--wait"]);
    assert.equal((await server.get("/heals")).items.length, 2);
    await open("heals");
    await card("eu/order.flow.json").getByRole("button", { name: "Accept" }).click();
    await shows("Accepted.");
    assert.equal(work.readJson("eu/order.flow.json").steps[1].target.fingerprint.name, "Pay today");

    for (const folder of ["copy", "us"]) work.remove(folder);
    await open("heals");
    await card("us/pay.flow.json").getByText("no longer in the flows folder").waitFor();
    assert.doesNotMatch(await cards.innerText(), /surefoot heals/);
  });
});

onEachStorage("a database from before costs outlived their runs is upgraded", async (_, work, sql) => {
  work.write("test.flow.json", check("Paid", "1"));
  const [{ id }] = (await work.run()).runs;
  sql("UPDATE runs SET cost = 500000");
  sql("DROP TABLE deleted_costs");
  sql(work.env.SUREFOOT_DATABASE_URL ? "UPDATE version SET number = 5" : "PRAGMA user_version = 5");
  const server = await startServer(work, ["--no-worker"]);
  assert.equal((await server.get(`/runs/${id}`)).status, "passed");
  await server.must("DELETE", `/runs/${id}`);
  assert.equal((await server.get("/spend")).total, 0.5);
});
