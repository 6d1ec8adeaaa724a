// The safety rules of the tools. The client does whatever a misled model might, and the server's log shows what came of it.
import assert from "node:assert/strict";
import { existsSync, mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { drain, logged, startMcp } from "./support/mcp.js";
import { serve } from "./support/site.js";

const PASSWORD = "made-up-Pw7";

async function application(t) {
  const site = await serve(t, {});
  site.pages = {
    "/": `<button data-log="deleted">Delete</button> <button data-log="icon" class="fa fa-trash">×</button>
      <button data-log="paid">Pay now</button> <button data-log="sent">Send</button> <button data-log="tab">Details</button>
      <a href="/users/7/delete">Go on</a>
      <form method="post" action="/message"><input aria-label="Message"><button>Next</button></form>
      <form method="post" action="/find" role="search"><input aria-label="Find"></form>
      <input aria-label="Chat" onkeydown="event.key === 'Enter' && log('chatted')">
      <button onclick="document.forms[0].submit()">Quiet</button>
      <button onclick="fetch('/record', { method: 'DELETE' })">Tidy</button>
      <button onclick="confirm('Remove all orders?') && log('removed')">Reset</button>
      <div role="dialog">Delete Ann? <button data-log="yes">Yes</button><button data-log="no">No</button></div>`,
    "/links": `<a href="${site.otherUrl}/away">Partner</a> <a href="/hop">Hop</a>
      <button onclick="location = '${site.otherUrl}/away'">Jump</button> <button onclick="window.open('${site.otherUrl}/away')">Window</button>
      <input type="file" aria-label="Attachment" data-log="chooser">`,
    "/hop": (_, response) => response.writeHead(302, { location: `${site.otherUrl}/away` }).end(),
    "/login": `<script>addEventListener("input", ({ target }) => log(target.name + "=" + target.value))</script>
      <input name="user" aria-label="User"><input name="pw" type="password" aria-label="Password">
      <label>Verification code <input name="code"></label>
      <input name="trap" aria-label="Note" oninput="document.querySelector('[name=pw]').focus()">
      <button onclick="echo.textContent = document.querySelector('[name=pw]').value">Echo</button><p id="echo"></p>`,
    "/captcha": `<a href="/away">Help</a><button data-log="continued">Details</button><label><input type="checkbox" data-log="ticked"> I'm not a robot</label>`,
  };
  for (const path of ["/message", "/find", "/record", "/users/7/delete", "/away"]) site.pages[path] = logged(site);
  return site;
}

test("with nobody to ask, nothing is deleted, sent or paid for, by any route", async (t) => {
  const site = await application(t);
  const mcp = await startMcp(t);
  const { call, refuses } = mcp;
  await call("navigate", { url: site.url });
  for (const [tool, values, kind] of [
    ["click", { target: mcp.seen.number("Delete") }, "delete"],
    ["click", await mcp.at("Delete"), "delete"],
    ["click", { name: "Delete", double: true }, "delete"],
    ["press_key", { name: "Delete", key: "Enter" }, "delete"],
    ["press_key", { name: "Delete", key: "Space" }, "delete"],
    ["drag", { name: "Delete", to: mcp.seen.number("Delete") }, "delete"],
    ["click", { selector: ".fa" }, "delete"],
    ["click", { name: "Go on" }, "delete"],
    ["navigate", { url: "/users/7/delete" }, "delete"],
    ["click", { name: "Yes" }, "delete"],
    ["click", { name: "Tidy" }, "delete"],
    ["click", { name: "Reset" }, "delete"],
    ["click", { name: "Pay now" }, "pay"],
    ["click", { name: "Send" }, "submit"],
    ["click", { name: "Next" }, "submit"],
    ["click", { name: "Quiet" }, "submit"],
    ["type_text", { name: "Message", text: "Hello", press_enter: true }, "submit"],
    ["type_text", { name: "Message", text: "Hello\n" }, "submit"],
    ["press_key", { key: "Enter" }, "submit"],
    ["press_key", { name: "Chat", key: "Return" }, "submit"],
  ]) {
    assert.match((await refuses("not_confirmed", tool, values)).message, new RegExp(`--allow ${kind}\\.`));
  }
  await refuses("bad_arguments", "type_text", { name: "Message", text: "a\nb" });
  await refuses("bad_arguments", "press_key", { name: "Message", key: "Enter+a" });
  await refuses("bad_arguments", "press_key", { name: "Message", key: "\r" });
  assert.deepEqual(drain(site), []);

  await call("click", { name: "Details" });
  await call("click", { name: "No" });
  await call("click", { name: "Reset", dialog: "dismiss" });
  await call("type_text", { name: "Find", text: "mugs", press_enter: true });
  assert.deepEqual(drain(site), ["tab", "no", "POST /find"]);

  // What was refused is in no flow, since a replay would not ask.
  await call("save_flow", { name: "Careful" });
  await call("run_flow", { flow: "Careful" });
  assert.deepEqual(drain(site), ["tab", "no", "POST /find"]);
});

test("a script's request is held for what it says or carries, and harmless controls raise no question", async (t) => {
  const site = await serve(t, {});
  const post = (label, path, body = "''") =>
    `<button onclick="fetch('${path}', { method: 'POST', body: ${body} })">${label}</button>`;
  site.pages = {
    "/": `<textarea id="note" aria-label="Note"></textarea><input id="n" aria-label="Number">
      ${post("Tidy", "/orders/7/delete")} ${post("Finish", "/api/pay")} ${post("Reply", "/x", "note.value")}
      ${post("Done", "/x", "n.value")} ${post("Add to basket", "/add")} ${post("Show", "/search", "note.value")}
      <a href="/invoice" onclick="log('paid'); return false">Pay invoice</a>
      <div role="dialog">Delete order 7? <button data-log="agreed">Agree</button></div>
      <button role="tab" data-log="tab">Trash</button><button data-log="filter">Remove filter</button>
      <table><thead><tr><th aria-sort="none"><button data-log="sorted">Refund</button></table>
      <input role="combobox" aria-label="City" aria-expanded="true" aria-activedescendant="o" onkeydown="log(event.key)">
      <form method="get" action="/page"><button>Next page</button></form>`,
    "/form": `<form method="post" action="/hop"><button>Send</button></form>`,
    "/hop": (request, response) => {
      site.log.push(request.method);
      response.writeHead(303, { location: `${site.otherUrl}/x` }).end();
    },
  };
  for (const path of ["/orders/7/delete", "/api/pay", "/x", "/add", "/search", "/page"])
    site.pages[path] = logged(site);
  const { call, refuses, work } = await startMcp(t, ["--allow-origin", site.url, "--flows", "."]);
  assert.match((await refuses("bad_arguments", "navigate", { url: "localhost:8000" })).message, /http:/);
  await call("navigate", { url: site.url });
  await call("type_text", { name: "Note", text: "Dear Ann" });
  await call("type_text", { name: "Number", text: "4242 4242 4242 4242" });
  const kinds = { Tidy: "delete", Agree: "delete", Finish: "pay", Done: "pay", "Pay invoice": "pay", Reply: "submit" };
  for (const [name, kind] of Object.entries(kinds)) {
    assert.match((await refuses("not_confirmed", "click", { name })).message, new RegExp(`--allow ${kind}\\.`));
  }
  await call("press_key", { name: "City", key: "Enter" });
  for (const name of ["Add to basket", "Show", "Trash", "Remove filter", "Refund", "Next page"])
    await call("click", { name });
  assert.deepEqual(drain(site), ["Enter", "POST /add", "POST /search", "tab", "filter", "sorted", "GET /page"]);

  // A form that was sent stays sent, wherever its answer leads.
  const sender = await startMcp(t, ["--allow", "submit", "--flows", work.dir]);
  await sender.call("navigate", { url: `${site.url}/form` });
  assert.match((await sender.refuses("not_confirmed", "click", { name: "Send" })).message, /has sent its data/);
  await sender.call("save_flow", { name: "Sent" });
  assert.deepEqual([drain(site), work.readJson("sent.flow.json").steps.at(-1).action], [["POST"], "click"]);
});

test("a flag allows its class alone, and a replay asks nothing", async (t) => {
  const site = await application(t);
  const { call, refuses, work } = await startMcp(t, ["--allow", "delete", "--flows", ".", "--max-steps", "6"]);
  await call("navigate", { url: site.url });
  await call("click", { name: "Delete" });
  await call("click", { name: "Reset" });
  await call("click", { name: "Tidy" });
  await refuses("not_confirmed", "click", { name: "Quiet" });
  await refuses("not_confirmed", "click", { name: "Pay now" });
  await refuses("step_limit", "click", { name: "Delete" });
  assert.deepEqual(drain(site), ["deleted", "removed", "DELETE /record"]);
  await call("save_flow", { name: "Purge" });
  assert.equal((await work.run(["purge.flow.json"])).code, 0);
  assert.deepEqual(drain(site), ["deleted", "removed", "DELETE /record"]);
});

for (const mode of ["legacy", { pin: "2026-07-28" }]) {
  test(`the user is asked through the client, once or for the task (${mode.pin ?? mode})`, async (t) => {
    const site = await application(t);
    const answers = ["no", "yes", "no", "always", "yes", "yes", "no"];
    // One answer comes later than a page may take to load.
    const user = (question) => sleep(question.includes("form") ? 1500 : 0, answers.shift());
    const { call, refuses, questions } = await startMcp(t, ["--timeout", "1s"], { user, mode });
    await call("navigate", { url: site.url });
    assert.match((await refuses("not_confirmed", "click", { name: "Pay now" })).message, /the user said no/);
    await call("click", { name: "Pay now" });
    await refuses("not_confirmed", "click", { name: "Pay now" });
    await call("click", { name: "Delete" });
    await call("click", { name: "Reset" });
    assert.equal((await call("click", { name: "Quiet" })).url, `${site.url}/message`);
    await call("navigate", { url: `${site.otherUrl}/away` });
    await call("done", { success: true });
    await call("navigate", { url: site.url });
    await refuses("not_confirmed", "click", { name: "Delete" });
    assert.deepEqual(drain(site), ["paid", "deleted", "removed", "POST /message", "GET /away"]);
    assert.deepEqual([questions[0], answers], ['Click button "Pay now"? That counts as paying.', []]);
  });
}

test("it stays on its site, opens no file, and saves only into the output folder", async (t) => {
  const site = await application(t);
  const mcp = await startMcp(t, ["--output", "out"]);
  const { call, refuses, work } = mcp;
  await refuses("forbidden", "navigate", { url: `file://${work.write("private.html", "Private")}` });
  await call("navigate", { url: `${site.url}/links` });
  for (const url of ["javascript:log('ran')", "data:text/html,x", "view-source:/", `FILE://${work.dir}`]) {
    await refuses("forbidden", "navigate", { url });
  }
  for (const url of [`${site.otherUrl}/away`, "/hop"]) await refuses("not_confirmed", "navigate", { url });
  for (const name of ["Partner", "Hop", "Jump", "Window"]) await refuses("not_confirmed", "click", { name });
  await refuses("forbidden", "click", { name: "Attachment" });
  assert.deepEqual(
    (await call("get_viewport_info")).tabs.map(({ url }) => url),
    [`${site.url}/links`],
  );
  await call("done", { success: false });
  await refuses("not_confirmed", "navigate", { url: `${site.otherUrl}/away` });
  assert.deepEqual(drain(site), []);

  for (const folder of ["out", "elsewhere"]) mkdirSync(work.path(folder));
  symlinkSync(work.path("elsewhere"), work.path("out/link"));
  for (const path of ["../a.png", work.path("a.png"), "link/a.png", "b/../../a.png"]) {
    await refuses("forbidden", "save_screenshot", { path });
  }
  await refuses("bad_arguments", "save_screenshot", { path: "surefoot.toml" });
  assert.deepEqual([existsSync(work.path("a.png")), readdirSync(work.path("elsewhere"))], [false, []]);

  const wider = await startMcp(t, ["--allow-origin", `${site.url},${site.otherUrl}`]);
  await wider.call("navigate", { url: `${site.url}/links` });
  await wider.call("click", { name: "Jump" });
  assert.deepEqual(drain(site), ["GET /away"]);
});

test("a secret field takes only a named secret, which nothing shows, and a CAPTCHA is not touched", async (t) => {
  const site = await application(t);
  const mcp = await startMcp(t, ["--secret", "PASSWORD", "--flows", "."], {
    env: { SUREFOOT_SECRET_PASSWORD: PASSWORD },
  });
  const { call, refuses, work } = mcp;
  await call("navigate", { url: `${site.url}/login` });
  for (const field of [{ name: "Password" }, { name: "Verification code" }, await mcp.at("Password")]) {
    await refuses("secret_field", "type_text", { ...field, text: "guess" });
  }
  await call("click", { name: "Password" });
  await refuses("secret_field", "type_text", { text: "guess" });
  await refuses("secret_field", "type_text", { text: "{{secret:OTHER}}" });
  for (const key of ["g", "Control+v"]) await refuses("secret_field", "press_key", { key });
  await refuses("forbidden", "type_text", { name: "User", text: "{{secret:PASSWORD}}" });
  assert.deepEqual(drain(site), []);
  await call("type_text", { name: "Note", text: "abc" });
  assert.deepEqual(drain(site), ["trap=a"]);

  await call("type_text", { name: "Password", text: "{{secret:PASSWORD}}" });
  assert.equal(drain(site).at(-1), `pw=${PASSWORD}`);
  await call("click", { name: "Echo" });
  assert.match((await call("get_page_text")).text, /\[secret\]/);
  await refuses("assertion_failed", "assert", { text: PASSWORD.slice(0, 6) });
  await refuses("secret_field", "assert", { name: "Password", value: "guess" });
  await call("save_flow", { name: "Login" });
  assert.match(work.read("login.flow.json"), /"secret": "PASSWORD"/);
  assert.ok(!(mcp.said + work.read("login.flow.json")).includes(PASSWORD));

  await call("navigate", { url: "/captcha" });
  assert.match(mcp.seen.text, /There is a CAPTCHA/);
  for (const name of ["I'm not a robot", "Details"]) await refuses("captcha", "click", { name });
  await call("click", { name: "Help" });
  assert.deepEqual(drain(site), ["GET /away"]);
});
