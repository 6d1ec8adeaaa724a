// The dashboard in a real browser, as the real server hands it out.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { agentApi, DONE, sees, turns } from "./support/agent.js";
import { onEachStorage, openDashboard } from "./support/dashboard.js";
import { longTest } from "./support/extent.js";
import { command, startServer, TOKEN } from "./support/fleet.js";
import { html, serve, until } from "./support/site.js";
import { css, project } from "./support/surefoot.js";

const MARKUP = `<img src=x onerror="console.error('ran')"> & <b>pay</b>`;
const BEFORE = `<h1>Basket</h1><button id="pay" data-log="paid">Pay now</button>`;
const AFTER = `<main><h1>Basket</h1><div><button id="p2" data-log="paid">Pay today</button></div></main>`;
const PAY = [{ action: "click", target: css("#pay") }];

const longOnEachStorage = (name, body) => onEachStorage(name, body, longTest);

onEachStorage("a flow is run and watched, its heal accepted, and its runs found and deleted", async (t, work) => {
  const site = await serve(t, { "/": BEFORE });
  const steps = [...PAY, { action: "navigate", url: "/receipt" }];
  site.pages["/receipt"] = "Thanks";
  const [, server] = await Promise.all([work.learn(site, steps, { name: MARKUP }), startServer(work)]);
  const { page, press, follow, shows, rows, complaints } = await openDashboard(t, server.link);
  await page.getByRole("img", { name: "1 passed, 0 healed, 0 failed" }).waitFor();
  assert.equal(page.url(), `${server.url}/#/`);
  assert.doesNotMatch(await (await fetch(`${server.url}/dashboard.js`)).text(), /\bchrome\./);

  // The last page does not load until the steps before it have shown.
  const held = [];
  site.pages = { "/": AFTER, "/receipt": (_, response) => held.push(response) };
  await follow("Flows");
  await press(`Run ${MARKUP}`);
  const timeline = page.getByRole("list", { name: "Timeline" });
  await timeline.locator("li.healed").waitFor();
  assert.deepEqual([site.log, await page.getByRole("status").first().innerText()], [["paid"], "running"]);
  await until("the last page's request", () => held.length > 0);
  site.pages["/receipt"] = "Thanks";
  for (const response of held) response.writeHead(200, { "content-type": "text/html" }).end(html("Thanks"));
  await follow("Open the run");
  await page.getByRole("heading", { name: MARKUP }).waitFor();
  const healed = page.getByRole("list", { name: "Steps" }).locator("> li.healed");
  assert.match(await healed.innerText(), /Was\s+#pay\s+Now/);
  await healed.scrollIntoViewIfNeeded();
  const decode = async (image) => {
    const picture = Object.assign(new Image(), { src: image.getAttribute("href") });
    return picture.decode().then(() => picture.naturalWidth);
  };
  assert.ok((await healed.locator("image").evaluate(decode)) > 0);
  const [download] = await Promise.all([page.waitForEvent("download"), press("Download trace")]);
  assert.equal(readFileSync(await download.path(), "latin1").slice(0, 2), "PK");

  await server.ended(await server.queue());
  await follow("Overview");
  await page.getByRole("img", { name: "1 passed, 2 healed, 0 failed" }).waitFor();
  await page.getByText("Show as a table").click();
  await page.getByRole("table", { name: "By day" }).getByRole("cell", { name: "#1" }).first().waitFor();
  await page.getByRole("region", { name: "Steps that keep healing" }).getByText("healed in 2 of 3 runs").waitFor();
  await follow("Review");
  await press("Accept");
  await shows("Accepted.");
  assert.equal(work.readJson("test.flow.json").steps[1].target.fingerprint.name, "Pay today");

  await follow("History");
  await rows("Runs", 3);
  await page.getByLabel("Status").selectOption("passed");
  await rows("Runs", 1);
  await page.reload();
  await rows("Runs", 1);
  await page.goBack();
  await rows("Runs", 3);
  assert.deepEqual([await page.getByLabel("Status").inputValue(), await page.locator("img, b").count()], ["", 0]);
  await page.getByRole("link", { name: MARKUP }).first().click();
  await press("Delete…");
  await press("Delete");
  await rows("Runs", 2);
  assert.deepEqual([(await server.get("/runs")).items.length, complaints], [2, []]);
});

longOnEachStorage("only an admin manages schedules, and an outage and a token's end are told", async (t, work) => {
  work.flow({ url: "http://127.0.0.1" }, []);
  const server = await startServer(work, ["--no-worker"]);
  const { page, press, follow, shows, rows, complaints } = await openDashboard(t, server.link);
  await follow("Schedules");
  await press("New schedule");
  await page.getByLabel("Name").fill("nightly");
  await page.getByLabel("Cron").fill("0 2 29 2 *");
  await press("Add");
  await press("Pause: nightly");
  await shows("paused");
  const { isPaused, timezone } = await server.get("/schedules/nightly");
  assert.deepEqual([isPaused, timezone], [true, "Pacific/Auckland"]);
  await press("Run now: nightly");
  await page.getByRole("table", { name: "Jobs" }).getByRole("link").click();
  await shows("surefoot worker --pool default");
  await press("Cancel job");
  await shows("Ended");
  assert.equal((await server.get("/jobs")).items[0].status, "cancelled");
  await follow("Workers");
  await rows("Workers", 1);

  const { token } = await server.post("/tokens", { name: "ann", credit: 5 });
  await press("Sign out");
  assert.equal(await page.evaluate(() => sessionStorage.length), 0);
  await page.getByLabel("Token").fill(token);
  await page.keyboard.press("Enter");
  await follow("Spend");
  await page.getByRole("cell", { name: "$5.00" }).waitFor();
  await follow("Schedules");
  await rows("Schedules", 1);
  assert.deepEqual([await page.getByRole("main").getByRole("button").count(), complaints], [0, []]);

  await server.kill();
  await page.getByRole("alert").getByText("The server does not answer").waitFor();
  await rows("Schedules", 1);
  const again = work.start(["serve", "--no-worker", "--port", new URL(server.url).port], { SUREFOOT_TOKEN: TOKEN });
  const [link] = await until("the new link", () => again.output.stdout.match(/http:\S+#token=\S+(?=\s)/));
  await page.getByRole("alert").waitFor({ state: "detached" });

  await page.goto(server.link);
  await shows("does not accept that token");
  await page.getByLabel("Token").fill(link);
  await press("Sign in");
  await press("Remove: nightly");
  await press("Remove");
  await shows("No schedules yet");
  assert.deepEqual((await server.get("/schedules")).items, []);
});

longOnEachStorage("the agent's questions are answered in its timeline, and what it cost is shown", async (t, work) => {
  const site = await serve(t, {
    "/": `<button data-log="deleted">Delete</button><button data-log="sent" onclick="this.after('Gone')">Send</button>`,
  });
  const click = (name) => (seen) => [["click", { target: seen.number(name) }]];
  const roles = { executor: turns(click("Delete"), click("Send"), DONE), validator: sees("Gone") };
  const api = await agentApi(t, roles, { model: "claude-haiku-5-5" });
  const server = await startServer(work, [], api.env);
  const { page, press, follow, shows, rows, complaints } = await openDashboard(t, server.link);
  await server.post("/ai-navigate", { startUrl: site.url, prompt: "Send it" });
  await page.getByRole("region", { name: "Now" }).getByRole("link", { name: "Send it" }).click();
  await page.getByRole("alertdialog").getByText("That counts as deleting").waitFor();
  await press("Refuse");
  await page.getByRole("alertdialog").getByText('Click button "Send"').waitFor();
  await press("Allow");
  await shows("Completed");
  await follow("Spend");
  await rows("By flow", 1);
  assert.deepEqual([site.log, complaints], [["sent"], []]);
});

longOnEachStorage(
  "a job's attempts are shown, and the history is paged and filtered by the browser's days",
  async (t, work) => {
    const site = await serve(t, { "/": (request) => request.socket.destroy() });
    work.flow(site, [], { name: "Flaky" });
    work.write("rows.csv", ["row", ...Array.from({ length: 51 }, (_, row) => row)].join("\n"));
    const server = await startServer(work);
    const { page, press, follow, shows, rows, complaints } = await openDashboard(t, server.link);
    const { id } = await server.queue();
    await page.goto(`${server.url}/#/jobs/${id}`);
    await shows("To be tried again");
    site.pages["/"] = "Up";
    await shows("Attempt 2 started");
    await page.getByRole("status").getByText("passed").waitFor();

    work.flow(site, [{ action: "navigate", url: "/?row=${row}" }], { name: "Row" }, "rows.flow.json");
    await command(work, ["run", "rows.flow.json", "--data", "rows.csv", "--screenshots", "off"]);
    await follow("History");
    await page.getByLabel("Flow").fill("row");
    await press("Filter");
    await page.waitForURL(/flow=row/);
    await follow("Older");
    await rows("Runs", 1);
    await follow("Newest");
    await rows("Runs", 50);

    const [{ startedMs }] = (await server.get(`/runs?job=${id}`)).items;
    const dayOf = (ms) => new Date(ms).toLocaleDateString("sv", { timeZone: "Pacific/Auckland" });
    const show = (day) => page.goto(`${server.url}/#/runs?flow=Flaky&status=passed&from=${day}&to=${day}`);
    await show(dayOf(startedMs));
    await rows("Runs", 1);
    await show(dayOf(startedMs - 25 * 3_600_000));
    await shows("No runs match");
    assert.deepEqual(complaints, []);
  },
);

longOnEachStorage(
  "a heal whose flow is elsewhere names the command that accepts it, and can be rejected",
  async (t, work) => {
    const site = await serve(t, { "/": BEFORE });
    const elsewhere = project(t);
    await elsewhere.learn(site, PAY);
    site.pages["/"] = AFTER;
    const server = await startServer(work);
    await command(elsewhere, ["queue", "add", "test.flow.json", "--wait"], work.env);
    elsewhere.remove("test.flow.json");
    const [{ id }] = (await server.get("/heals")).items;
    const { page, press, follow, shows } = await openDashboard(t, server.link);
    await follow("Heals");
    await shows(`surefoot heals accept ${id}`);
    assert.equal(await page.getByRole("button", { name: "Accept" }).count(), 0);
    await press("Reject");
    await shows("Rejected.");
    assert.deepEqual((await server.get("/heals")).items, []);
  },
);
