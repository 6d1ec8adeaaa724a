import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";
import { outline, record } from "./support/recorder.js";
import { html, serve } from "./support/site.js";
import { css, project } from "./support/surefoot.js";

const click = (selector, more) => ({ action: "click", target: css(selector), ...more });
const fill = (selector, value) => ({ action: "fill", value, target: css(selector) });

/** A list of records that the server numbers and stamps, on a page that keeps asking for it. */
function ticketDesk(site, makeId) {
  const tickets = [{ id: makeId(1), title: "Printer jam", made: new Date(0).toISOString() }];
  const row = ({ id, title, made }) =>
    `<tr id="t-${id}"><td>${id}<td>${title}<td>${made}<td>seen ${Date.now() % 1000} s ago<td><a href="/ticket?id=${id}">Open</a>`;
  site.pages = {
    "/": `<h1>Tickets</h1><label>Title <input id="subject"></label><button id="create">Create</button><p id="notice" role="status"></p>
      <table><thead><tr><th>Id<th>Title<th>Made<th>Seen<th></thead><tbody id="rows"></tbody></table><script>
      create.onclick = async () => { notice.textContent = await (await fetch("/create?title=" + encodeURIComponent(subject.value))).text() };
      let isPressed;
      onpointerdown = () => { isPressed = true };
      setInterval(async () => { const text = await (await fetch("/rows")).text(); if (!isPressed) rows.innerHTML = text }, 300);
      onpointerup = () => setTimeout(() => { isPressed = false });</script>`,
    "/rows": (_, response) => response.end(tickets.map(row).join("")),
    "/create": (_, response, url) => {
      tickets.push({
        id: makeId(tickets.length + 1),
        title: url.searchParams.get("title"),
        made: new Date().toISOString(),
      });
      response.end(`Ticket ${tickets.at(-1).id} was created`);
    },
    "/ticket": (_, response, url) => {
      site.log.push(`opened ticket ${tickets.findIndex(({ id }) => id === url.searchParams.get("id"))}`);
      response.writeHead(200, { "content-type": "text/html" }).end(html("<h1>Ticket</h1>"));
    },
  };
}

for (const [how, makeId, stores] of [
  ["by its title, among serial numbers", (number) => `T-${1000 + number}`, false],
  ["by its title, among random ids", () => randomUUID().slice(0, 13), false],
  ["by the number that was stored", (number) => `T-${1000 + number}`, true],
]) {
  test(`a flow makes a record and opens it ${how}, three times running`, async (t) => {
    const [site, work] = [await serve(t, {}), project(t)];
    ticketDesk(site, makeId);
    const flow = await record(work, site.url, async (page, { check }) => {
      await page.getByLabel("Title").pressSequentially("Broken chair");
      await page.getByText("Create").click();
      if (stores) await check("store", page.getByText("was created"));
      await page.getByRole("row", { name: "Broken chair" }).getByText("Open").click();
      await page.waitForURL(/ticket/);
    });
    assert.equal(outline(flow).at(-1), `click Open in ${stores ? "${notice}" : "${title}"} -> /ticket`);
    for (let round = 0; round < 3; round++) {
      const { code, all } = await work.run(["test.flow.json", "--strict"]);
      assert.equal(code, 0, all);
    }
    assert.deepEqual(
      site.log,
      [1, 2, 3, 4].map((index) => `opened ticket ${index}`),
    );
  });
}

test("an earlier run's record is not taken for the new one in a list that first arrives from before the save", async (t) => {
  const [site, work] = [await serve(t, {}), project(t)];
  ticketDesk(site, (number) => `T-${1000 + number}`);
  site.pages["/"] = site.pages["/"].replace(
    /<script>.*/s,
    `<script>const list = async () => { rows.innerHTML = await (await fetch("/rows")).text() };
    create.onclick = async () => { await list(); await fetch("/create?title=" + subject.value); setTimeout(list, 700) }</script>`,
  );
  await record(work, site.url, async (page) => {
    await page.getByLabel("Title").pressSequentially("Broken chair");
    await page.getByText("Create").click();
    await page.getByRole("row", { name: "Broken chair" }).getByText("Open").click();
    await page.waitForURL(/ticket/);
  });
  const { code, all } = await work.run(["test.flow.json", "--strict"]);
  assert.equal(code, 0, all);
  assert.deepEqual(site.log, ["opened ticket 1", "opened ticket 2"]);
});

