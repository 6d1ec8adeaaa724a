import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import test from "node:test";
import { html, serve, until } from "./support/site.js";
import { css, project, useWholeBrowser } from "./support/surefoot.js";

// The plain run is tested in the browser that users have.
useWholeBrowser();

const click = (selector, more) => ({ action: "click", target: css(selector), ...more });
const fill = (selector, value) => ({ action: "fill", value, target: css(selector) });
const QUICK = ["--screenshots", "off"];

test("input is trusted, and a fill gives the page its key events", async (t) => {
  const site = await serve(t, {
    "/": `<input id="a" value="old"><input id="d" type="date"><div id="e" contenteditable>old</div><input id="c" type="checkbox" checked>
      <select id="s" multiple><option>A<option value="b">B<option selected>C</select>
      <button onclick="log([a.value, d.value, e.innerText, c.checked, [...s.selectedOptions].map(o => o.value), event.shiftKey].join('|'))">Go</button>
      <script>for (const type of ["keydown", "input", "keyup"]) a.addEventListener(type, (e) => log(type + " " + (e.key ?? e.data) + " " + e.isTrusted))</script>`,
  });
  const work = project(t);
  const check = { action: "check", checked: false, target: css("#c") };
  const select = { action: "select", options: [{ label: "A" }, { value: "b" }], target: css("#s") };
  work.flow(site, [
    fill("#a", "hé"),
    fill("#d", "2026-03-04"),
    fill("#e", "new"),
    check,
    check,
    select,
    click("button", { modifiers: ["Shift"] }),
  ]);
  const { code, all } = await work.run();
  assert.equal(code, 0, all);
  const keys = ["h", "é"].flatMap((key) => ["keydown", "input", "keyup"].map((type) => `${type} ${key} true`));
  assert.deepEqual(site.log, [...keys, "hé|2026-03-04|new|false|A,b|true"]);
});

test("late, hidden, disabled, covered, moving and distant elements are waited for", async (t) => {
  const site = await serve(t, {
    "/": `<header style="position:fixed;top:0;width:100%;height:380px;background:#eee" data-log="header"></header><div style="height:400px"></div>
      <button id="hidden" hidden data-log="hidden">b</button><button id="disabled" disabled data-log="disabled">c</button>
      <button id="covered" data-log="covered">d</button><p><button id="moving" onclick="log('moving at ' + getComputedStyle(this).marginLeft)">e</button>
      <div style="height:3000px"></div><button id="far" data-log="far">f</button><div style="height:3000px"></div>
      <script>
        const soon = (change) => setTimeout(change, 200);
        soon(() => document.body.insertAdjacentHTML("beforeend", '<button id="late" data-log="late">a</button>'));
        const cover = '<div id="cover" data-log="cover" style="position:fixed;inset:0"></div>';
        const next = {
          late: () => soon(() => { document.getElementById("hidden").hidden = false; }),
          hidden: () => soon(() => { document.getElementById("disabled").disabled = false; }),
          disabled() { document.body.insertAdjacentHTML("beforeend", cover); soon(() => document.getElementById("cover").remove()); },
          covered: () => moving.animate({ marginLeft: ["0px", "600px"] }, { duration: 500, fill: "forwards" }),
        };
        addEventListener("click", (event) => next[event.target.id]?.());
      </script>`,
  });
  const work = project(t);
  work.flow(
    site,
    ["late", "hidden", "disabled", "covered", "moving", "far"].map((id) => click(`#${id}`)),
  );
  const { code, all } = await work.run(["test.flow.json", ...QUICK]);
  assert.equal(code, 0, all);
  assert.deepEqual(site.log, ["late", "hidden", "disabled", "covered", "moving at 600px", "far"]);
});

