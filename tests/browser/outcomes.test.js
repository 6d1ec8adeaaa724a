// A step is held to what it caused when it was recorded or learnt, and to the general rules if that is not known.
import assert from "node:assert/strict";
import { test } from "node:test";
import { answer, byMethod, contrast, on, redirect } from "./support/contrast.js";
import { openPanel } from "./support/extension.js";
import { record } from "./support/recorder.js";
import { serve, until } from "./support/site.js";
import { css, project } from "./support/surefoot.js";

const SOON = { timeout: 2500 };
const save = on("click", "#save");
const SIGN_IN = `<title>Sign in</title><h1>Sign in</h1><form method="post" action="/login">
  <label>Password <input id="pw" name="pw" type="password"></label><button id="in">Sign in</button></form>`;
const WELCOME = `<h1>Welcome</h1><form method="post" action="/login"><input id="pw" type="password" aria-label="Code">
  <button id="in">Enter</button></form><form><input type="password" aria-label="New code"></form>`;
const form = (to, error = "") =>
  `<h1>New order</h1>${error && `<p class="error">${error}</p>`}
  <form method="post" action="${to}"><label>Name <input id="name" name="name"></label><button id="save">Save</button></form>`;
const scripted = (code, label = "Save") => `<h1>Order</h1><button id="save" onclick="${code}">${label}</button>`;
const posts = (to, body = "{}") => scripted(`fetch('${to}', { method: 'POST', body: JSON.stringify(${body}) })`);
const FORM = {
  "/": form("/orders"),
  "/orders": redirect("/orders/17"),
  "/orders/17": "<h1>Order 17</h1>",
  "/login": SIGN_IN,
};
const API = { "/": posts("/api/orders/17"), "/api/orders/17": answer(200), "/login": SIGN_IN };
const json = (value) => (_, response) =>
  response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(value));
const MUTATION = {
  "/": posts("/graphql", "{ query: 'mutation { approve { id } }' }"),
  "/graphql": json({ data: { approve: { id: 17 } } }),
};
const FORBIDDEN = json({ data: { approve: null }, errors: [{ message: "Forbidden" }] });
const ROW = {
  "/": `<h1>Users</h1><p id="ann">Ann <button id="save" onclick="ann.remove(); fetch('/users/1', { method: 'DELETE' })">Delete</button>`,
  "/users/1": answer(204),
  "/login": SIGN_IN,
};
const file = (name, content) => (_, response) =>
  response.writeHead(200, { "content-disposition": `attachment; filename="${name}"` }).end(content);
const EXPORT = { "/": `<a id="save" href="/export">Export</a>`, "/export": file("orders-1.csv", "a,b\n") };