const SIGN_IN = {
  "/": `<input id="user" aria-label="User"><input id="word" type="password" aria-label="Password">
    <button id="enter" onclick="document.cookie = 'user=' + user.value; localStorage.word = word.value.length; sessionStorage.tab = 'kept'; location = '/home'">Enter</button>`,
  "/home": `<p id="order">Order A-17 is ready</p><input id="note" onchange="log(value)">
    <script>log([document.cookie, localStorage.word, sessionStorage.tab].join())</script>`,
};

test("a flow calls a login with its own values, and uses stored and generated ones", async (t) => {
  const [site, work] = [await serve(t, SIGN_IN), project(t)];
  const login = [fill("#user", "${user}"), fill("#word", { secret: "WORD" }), click("#enter")];
  work.flow(site, login, { name: "Login", variables: { user: "guest" } }, "parts/login.flow.json");
  const steps = [
    { action: "call", flow: "parts/login.flow.json", variables: { user: "${me}" } },
    { action: "store", variable: "order", pattern: "Order (\\S+)", target: css("#order") },
    fill("#note", "${order} for ${me} by ${$today+1}"),
    { action: "press", key: "Enter" },
  ];
  work.write("test.flow.json", { version: 1, baseUrl: site.url, variables: { me: "u${$number}" }, steps });

  const unset = await work.run();
  assert.equal(unset.code, 2, unset.all);
  assert.match(unset.stderr, /SUREFOOT_SECRET_WORD/);
  const { code, all, steps: taken } = await work.run(undefined, { SUREFOOT_SECRET_WORD: "horse" });
  assert.equal(code, 0, all);
  assert.match(site.log.join("|"), /^user=(u\d{6}),5,kept\|A-17 for \1 by \d{4}-\d\d-\d\d$/);
  assert.match(taken[1].title, /^Login: Fill/);
});

test("a call that loops, is missing or leaves the project is refused before step one", async (t) => {
  const [work, elsewhere] = [project(t), project(t)];
  const outside = elsewhere.write("other.flow.json", { version: 1, steps: [] });
  for (const [flow, says] of [
    ["test.flow.json", /calls itself/],
    ["nope.flow.json", /there is no file/],
    [outside, /is outside the project/],
  ]) {
    work.write("test.flow.json", { version: 1, steps: [{ action: "call", flow }] });
    const { code, stderr } = await work.run();
    assert.equal(code, 2, stderr);
    assert.match(stderr, /test\.flow\.json: step 1, field `flow`/);
    assert.match(stderr, says);
  }
});

test("a saved sign-in is its owner's alone, and signs the next run in", async (t) => {
  const [site, work] = [await serve(t, SIGN_IN), project(t)];
  work.flow(site, [fill("#user", "ada"), fill("#word", "abc"), click("#enter", { effect: { navigates: "/home" } })]);
  const saved = await work.run(["test.flow.json", "--save-state", "ada.json"]);
  assert.equal(saved.code, 0, saved.all);
  assert.equal(statSync(work.path("ada.json")).mode & 0o777, 0o600);

  work.write("home.flow.json", { version: 1, steps: [{ action: "navigate", url: `${site.url}/home` }] });
  for (const more of [["--state", "ada.json"], []]) {
    const { code, all } = await work.run(["home.flow.json", ...more]);
    assert.equal(code, 0, all);
  }
  await record(work, `${site.url}/home`, () => {}, { name: "new.flow.json", args: ["--state", "ada.json"] });
  assert.deepEqual(site.log, ["user=ada,3,kept", "user=ada,3,kept", ",,", "user=ada,3,kept"]);

  const mistaken = await work.run(["test.flow.json", "--save-state", "home.flow.json"]);
  assert.deepEqual([mistaken.code, work.readJson("home.flow.json").version], [2, 1]);
});

test("an optional step is taken if its target comes, and a banner goes only by the user's rule", async (t) => {
  const banner = `<div id="cookies" style="position:fixed;inset:0;background:#eee">Cookies!
    <button id="no" data-log="declined" onclick="cookies.remove()">Decline</button></div>`;
  const chat = `<iframe id="chat" title="Chat" src="/chat" style="position:fixed;inset:0"></iframe>`;
  const buy = `<button id="buy" data-log="bought">Buy</button>`;
  const site = await serve(t, {
    "/chat": `<button id="shut" onclick="log('shut'); frameElement.remove()">Close</button>`,
  });
  const work = project(t);
  const optional = [click("#no", { optional: true }), click("#buy")];
  for (const [page, steps, more, env, log] of [
    [buy, optional, {}, {}, ["bought"]],
    [buy + banner, optional, {}, {}, ["declined", "bought"]],
    [buy + chat, [click("#buy")], { dismiss: [css("#shut", "#chat")] }, {}, ["shut", "bought"]],
    [buy + banner, [click("#buy")], {}, { SUREFOOT_DISMISS: "#no" }, ["declined", "bought"]],
  ]) {
    site.pages["/"] = page;
    work.flow(site, steps, more);
    const { code, all } = await work.run(undefined, env);
    assert.equal(code, 0, all);
    assert.deepEqual(site.log.splice(0), log);
  }
  const covered = await work.run(["test.flow.json", "--timeout", "500ms"]);
  assert.deepEqual([covered.code, site.log], [1, []]);
  assert.match(covered.steps[1].failure.message, /cover.*Cookies/);
});