test("a step that cannot be taken says why, touches nothing and skips the rest", async (t) => {
  const site = await serve(t, {
    "/": `<button id="off" disabled>Off</button><input id="ro" readonly><select><option>A</select><p>Hi</p>
      <button id="under" data-log="under" style="position:fixed;bottom:5px">Buy</button>
      <aside id="cookies" data-log="banner" style="position:fixed;bottom:0;left:0;right:0;height:90px">We use cookies</aside>`,
  });
  const cases = [
    [click("#under"), /covered by aside#cookies "We use cookies"/],
    [click("#off"), /it is disabled/],
    [fill("#ro", "x"), /it is read-only/],
    [{ action: "select", options: [{ label: "Z" }], target: css("select") }, /it has no option "Z"/],
    [click("#none"), /selectors: #none: matches nothing/],
    [click("a:has-text(x)"), /the browser cannot parse it/],
    [click("p", { effect: { navigates: "/next" } }), /did not navigate/],
    [{ action: "assertText", text: "Bye", target: css("p") }, /expected: "Bye"\s+actual: "Hi"/],
    [{ action: "assertValue", value: "x", target: css("#ro") }, /expected: "x"\s+actual: ""/],
    [{ action: "assertUrl", url: "/next" }, /expected: http:.*\/next\s+actual: http:/],
    [{ action: "assertHidden", target: css("p") }, /still visible/],
  ];
  const work = project(t);
  for (const [index, [step]] of cases.entries())
    work.flow(site, [{ ...step, timeout: 300 }, click("#cookies")], {}, `flows/${index + 10}.flow.json`);
  const { code, stdout } = await work.surefoot(["run", "flows", "--jobs", "3", ...QUICK]);
  assert.equal(code, 1);
  for (const [index, [, reason]] of cases.entries()) {
    const own = stdout.split(/^(?=\S)/m).find((part) => part.startsWith(`${index + 10} `));
    assert.match(own, reason);
    assert.match(own, /skipped +3\./);
  }
  assert.match(stdout, /11 flows: 0 passed, 0 healed, 11 failed/);
  assert.deepEqual(site.log, []);
});

test("input is stopped if the page reuses the element for another row under the pointer", async (t) => {
  const rows = (script) => `<table><tr><td>Ann<td><button>Delete</button><tr><td>Ben<td><button>Delete</button></table>
    <script>addEventListener("click", (e) => log(e.target.closest("tr").cells[0].innerText)); ${script}</script>`;
  const site = await serve(t, { "/": rows("") });
  const work = project(t);
  await work.learn(site, [click("tr:last-child button")]);
  // The page's own listener is the older one, so the rows swap between the last check and the guard.
  site.pages["/"] = rows(`addEventListener("pointerdown", () => {
    const [a, b] = document.querySelectorAll("td:first-child");
    [a.innerText, b.innerText] = [b.innerText, a.innerText];
  }, { capture: true, once: true });`);
  const { code, all } = await work.run(["test.flow.json", ...QUICK]);
  assert.equal(code, 0, all);
  assert.deepEqual(site.log, ["Ben"]);
});

test("a step waits for the page that the one before it opened, and assertions wait to hold", async (t) => {
  const site = await serve(t, {
    "/": `<a href="/slow">Next</a><button data-log="old page">Save</button>`,
    "/slow": (_, response) => {
      const page =
        html(`<button data-log="new page" onclick="setTimeout(finish, 200)">Save</button><output>Saving</output><input><i>…</i>
        <script>function finish() {
          document.querySelector("output").innerText = "Saved  3 items"; document.querySelector("input").value = "7";
          document.querySelector("i").remove(); history.pushState(null, "", "/saved?id=7");
        }</script>`);
      setTimeout(() => response.writeHead(200, { "content-type": "text/html" }).end(page), 400);
    },
  });
  const work = project(t);
  work.flow(site, [
    click("a"),
    click("button"),
    { action: "assertText", text: "Saved 3 items", target: css("output") },
    { action: "assertText", text: "3 it", contains: true, target: css("output") },
    { action: "assertValue", value: "7", target: css("input") },
    { action: "assertUrl", url: "/saved?id=7" },
    { action: "assertVisible", target: css("input") },
    { action: "assertHidden", target: css("i") },
  ]);
  const { code, all, steps, runs } = await work.run();
  assert.equal(code, 0, all);
  assert.deepEqual(site.log, ["new page"]);
  for (const step of steps) {
    assert.equal(
      readFileSync(join(dirname(runs[0].report), step.after.file)).toString("hex", 0, 2),
      "ffd8",
      step.title,
    );
  }
});

test("each flow has a fresh context, and --base-url moves them", async (t) => {
  const site = await serve(t, {
    "/": "<script>log(document.cookie + localStorage.length); document.cookie = 'a=1'; localStorage.a = 1</script>",
  });
  const work = project(t);
  for (const name of ["a", "b", "c"]) work.flow({ url: "http://127.0.0.1:1" }, [], {}, `flows/${name}.flow.json`);
  const { code, all, runs } = await work.run(["flows", "--jobs", "2", "--base-url", site.url, ...QUICK]);
  assert.equal(code, 0, all);
  assert.deepEqual(
    [site.log, runs.map((run) => run.flow)],
    [
      ["0", "0", "0"],
      ["a", "b", "c"],
    ],
  );
});

test("a heal passes, --strict and --no-heal fail on it, and learn does not accept it", async (t) => {
  const site = await serve(t, { "/": `<button id="go">Sign in</button>` });
  const work = project(t);
  await work.learn(site, [click("#go", { timeout: 1000 })]);
  const learnt = work.read("test.flow.json");
  site.pages["/"] = `<p><a href="#x" data-log="in">Log in</a>`;

  const healed = await work.run();
  assert.deepEqual([healed.code, healed.runs[0].status, site.log.splice(0)], [0, "healed", ["in"]]);
  assert.deepEqual(healed.steps[1].heal.new.selectors[0], { role: "link", name: "Log in" });
  const strict = await work.run(["test.flow.json", "--strict", ...QUICK]);
  assert.deepEqual([strict.code, strict.steps[1].status, strict.steps[1].after], [1, "healed", null]);
  site.log.length = 0;
  const unhealed = await work.run(["test.flow.json", "--no-heal", "--screenshots", "failures"]);
  assert.deepEqual(
    [unhealed.code, site.log, unhealed.steps.map((step) => Boolean(step.after))],
    [1, [], [false, true]],
  );
  assert.equal((await work.surefoot(["learn", "test.flow.json", ...QUICK])).code, 0);
  assert.equal(work.read("test.flow.json"), learnt);
});

test("learn leaves a failing flow alone, and an unlearnt step warns of several matches", async (t) => {
  const site = await serve(t, { "/": `<button data-log="1">A</button><button data-log="2">B</button>` });
  const work = project(t);
  work.flow(site, [click("button"), click("#none", { timeout: 200 })]);
  const written = work.read("test.flow.json");
  const { code, stdout } = await work.surefoot(["learn", "test.flow.json", ...QUICK]);
  assert.deepEqual([code, site.log, work.read("test.flow.json")], [1, ["1"], written]);
  assert.match(stdout, /warning: button matches 2 elements, and the first was taken/);
});

test("a frame is found again by its fingerprint when another takes its place", async (t) => {
  const site = await serve(t, {
    "/pay": `<button data-log="pay">OK</button>`,
    "/ad": `<button data-log="advert">OK</button>`,
  });
  site.pages["/"] = `<iframe title="Payment" src="${site.otherUrl}/pay"></iframe>`;
  const work = project(t);
  await work.learn(site, [{ action: "click", target: css("button", "iframe") }]);
  site.pages["/"] = `<iframe title="Advert" src="/ad"></iframe><div style="margin-top:2000px">${site.pages["/"]}</div>`;
  const { code, all } = await work.run();
  assert.equal(code, 0, all);
  assert.deepEqual(site.log, ["pay"]);
});

test("a secret reaches the page, and nothing that the run writes", async (t) => {
  const secret = "c0rrect h&rse";
  const site = await serve(t, {
    "/": `<form action="/in"><input type="password" name="p" aria-label="Password"><button>Go</button></form>`,
    "/in": (_, response, url) => {
      site.log.push(url.searchParams.get("p"));
      response
        .writeHead(200, { "content-type": "text/html" })
        .end(`<h1>Hello ${secret.replace("&", "&amp;")}</h1><button>Out</button>`);
    },
  });
  const work = project(t);
  const steps = [fill("input", { secret: "PW" }), click("button"), click("button")];
  work.flow(site, steps);
  const missing = await work.run();
  assert.equal(missing.code, 2);
  assert.match(missing.stderr, /test\.flow\.json: the flow needs the secret PW\.\s+Set SUREFOOT_SECRET_PW/);

  const env = { SUREFOOT_SECRET_PW: secret };
  const flow = await work.learn(site, steps, {}, "test.flow.json", env);
  flow.steps.push({ action: "assertText", text: "Bye", timeout: 200, target: css("h1") });
  work.write("test.flow.json", flow);
  const { code, all } = await work.run(undefined, env);
  assert.deepEqual([code, site.log], [1, [secret]]);
  assert.match(all, /Hello \[secret\]/);
  const files = readdirSync(work.dir, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  for (const text of [all, ...files.map((file) => readFileSync(join(file.parentPath, file.name), "latin1"))]) {
    assert.doesNotMatch(text, /c0rrect/);
  }
});

test("a missing browser exits 3, and Ctrl+C leaves no profile behind", async (t) => {
  const site = await serve(t, { "/": "<script>log('open')</script>" });
  const work = project(t);
  work.flow(site, [click("#never", { timeout: 600_000 })]);
  const missing = await work.run(undefined, { SUREFOOT_BROWSER: work.path("no-browser") });
  assert.equal(missing.code, 3);
  assert.match(missing.stderr, /no-browser was not found\.\s+Install Chrome/);

  const temporary = dirname(work.write("tmp/.keep", ""));
  const { child, ended } = work.start(["run", "test.flow.json"], { TMPDIR: temporary });
  await until("the page", () => site.log.length > 0);
  child.kill("SIGINT");
  assert.equal((await ended).code, 130);
  assert.deepEqual(readdirSync(temporary), [".keep"]);
});
