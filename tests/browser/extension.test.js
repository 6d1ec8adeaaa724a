// The real extension, its real side panel and the real host, from recording to replay.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { openPanel, recorderIn } from "./support/extension.js";
import { modelApi, pick } from "./support/model-api.js";
import { serve, until } from "./support/site.js";
import { password, passwordName } from "./support/surefoot.js";

const PASSWORD = "correct-horse-7";

const SIGN_UP = `
  <h1>Join</h1>
  <form action="/welcome" method="post">
    <p><label>Email <input name="email"></label>
    <p><label>Password <input name="password" type="password"></label>
    <p><label>Plan <select name="plan"><option>Free<option>Team</select></label>
    <p><label><input name="terms" type="checkbox"> I agree</label>
    <p><button>Create account</button>
  </form>`;

const button = (label, more = "") => `<button type="button" data-log="${label}" ${more}>${label}</button>`;

async function expectRunPasses({ app }, site, file, statuses, env) {
  const expected = site.log.splice(0);
  const run = await app.run([file], env);
  assert.equal(run.code, 0, run.all);
  assert.deepEqual(
    run.steps.map((step) => step.status),
    statuses,
  );
  assert.deepEqual(site.log, expected);
}

test("a recording is saved, heals on a changed page in the panel and in `run`, and refuses a look-alike", async (t) => {
  const pages = (controls) => ({
    "/": SIGN_UP,
    "/welcome": async (request, response) => {
      site.log.push((await request.toArray()).join(""));
      response.writeHead(303, { location: "/home" }).end();
    },
    "/home": `<h1>Welcome</h1>${controls}`,
  });
  const site = await serve(
    t,
    pages(`<button id="invite" data-testid="invite" data-log="invite">Invite people</button>`),
  );
  const happened = [`email=ada%40example.test&password=${PASSWORD}&plan=Team&terms=on`, "invite"];
  const browser = await openPanel(t, site.url);
  const { app, page, panel } = browser;

  await browser.record();
  await page.getByLabel("Email").click();
  await page.keyboard.type("ada@example.test");
  await browser.steps.getByText("ada@example.test").waitFor();
  await page.getByLabel("Password").click();
  await page.keyboard.type(PASSWORD);
  await page.getByLabel("Plan").press("ArrowDown");
  await page.getByLabel("I agree").click();
  await page.getByRole("button").click();
  await page.waitForURL("**/home");
  await recorderIn(page);
  await page.getByRole("button").click();
  await browser.stop();
  assert.deepEqual(site.log.splice(0), happened);

  const file = await browser.save("Sign up");
  assert.equal(file, join(app.home, "flows", "sign-up.flow.json"));
  const { steps } = app.readJson(file);
  assert.deepEqual(
    steps.map((step) => step.action),
    ["navigate", "fill", "fill", "select", "check", "click", "click"],
  );
  assert.deepEqual(steps[2].value, { secret: passwordName(site) });
  const writes = [
    {
      method: "POST",
      url: "/welcome",
      status: "3xx",
      constants: { terms: "on" },
      fields: ["email", "password", "plan", "terms"],
    },
  ];
  assert.deepEqual(steps[5].effect, { writes, navigates: "/home" });

  site.pages = pages(`<h2>Team</h2><nav><a href="#" class="cta" data-log="invite">Invite people…</a></nav>`);
  await panel.getByLabel("Secret PASSWORD").fill(PASSWORD);
  const statuses = [...Array(6).fill("passed"), "healed"];
  assert.deepEqual(await browser.replay(), statuses);
  assert.deepEqual(site.log, happened);
  assert.equal(new URL(page.url()).pathname, "/home", "it ran in the user's own tab");
  const heal = await browser.steps.last().innerText();
  assert.match(heal, /Was\s+\[data-testid="invite"\]\s+Now\s+role=link.*\s+Found\s+by fingerprint at \d+, \d+/);
  assert.match(app.read(await browser.path("Report")), /Sign up/);
  await expectRunPasses(browser, site, file, statuses, password(site, PASSWORD));

  const stored = await panel.evaluate(() => Promise.all([chrome.storage.session.get(), chrome.storage.local.get()]));
  assert.ok(!JSON.stringify(stored).includes(PASSWORD));
  for (const entry of readdirSync(app.home, { recursive: true, withFileTypes: true })) {
    const path = join(entry.parentPath ?? entry.path, entry.name);
    assert.ok(!entry.isFile() || !readFileSync(path).includes(PASSWORD), `the password is in ${path}`);
  }

  site.log.length = 0;
  site.pages = pages(`<button id="invite" data-testid="invite" data-log="remove">Remove people</button>`);
  app.write(file.slice(app.dir.length), {
    ...app.readJson(file),
    steps: steps.with(6, { ...steps[6], timeout: 1500 }),
  });
  await browser.open("Sign up");
  await panel.getByLabel("Secret PASSWORD").fill(PASSWORD);
  assert.deepEqual(await browser.replay(), statuses.with(6, "failed"));
  assert.match(await browser.steps.last().innerText(), /Sought.*Invite people.*Remove people/s);
  assert.deepEqual(site.log, [happened[0]]);
});