test("the page gets the flow's viewport, locale and time zone, or those of the flags", async (t) => {
  const site = await serve(t, {
    "/": `<script>log([innerWidth, navigator.language, (1234.5).toLocaleString(), new Date(0).getHours()].join(" "))</script>`,
  });
  const work = project(t);
  work.flow(site, [], { viewport: { width: 900, height: 500 }, locale: "de-DE", timezone: "Asia/Tokyo" });
  await work.run();
  await work.run(["test.flow.json", "--viewport", "700x400", "--locale", "en-GB", "--timezone", "America/New_York"]);
  assert.deepEqual(site.log, ["900 de-DE 1.234,5 9", "700 en-GB 1,234.5 19"]);
  const unknown = await work.run(["test.flow.json", "--timezone", "Mars/Olympus"]);
  assert.equal(unknown.code, 2, unknown.all);
  assert.match(unknown.all, /Mars\/Olympus/);
});

test("--slow-mo waits before each step", async (t) => {
  const site = await serve(t, { "/": `<button id="go" onclick="log(performance.now() >= 700)">Go</button>` });
  const work = project(t);
  work.flow(site, [click("#go")]);
  await work.run(["test.flow.json", "--slow-mo", "700ms"]);
  assert.deepEqual(site.log, ["true"]);
});

test("a dialog that now asks for something else is dismissed", async (t) => {
  const site = await serve(t, { "/": `<button id="go" onclick="log(confirm('Delete all drafts?'))">Go</button>` });
  const work = project(t);
  work.flow(site, [click("#go", { effect: { dialogs: [{ type: "confirm", message: "Delete drafts?" }] } })]);
  const { code, steps } = await work.run();
  assert.deepEqual([code, site.log], [1, ["false"]]);
  assert.match(steps[1].failure.actual, /Delete all drafts/);
});

test("a typed password is in no flow, database, log or report, even where the page repeats it", async (t) => {
  const password = `Tr0ub<4> & "dör"`;
  const site = await serve(t, {
    "/": `<form action="/in"><label>Password <input name="word" type="password" oninput="setAttribute('value', value)"></label>
      <button type="button" onclick="form.word.type = 'text'; prompt('Admin password?')">Show</button><button>Enter</button></form>`,
    "/in": `<h1 id="echo"></h1><button data-log="next">Next</button>
      <script>document.title = echo.textContent = "Hello " + new URLSearchParams(location.search).get("word")</script>`,
  });
  const work = project(t);
  const flow = await record(work, site.url, async (page, { check }) => {
    page.on("dialog", (dialog) => dialog.accept(password));
    await page.getByLabel("Password").pressSequentially(password);
    await page.getByText("Show").click();
    await check("value", page.getByLabel("Password"));
    await page.getByText("Enter").click();
    await page.getByText("Next").click();
  });
  const env = Object.fromEntries(
    [...JSON.stringify(flow).matchAll(/"secret":"(\w+)"/g)].map(([, name]) => [`SUREFOOT_SECRET_${name}`, password]),
  );
  const passed = await work.surefoot(["run", "test.flow.json"], env);
  assert.equal(passed.code, 0, passed.all);
  flow.steps.push({ action: "assertTitle", title: "Goodbye", timeout: 100 });
  work.write("failing.flow.json", flow);
  const failed = await work.run(["failing.flow.json"], env);
  assert.equal(failed.code, 1, failed.all);
  assert.deepEqual(site.log, ["next", "next", "next"]);

  const files = readdirSync(work.dir, { recursive: true }).filter((name) => statSync(join(work.dir, name)).isFile());
  assert.ok(files.some((name) => name.endsWith(".db")) && files.some((name) => name.endsWith(".html")), files.join());
  const texts = files.map((name) => [name, readFileSync(join(work.dir, name), "latin1")]);
  // Its start is the same in every encoding of it.
  const leaks = [...texts, ["output", passed.all + failed.all]].filter(([, text]) => text.includes("Tr0ub"));
  assert.deepEqual(
    leaks.map(([name]) => name),
    [],
  );
});