test("a step that no longer does what it did fails, and no other", (t) =>
  contrast(
    t,
    {
      "a form gets a 500": {
        pages: FORM,
        steps: [save],
        later: { "/orders": answer(500, "Oops") },
        fails: [2, /answered 3xx \| POST \/orders, answered 500/],
      },
      "a form leads to the sign-in page": {
        pages: FORM,
        steps: [save],
        later: { "/orders": redirect("/login") },
        fails: [2, /sign-in page.*\/orders\/\* \| \/login/],
      },
      "a form leads to a page that fails": {
        pages: FORM,
        steps: [save],
        later: { "/orders/17": answer(503) },
        fails: [2, /error page.*HTTP 503/],
      },
      "a form comes again": {
        pages: FORM,
        steps: [save],
        later: { "/orders": answer(200, form("/orders", "That name is taken.")) },
        fails: [2, /form was rejected.*That name is taken/],
      },
      "a form comes again on another of its tabs": {
        pages: FORM,
        steps: [save],
        later: { "/orders": `<p class="error">That name is taken.</p><div hidden>${form("/orders")}</div>` },
        fails: [2, /form was rejected.*That name is taken/],
      },
      "a form is redirected to itself": {
        pages: FORM,
        steps: [save],
        later: { "/orders": redirect("/") },
        fails: [2, /form was rejected/],
      },
      "a form comes again at the address of its success": {
        pages: { "/": form("/orders"), "/orders": "<h1>Thank you</h1>" },
        steps: [save],
        later: { "/orders": form("/orders", "That name is taken.") },
        fails: [2, /form was rejected/],
      },
      "a form comes again with an error, and the next check holds either way": {
        pages: { "/": byMethod(form("/"), redirect("/")) },
        steps: [save, on("assertVisible", "h1")],
        later: { "/": byMethod(form("/"), answer(200, form("/", "That name is taken."))) },
        fails: [2, /form was rejected.*That name is taken/],
      },
      "a form comes again with an error, and the flow goes on to fill it": {
        pages: { "/": byMethod(form("/"), redirect("/")) },
        steps: [save, on("fill", "#name", { value: "Another" })],
        later: { "/": byMethod(form("/"), answer(200, form("/", "That name is taken."))) },
        fails: [2, /form was rejected.*That name is taken/],
      },
      "a request gets a 500": {
        pages: API,
        steps: [save],
        later: { "/api/orders/17": answer(500) },
        fails: [2, /POST \/api\/orders\/\*, answered 2xx \| .*500/],
      },
      "a request gets a 200 that reports an error": {
        pages: MUTATION,
        steps: [save],
        later: { "/graphql": FORBIDDEN },
        fails: [2, /answered 2xx \| .*200 with the error "Forbidden"/],
      },
      "a request that was never learnt gets a 200 that reports an error": {
        pages: { ...MUTATION, "/graphql": FORBIDDEN },
        steps: [save],
        fails: [2, /200 with the error "Forbidden"/],
      },
      "a request gets a web page in place of its JSON": {
        pages: MUTATION,
        steps: [save],
        later: { "/graphql": "<h1>Maintenance</h1>" },
        fails: [2, /web page in place/],
      },
      "a request is redirected to a web page": {
        pages: MUTATION,
        steps: [save],
        later: { "/graphql": redirect("/") },
        fails: [2, /web page in place/],
      },
      "a request is redirected to nowhere": {
        pages: API,
        steps: [save],
        later: { "/api/orders/17": redirect("/none") },
        fails: [2, /303 to \/none, which failed/],
      },
      "the sign-in page stands where a record's name did": {
        pages: { ...FORM, "/orders": redirect("/acme"), "/acme": "<h1>Acme</h1>" },
        steps: [on("fill", "#name", { value: "Acme" }), save],
        later: { "/orders": redirect("/login") },
        fails: [3, /sign-in page/],
      },
      "a form leads to the front page, where the flow had signed in": {
        pages: { ...FORM, "/": WELCOME, "/login": redirect("/new"), "/new": form("/orders") },
        steps: [on("fill", "#pw", { value: { secret: "PW" } }), on("click", "#in"), save],
        later: { "/orders": redirect("/") },
        fails: [4, /sign-in page/],
      },
      "a request gets no answer": {
        pages: API,
        steps: [{ ...save, ...SOON }],
        later: { "/api/orders/17": () => {} },
        fails: [2, /did not answer/],
      },
      "a handler throws": {
        pages: API,
        steps: [{ ...save, ...SOON }],
        later: { "/": scripted("nope()") },
        fails: [2, /did not send its request/],
      },
      "a delete fails behind a row that has gone": {
        pages: ROW,
        steps: [save, on("assertHidden", "#ann")],
        later: { "/users/1": answer(500) },
        fails: [2, /DELETE/],
      },
      "a delete is sent to the sign-in page": {
        pages: ROW,
        steps: [save, on("assertHidden", "#ann")],
        later: { "/users/1": redirect("/login") },
        fails: [2, /sign-in page/],
      },
      "a wrong password": {
        pages: { "/": SIGN_IN, "/login": redirect("/home"), "/home": `<a id="next" href="#">Orders</a>` },
        steps: [on("fill", "#pw", { value: { secret: "PW" } }), on("click", "#in"), on("click", "#next")],
        later: { "/login": SIGN_IN },
        fails: [3, /sign-in/],
      },
      "a page is redirected to the sign-in page": {
        pages: FORM,
        steps: [],
        later: { "/": redirect("/login") },
        fails: [1, /sign-in page/],
      },
      "a refusal is now a success": {
        pages: { ...FORM, "/orders": answer(422, form("/orders", "Give a name.")) },
        steps: [save, on("assertText", ".error", { text: "Give a name." })],
        later: { "/orders": redirect("/orders/17") },
        fails: [2, /not refused as it was/],
      },
      "a download is empty": {
        pages: EXPORT,
        steps: [save],
        later: { "/export": file("orders-2.csv", "") },
        fails: [2, /is empty/],
      },
      "a download is the sign-in page": {
        pages: EXPORT,
        steps: [save],
        later: { "/export": file("orders.csv", `<!doctype html>${SIGN_IN}`) },
        fails: [2, /web page/],
      },
      "an alert says that it failed": {
        pages: API,
        steps: [save],
        later: { "/": scripted("fetch('/api/orders/17', { method: 'POST' }).then(() => alert('Could not save'))") },
        fails: [2, /alert "Could not save"/],
      },
      "the old label now names another operation": {
        pages: { ...API, "/": posts("/api/orders/17", "{ action: 'approve' }") },
        steps: [save],
        later: { "/": posts("/api/orders/17", "{ action: 'archive' }") },
        fails: [2, /did something else.*action=approve.*action=archive/],
      },
      "the old label now covers more records": {
        pages: { ...API, "/": posts("/api/orders/17", "{ ids: [1] }") },
        steps: [save],
        later: { "/": posts("/api/orders/17", "{ ids: [1, 2] }") },
        fails: [2, /did something else.*ids.count=several/],
      },
      "a new label sends another request": {
        pages: { ...API, "/api/other": answer(200) },
        steps: [save],
        later: { "/": scripted("fetch('/api/other', { method: 'POST' })", "Save changes") },
        fails: [2, /does something else. That request was stopped in the browser/],
      },
    },
    { env: { SUREFOOT_SECRET_PW: "made-up-Pw7" } },
  ));