test("it works under script-src 'self', on a page large enough to grow the core's memory", async (t) => {
  const rows = Array.from({ length: 2000 }, (_, n) => `<li>Ærø ${n} ${"and so on ".repeat(20)}`).join("");
  // An option's value passes through the core, and this one is larger than the memory that it starts with.
  const sizes = `<select aria-label="Size"><option>None<option value="${"ü".repeat(1_000_000)}">Huge<option>Small</select>`;
  const page = (control) => `<script>log("inline script ran")</script><script src="/probe.js"></script>
    ${sizes}<label>Note <input></label>${control}<ul>${rows}</ul>`;
  const probe = `try { new WebAssembly.Module(Uint8Array.of(0, 97, 115, 109, 1, 0, 0, 0)) } catch { log("wasm refused") }
    addEventListener("click", (event) => event.target.dataset.log && log(document.querySelector("input").value));`;
  const pages = { "/": page(button("Send report", 'id="send"')), "/probe.js": probe };
  const site = await serve(t, pages, { "content-security-policy": "script-src 'self'" });
  const browser = await openPanel(t, site.url);

  await browser.record();
  await recorderIn(browser.page, "js");
  await browser.page.locator("select").press("ArrowDown");
  await browser.page.locator("select").press("ArrowDown");
  await browser.page.locator("input").fill("Größe ✓");
  await browser.page.locator("button").click();
  await browser.stop();
  const file = await browser.save("Strict");

  site.log.length = 0;
  site.pages["/"] = page(`<div><a href="#" data-log="Send report">Send report…</a></div>`);
  const statuses = ["passed", "passed", "passed", "healed"];
  assert.deepEqual(await browser.replay(), statuses);
  assert.deepEqual(site.log, ["wasm refused", "Send report", "Größe ✓"]);
  await expectRunPasses(browser, site, file, statuses);
});

test("it works in cross-origin frames: nested, late, in a shadow root, and removed by the click", async (t) => {
  const site = await serve(t, {});
  const pages = (pay, banner = "") => ({
    "/": `${banner}<iframe title="Advert" src="${site.otherUrl}/advert"></iframe>
      <iframe title="Checkout" data-testid="till" src="${site.otherUrl}/checkout" width="400" height="260"></iframe>
      <button onclick="host.attachShadow({ mode: 'open' }).innerHTML = late.innerHTML">Get help</button>
      <div id="host"></div>
      <template id="late"><iframe title="Chat" src="${site.otherUrl}/chat"></iframe></template>
      <script>onmessage = ({ data }) => { host.remove(); log(data) }</script>`,
    "/advert": `<button data-log="advert">Pay now</button>`,
    "/checkout": `${pay}<iframe title="Card" src="${site.url}/card"></iframe>`,
    "/card": button("Use saved card"),
    "/chat": `<button onclick="parent.postMessage('chat closed', '*')">Close chat</button>`,
  });
  site.pages = pages(button("Pay now", 'id="pay"'));
  const browser = await openPanel(t, site.url);
  const { page } = browser;
  const frame = (path) => until(path, () => page.frames().find((frame) => frame.url().endsWith(path)));

  await browser.record();
  for (const path of ["/card", "/checkout"]) {
    await recorderIn(await frame(path));
    await (await frame(path)).getByRole("button").click();
  }
  await page.getByRole("button").click();
  await recorderIn(await frame("/chat"));
  await (await frame("/chat")).getByRole("button").click();
  await until("the chat to close", () => site.log.includes("chat closed"));
  await browser.stop();
  const file = await browser.save("Frames");
  const titles = (step) => (step.target?.frames ?? []).map((frame) => frame.fingerprint.name);
  assert.deepEqual(browser.app.readJson(file).steps.map(titles), [
    [],
    ["Checkout", "Card"],
    ["Checkout"],
    [],
    ["Chat"],
  ]);

  site.log.length = 0;
  const banner = `<iframe title="Banner" src="${site.otherUrl}/advert"></iframe>`;
  site.pages = pages(`<p><a href="#" data-log="Pay now">Pay now…</a></p>`, banner);
  const statuses = ["passed", "passed", "healed", "passed", "passed"];
  assert.deepEqual(await browser.replay(), statuses);
  await until("the chat to close", () => site.log.includes("chat closed"));
  assert.deepEqual(site.log, ["Use saved card", "Pay now", "chat closed"]);
  assert.match(await browser.steps.nth(2).innerText(), /Now\s+\[data-testid="till"\] → role=link/);
  await expectRunPasses(browser, site, file, statuses);
});

test("a vision heal reaches the panel with its selector and its coordinates", async (t) => {
  const api = await modelApi(t, (seen) => pick(seen.find("#7b2ff7")));
  const site = await serve(t, { "/": `<h1>Draft</h1>${button("Save", 'id="save"')}` });
  const browser = await openPanel(t, site.url, { env: api.env });
  await browser.record();
  await browser.page.getByRole("button").click();
  await browser.stop();

  const icon = (name, left, colour) => `<div role="button" tabindex="0" data-testid="${name}" data-log="${name}"
    style="position: absolute; left: ${left}px; top: 300px; width: 60px; height: 40px; background: ${colour}"></div>`;
  site.pages = { "/": `<h1>Draft</h1>${icon("tool-a", 300, "#999")}${icon("tool-b", 400, "#7b2ff7")}` };
  site.log.length = 0;
  assert.deepEqual(await browser.replay(), ["passed", "healed"]);
  assert.deepEqual(site.log, ["tool-b"]);
  assert.match(
    await browser.steps.last().innerText(),
    /Now\s+\[data-testid="tool-b"\]\s+Found\s+by vision at 430, 320/,
  );
});