test("a flow without outcomes gets the general rules", (t) =>
  contrast(t, {
    "an error page": { pages: { "/": answer(404, "Gone") }, steps: [], fails: [1, /HTTP 404/] },
    "an error page that is expected": {
      pages: { "/": `<a id="save" href="/gone">Go</a>` },
      steps: [{ ...save, effect: { status: 404 } }],
    },
    "a request that gets a 500": {
      pages: { ...API, "/api/orders/17": answer(500) },
      steps: [save],
      fails: [2, /answered 500/],
    },
    "a sign-in page that is not used": {
      pages: { ...FORM, "/orders": redirect("/login") },
      steps: [save, on("assertHidden", ".error")],
      fails: [2, /sign-in page/],
    },
    "a sign-in page that is used": {
      pages: { "/": redirect("/login"), "/login": SIGN_IN },
      steps: [on("fill", "#pw", { value: "x" })],
    },
    "signing out": {
      pages: { "/": `<a id="logout" href="/out">Sign out</a>`, "/out": redirect("/login"), "/login": SIGN_IN },
      steps: [on("click", "#logout")],
    },
    "a confirm": {
      pages: { "/": scripted("confirm('Sure?') && log('done')") },
      steps: [save],
      fails: [2, /confirm "Sure\?"/],
      log: [],
    },
  }));

test("a success of another kind heals, and what only varies passes", (t) =>
  contrast(t, {
    "another address": {
      pages: { ...FORM, "/sales/17": "<h1>Order 17</h1>" },
      steps: [save],
      later: { "/orders": redirect("/sales/17") },
      heals: [2, /\/orders\/\* \| it led to \/sales\/17/],
    },
    "another route": {
      pages: { ...API, "/v2/order": answer(201) },
      steps: [save],
      later: { "/": posts("/v2/order") },
      heals: [2, /POST \/v2\/order, answered 201/],
    },
    "a tested rejection that is no longer redirected": {
      pages: { "/": form("/orders"), "/orders": byMethod(form("/orders", "Give a name."), redirect("/orders")) },
      steps: [save, on("assertText", ".error", { text: "Give a name." })],
      later: { "/orders": form("/orders", "Give a name.") },
      heals: [2, /answered 3xx \| .*answered 200/],
    },
    "another file name": {
      pages: EXPORT,
      steps: [save],
      later: { "/export": file("sales.csv", "a") },
      heals: [2, /sales\.csv/],
    },
    "another record number": {
      pages: { ...FORM, "/orders/18": "<h1>Order 18</h1>" },
      steps: [save],
      later: { "/orders": redirect("/orders/18") },
    },
    "another file number": { pages: EXPORT, steps: [save], later: { "/export": file("orders-2.csv", "a") } },
    "a test of a rejection": {
      pages: { ...FORM, "/orders": answer(422, form("/orders", "Give a name.")) },
      steps: [save, on("assertText", ".error", { text: "Give a name." })],
      later: {},
    },
    "a form that stays, with a message": {
      pages: { "/": byMethod(form("/"), answer(200, `<p role="alert">Saved.</p>${form("/")}`)) },
      steps: [save],
      later: {},
    },
  }));

test("a changed outcome shows in every output, and is accepted or rejected in a review", async (t) => {
  const [site, work] = [
    await serve(t, { ...FORM, "/sales/17": "<h1>Order 17</h1>", "/shop/17": "<h1>Order 17</h1>" }),
    project(t),
  ];
  const flow = await record(work, site.url, async (page) => {
    await page.locator("#name").pressSequentially("Acme Ltd");
    await page.locator("#save").click();
    await page.waitForURL(/17/);
  });
  const writes = [{ method: "POST", url: "/orders", status: "3xx", fields: ["name"] }];
  assert.deepEqual(flow.steps.at(-1).effect, { writes, navigates: "/orders/*" });

  site.pages["/orders"] = redirect("/sales/17");
  const strict = await work.surefoot([
    "run",
    "test.flow.json",
    "--strict",
    "--junit",
    "junit.xml",
    "--html",
    "all.html",
  ]);
  assert.equal(strict.code, 1, strict.all);
  const review = await work.surefoot(["heals", "review"]);
  for (const text of [
    strict.stdout,
    review.stdout,
    work.read("junit.xml").split("<system-out>")[0],
    work.read("all.html"),
  ]) {
    assert.match(text.replaceAll("&#x2f;", "/"), /it leads to \/orders\/\*.*it led to \/sales\/17/s);
  }
  assert.equal((await work.run(["test.flow.json", "--no-heal"])).code, 1);
  assert.equal((await work.surefoot(["heals", "accept", "--all"])).code, 0);
  assert.deepEqual(work.readJson("test.flow.json").steps.at(-1).effect, { writes, navigates: "/sales/*" });
  assert.equal((await work.run(["test.flow.json", "--strict"])).code, 0);

  site.pages["/orders"] = redirect("/shop/17");
  await work.surefoot(["heals", "reject", (await work.run()).steps.at(-1).heal.id]);
  assert.match((await work.run()).steps.at(-1).failure.message, /rejected in a review/);
});

test("learn adds outcomes to steps that lack them, and changes none", async (t) => {
  const [site, work] = [
    await serve(t, { ...API, "/": posts("/api/orders/17", "{ action: 'approve', note: 'Fine' }") }),
    project(t),
  ];
  const flow = await work.learn(site, [save]);
  const { effect } = flow.steps[1];
  const write = {
    method: "POST",
    url: "/api/orders/*",
    status: "2xx",
    operation: { action: "approve" },
    constants: { note: "#ec11" },
    fields: ["action", "note"],
  };
  assert.deepEqual(effect, { writes: [write] });

  delete flow.steps[1].effect;
  work.write("test.flow.json", flow);
  await work.surefoot(["learn", "test.flow.json"]);
  assert.deepEqual(work.readJson("test.flow.json").steps[1].effect, effect);

  site.pages["/"] = posts("/api/orders/17", "{ action: 'reject', note: 'Fine' }");
  await work.surefoot(["learn", "test.flow.json"]);
  assert.deepEqual(work.readJson("test.flow.json").steps[1].effect, effect);
});

test("the side panel records writes, and shows expected beside actual", async (t) => {
  const site = await serve(t, { ...API, "/v2/order": answer(200) });
  const ui = await openPanel(t, site.url);
  await ui.record();
  await Promise.all([ui.page.waitForResponse(/orders/), ui.page.locator("#save").click()]);
  await ui.shows("Open /", 'Click button "Save"');
  await ui.stop();
  const { effect } = ui.app.readJson(await ui.save("Order")).steps[1];
  assert.deepEqual(effect, { writes: [{ method: "POST", url: "/api/orders/*", status: "2xx" }] });

  site.pages["/api/orders/17"] = answer(500);
  assert.deepEqual(await ui.replay(), ["passed", "failed"]);
  assert.match(
    await ui.steps.last().innerText(),
    /Expected\s+POST \/api\/orders\/\*, answered 2xx\s+Actual\s+.*answered 500/,
  );
  site.pages["/"] = posts("/v2/order");
  assert.deepEqual(await ui.replay(), ["passed", "healed"]);
  assert.match(await ui.steps.last().innerText(), /Expected\s+POST \/api\/orders\/\*.*\s+Actual\s+POST \/v2\/order/);
});

test("an error in a reply's JSON is recorded as the outcome, by the command line and by the side panel", async (t) => {
  const [site, work] = [await serve(t, { ...MUTATION, "/graphql": FORBIDDEN }), project(t)];
  const approve = async (page) => {
    const [response] = await Promise.all([page.waitForResponse(/graphql/), page.locator("#save").click()]);
    await response.finished();
  };
  const flow = await record(work, site.url, approve);
  assert.equal(flow.steps[1].effect.writes[0].status, "error");
  assert.equal((await work.run(["test.flow.json", "--strict"])).code, 0);

  const ui = await openPanel(t, site.url);
  await ui.record();
  await approve(ui.page);
  await ui.shows("Open /", 'Click button "Save"');
  await ui.stop();
  assert.deepEqual(ui.app.readJson(await ui.save("Order")).steps[1].effect, flow.steps[1].effect);
  site.pages["/graphql"] = MUTATION["/graphql"];
  assert.deepEqual(await ui.replay(), ["passed", "failed"]);
});

test("a recorded absence check knows its page by the heading, also after a form has loaded that page anew", async (t) => {
  const list = (row) =>
    `<nav><h1>Shop</h1></nav><h1>Users</h1>${row}<form method="post" action="/delete"><button>Delete</button></form>`;
  const [site, work] = [await serve(t, { "/": list("<p>Ann</p>") }), project(t)];
  const deletes = (next) => (request, response) => {
    site.pages["/"] = next;
    redirect("/")(request, response);
  };
  site.pages["/delete"] = deletes(list(""));
  const flow = await record(work, site.url, async (page, { check, endsOnCheck }) => {
    await check("absent", page.getByText("Ann"));
    await Promise.all([page.waitForEvent("load"), page.getByText("Delete").click()]);
    await until("the check to follow the click", endsOnCheck);
  });
  assert.deepEqual(flow.steps[2].effect, { heading: "Users" });

  Object.assign(site.pages, {
    "/": list("<p>Ann</p>"),
    "/delete": deletes("<nav><h1>Shop</h1></nav><h1>Maintenance</h1>"),
  });
  const { steps } = await work.run(["test.flow.json", "--timeout", "3s"]);
  assert.match(steps[2].failure.message, /another page/);
});

test("an absence proves nothing at another address, where the heading only resembles the recorded one", async (t) => {
  const pages = {
    "/": form("/delete"),
    "/delete": redirect("/users"),
    "/users": "<h1>Shop users</h1>",
    "/help": "<h1>Shop help</h1>",
    "/people": "<h1>Shop users</h1>",
  };
  const [site, work] = [await serve(t, pages), project(t)];
  await work.learn(site, [save, on("assertHidden", "#ann", SOON)]);
  for (const [address, status] of [
    ["/help", "failed"],
    ["/people", "passed"],
  ]) {
    site.pages["/delete"] = redirect(address);
    const { steps } = await work.run();
    assert.deepEqual([steps[1].status, steps[2].status], ["healed", status]);
  }
});

test("an error page ends a step that could wait for an hour", async (t) => {
  const broken = (_, response) => response.writeHead(500, { "content-type": "text/html" }).end("<h1>Oops</h1>");
  const page = `<a href="/broken">Export</a><button onclick="setTimeout(() => (location = '/broken'), 300)">Go on</button>`;
  const [work, site] = [project(t), await serve(t, { "/": page, "/broken": broken })];
  const click = (selector, effect) => ({ action: "click", target: css(selector), effect });
  work.flow(site, [click("button"), click("#next")], {}, "flows/late.flow.json");
  work.flow(site, [click("a", { downloads: "orders.csv" })], {}, "flows/download.flow.json");
  const { runs } = await work.run(["flows", "--timeout", "1h", "--jobs", "2"]);
  const [download, late] = runs.map(({ steps }) => steps.at(-1).failure);
  assert.match(download.message, /download/);
  assert.match(`${late.message} ${late.actual}`, /moved on to an error page\. HTTP 500 from \/broken/);
});
