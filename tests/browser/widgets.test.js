// Round trips through widgets whose recorded values or positions would do something else in a replay.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { startScreen } from "./support/desktop.js";
import { outline, record, roundTrip } from "./support/recorder.js";
import { html, serve } from "./support/site.js";
import { chromiumPath, css, project, root } from "./support/surefoot.js";

const packaged = (path) => readFileSync(join(root, "node_modules", path), "utf8");
const click = (target) => ({ action: "click", target });

test("a chart keeps where it was clicked, a money field what was typed, and a redrawn list one choice", async (t) => {
  await roundTrip(t, {
    pages: {
      "/": `<svg width="400" height="80" onclick="log('bar ' + Math.floor(event.offsetX / 100))"><rect width="400" height="80" fill="teal"/></svg>
        <p><label>Amount <input id="amount" oninput="value = '$' + (value.replace(/\\D/g, '') / 100).toLocaleString('en', { minimumFractionDigits: 2 })"></label>
        <p><label for="land">Country</label> <span id="box"></span> <button onclick="log(amount.value + ' ' + land.value)">Pay</button>
        <script>
          const draw = (chosen) => (box.innerHTML = "<select id=land onchange='draw(value)'>" +
            ["France", "Germany", "Spain"].map((it) => "<option" + (it == chosen ? " selected>" : ">") + it).join("") + "</select>");
          draw();
        </script>`,
    },
    async use(page) {
      await page.locator("svg").click({ position: { x: 350, y: 20 } });
      await page.getByLabel("Amount").pressSequentially("123450");
      await page.getByLabel("Country").focus();
      await page.keyboard.type("Germ", { delay: 30 });
      await page.getByText("Pay").click();
    },
    steps: ["navigate = /", "click svg", "fill Amount = 123450", "select Country = Germany", "click Pay"],
    log: ["bar 3", "$1,234.50 Germany"],
    after: ({ flow }) => assert.equal(flow.steps[2].effect.becomes, "$1,234.50"),
  });
});

test("a replay pastes this run's text, and never what the clipboard held before", async (t) => {
  const page = (copy) => `<button onclick="${copy}">Copy the code</button> <p id="ticket"></p>
    <label>Code <input id="code"></label> <label>Ticket <input id="given"></label>
    <button onclick="log([code.value == made + '!', given.value == word])">Redeem</button>
    <script>
      const made = String(Math.random()), word = "w" + Math.random().toString(36).slice(2).replace(/\\d/g, "x");
      ticket.textContent = "Your word is " + word + " today";
    </script>`;
  const { site, work } = await roundTrip(t, {
    pages: { "/": page("navigator.clipboard.writeText(made)") },
    async use(page) {
      await page.getByText("Copy the code").click();
      await page.getByLabel("Code").click();
      await page.keyboard.press("Control+v");
      await page.keyboard.type("!");
      await page.locator("#ticket").dblclick({ position: { x: 110, y: 8 } });
      await page.keyboard.press("Control+c");
      await page.getByLabel("Ticket").click();
      await page.keyboard.press("Control+v");
      await page.getByText("Redeem").click();
    },
    steps: [
      "navigate = /",
      "click Copy the code",
      "paste Code",
      "type Code = !",
      "store ticket = ticket",
      "fill Ticket = ${ticket}",
      "click Redeem",
    ],
    log: ["true,true"],
  });
  site.pages["/"] = page("");
  const { code, steps } = await work.run();
  assert.equal(code, 1);
  assert.match(steps[2].failure.message, /nothing to paste/);
});

test("a day is kept as a date, and is found whatever month the calendar shows", async (t) => {
  const inDays = (days) => new Date(Date.now() + days * 86_400_000).toLocaleDateString("sv");
  const page = (shown) => `<link rel="stylesheet" href="/picker.css"><script src="/picker.js"></script>
    <label>Due <input id="due"></label>
    <script>flatpickr(due, { weekNumbers: true, animate: false, onOpen: (_, __, it) => it.jumpToDate("${shown}"), onChange: (_, date) => log(date) })</script>`;
  const site = await serve(t, {
    "/": page(inDays(0)),
    "/picker.js": packaged("flatpickr/dist/flatpickr.js"),
    "/picker.css": packaged("flatpickr/dist/flatpickr.css"),
  });
  const [work, day] = [project(t), new Date(Date.now() + 45 * 86_400_000)];
  const flow = await record(work, site.url, async (page, user) => {
    const label = day.toLocaleDateString("en", { dateStyle: "long" });
    const cell = page.locator(`.flatpickr-day:not(.nextMonthDay)[aria-label="${label}"]`);
    await page.getByLabel("Due").click();
    while ((await cell.count()) === 0) await page.locator(".flatpickr-next-month").click();
    await cell.click();
    await user.accept("relative");
  });
  assert.deepEqual(outline(flow).slice(1), ["click Due", "pickDate div = ${$today+45}"]);
  for (const shown of [inDays(400), inDays(-100)]) {
    site.pages["/"] = page(shown);
    const { code, all } = await work.run(["test.flow.json", "--strict"]);
    assert.equal(code, 0, all);
  }
  assert.deepEqual(site.log, Array(3).fill(inDays(45)));
});

test("a calendar that has only its heading to go by is paged, and a day that is not offered fails", async (t) => {
  const site = await serve(t, {
    "/": `<html lang="de"><div id="calendar"></div><script>
      const draw = (year, month) => {
        const first = new Date(year, month, 1), day = (at) => new Date(year, month, at + 1 - first.getDay());
        const cell = (date) => "<td class=" + (date.getDay() ? "day" : "disabled") + " onclick=log('" + date.toLocaleDateString("sv") + "')>" + date.getDate();
        calendar.innerHTML = "<button onclick=draw(" + [year, month - 1] + ")>‹</button> " + first.toLocaleDateString("de", { month: "long", year: "numeric" }) +
          " <button onclick=draw(" + [year, month + 1] + ")>›</button><table>" + Array.from({ length: 42 }, (_, at) => (at % 7 ? "" : "<tr>") + cell(day(at))).join("") + "</table>";
      };
      draw(2027, 11);
    </script>`,
  });
  const work = project(t);
  const pick = (date) => ({ action: "pickDate", date, target: css("#calendar") });
  work.flow(site, [pick("2028-03-01"), pick("2027-10-30"), { ...pick("2027-10-31"), timeout: 300 }]);
  const { steps } = await work.run(["test.flow.json", "--screenshots", "off"]);
  assert.deepEqual(site.log, ["2028-03-01", "2027-10-30"]);
  assert.match(steps[3].failure.message, /disabled/);
});

test("a new record's name is offered to be made unique, and the addresses follow it", async (t) => {
  const names = new Set();
  const site = await serve(t, {});
  site.pages = {
    "/": `<form method="post" action="/new"><label>Project <input name="project"></label><button>Create</button></form>`,
    "/new": async (request, response) => {
      const name = new URLSearchParams(String(Buffer.concat(await request.toArray()))).get("project");
      if (names.has(name)) return response.writeHead(409).end();
      names.add(name);
      site.pages[`/p/${name}`] = `<h1>Project</h1><a href="/p/${name}/files">Files</a>`;
      site.pages[`/p/${name}/files`] = `<title>Files of ${name}</title>`;
      response.writeHead(303, { location: `/p/${name}` }).end();
    },
  };
  const work = project(t);
  const flow = await record(work, site.url, async (page, user) => {
    await page.getByLabel("Project").pressSequentially("payroll");
    await page.getByText("Create").click();
    await user.accept("unique");
    await page.getByText("Files").click();
    await page.waitForURL(/files/);
    await user.check("url");
    await user.check("title");
  });
  assert.deepEqual(flow.variables, { project: "payroll${$number}" });
  assert.deepEqual(outline(flow).slice(2, 5), [
    "click Create -> /p/${project}",
    "click Files -> /p/${project}/files",
    "assertUrl = /p/${project}/files",
  ]);
  for (const _ of [1, 2]) assert.equal((await work.run(["test.flow.json", "--strict"])).code, 0);
  assert.equal(names.size, 3);
});

test("a postback between two fields does not wipe out the second", async (t) => {
  const form = ({ quantity = "", note = "" }, partly) => `<form method="post">
    <input name="quantity" value="${quantity}" onchange="setTimeout(() => ${partly ? "update(form)" : "form.submit()"}, 60)">
    <input name="note" value="${note}"><button name="save" value="1">Save</button></form>
    <script>var update = async (form) => (form.outerHTML = await (await fetch("", { method: "POST", body: new URLSearchParams(new FormData(form)) })).text())</script>`;
  const site = await serve(t, {
    "/": async (request, response, url) => {
      const sent = Object.fromEntries(new URLSearchParams(String(Buffer.concat(await request.toArray()))));
      if (sent.save) site.log.push(`${sent.quantity} ${sent.note}`);
      else if (sent.quantity) await sleep(400);
      response.setHeader("content-type", "text/html").end(html(sent.save ? "<h1>Saved</h1>" : form(sent, url.search)));
    },
  });
  const work = project(t);
  const fill = (name, value) => ({ action: "fill", value, target: css(`[name=${name}]`) });
  const order = [fill("quantity", "3"), fill("note", "urgent"), click(css("button"))];
  work.flow(site, [...order, { action: "navigate", url: "/?partly" }, ...order]);
  for (const command of ["learn", "run"]) {
    const { code, all } = await work.surefoot([command, "test.flow.json", "--screenshots", "off"]);
    assert.equal(code, 0, all);
    assert.deepEqual(site.log.splice(0), ["3 urgent", "3 urgent"]);
  }
});

test("a frameset without a doctype is recorded and replayed, below the fold too", async (t) => {
  const old = (body) => (_, response) => response.setHeader("content-type", "text/html").end(body);
  await roundTrip(t, {
    pages: {
      "/": old(`<frameset cols="200,*"><frame name="menu" src="/menu"><frame name="main" src="/blank"></frameset>`),
      "/menu": old(`<a href="/claim" target="main">Claims</a>`),
      "/blank": old("<p>Welcome"),
      "/claim": old(
        `<script src="/log.js"></script><label>Number <input id="number"></label><div style="height: 1500px"></div><button onclick="log(number.value)">Store</button>`,
      ),
    },
    async use(page) {
      await page.frame("menu").getByText("Claims").click();
      await page.frame("main").getByLabel("Number").pressSequentially("C7");
      await page.frame("main").getByText("Store").click();
    },
    steps: ["navigate = /", "click Claims", "fill Number = C7", "click Store"],
    log: ["C7"],
  });
});

test("one scroll of a grid whose parts scroll together is one step", async (t) => {
  const part = (id) =>
    `<div id="${id}" style="overflow: auto; height: 100px; width: 200px" onscroll="for (const it of [pinned, rows]) it.scrollTop = scrollTop"><div style="height: 3000px"></div></div>`;
  const site = await serve(t, { "/": `<div style="display: flex">${part("pinned")}${part("rows")}</div>` });
  const flow = await record(project(t), site.url, async (page) => {
    await page.locator("#rows").hover();
    for (let notch = 0; notch < 8; notch++) await page.mouse.wheel(0, 100).then(() => sleep(40));
    await sleep(400);
  });
  assert.deepEqual(outline(flow).slice(1), ["scroll rows = 800"]);
});

test("the print dialog does not hang a visible run, and a stored style reads as in Selenium", async (t) => {
  const site = await serve(t, {
    "/": `<body onafterprint="log('printed')"><button style="COLOR:red;margin:0" onclick="print()">Print</button>`,
  });
  const work = project(t);
  const { env } = await startScreen(t, work);
  const style = { action: "store", variable: "style", attribute: "style", target: css("button") };
  work.flow(site, [
    click(css("button")),
    style,
    { action: "assertVariable", variable: "style", text: "color: red; margin: 0px;" },
  ]);
  const { code, all } = await work.run(["test.flow.json", "--headed"], { ...env, SUREFOOT_BROWSER: chromiumPath() });
  assert.equal(code, 0, all);
  assert.deepEqual(site.log, ["printed"]);
});

test("a form is not sent before its editor has handed over the text", async (t) => {
  const page = `<div contenteditable aria-label="Body" style="min-height:40px" oninput="later()" onblur="later()"></div>
    <button onclick="log('saved ' + text)">Save</button>
    <script>let text = "", timer;
      const later = () => { clearTimeout(timer); timer = setTimeout(() => (text = document.querySelector("div").innerText), 300) }</script>`;
  const [work, site] = [project(t), await serve(t, { "/": page })];
  work.flow(site, [{ action: "fill", target: css("div"), value: "Dear all" }, click(css("button"))]);
  const { code, all } = await work.run(["test.flow.json", "--screenshots", "off"]);
  assert.deepEqual([code, site.log], [0, ["saved Dear all"]], all);
});

test("what a toolbar's button does to a text area is checked, and not typed", async (t) => {
  const page = (edit) => `<label>Note <textarea id="note"></textarea></label>
    <button onclick="note.focus(); ${edit}">Bold</button> <button onclick="log(note.value)">Save</button>`;
  const bold =
    "document.execCommand('insertText', false, '**' + note.value.slice(note.selectionStart, note.selectionEnd) + '**')";
  const { work, site } = await roundTrip(t, {
    pages: { "/": page(bold) },
    async use(page) {
      await page.getByLabel("Note").click();
      await page.keyboard.type("Due");
      await page.keyboard.press("Control+a");
      await page.getByText("Bold").click();
      await sleep(200);
      await page.getByText("Save").click();
    },
    steps: [
      "navigate = /",
      "fill Note = Due",
      "press Note = Control+a",
      "click Bold",
      "assertValue Note = **Due**",
      "click Save",
    ],
    log: ["**Due**"],
  });
  site.pages["/"] = page("");
  const { steps } = await work.run(["test.flow.json", "--timeout", "1s"]);
  assert.deepEqual([steps[4].status, site.log], ["failed", ["**Due**"]]);
});

test("a plus button that is held until it repeats replays as the number that it reached", async (t) => {
  await roundTrip(t, {
    pages: {
      "/": `<p><label>Boxes <input id="boxes" value="1"></label> <button id="more">More</button>
        <p style="margin-top:150px"><button onclick="log(boxes.value)">Ship</button>
        <script>
          let timer;
          const step = (pause) => { if (boxes.value < 5) boxes.value++; timer = setTimeout(step, pause, 50) };
          more.onpointerdown = () => step(1500);
          onpointerup = () => clearTimeout(timer);
        </script>`,
    },
    async use(page) {
      await page.getByText("More").click({ delay: 200 });
      await page.getByText("Ship").click();
      await page.getByText("More").hover();
      await page.mouse.down();
      await page.waitForFunction(() => document.querySelector("input").value === "5");
      await page.mouse.up();
      await sleep(200);
      await page.getByText("Ship").click();
    },
    steps: ["navigate = /", "click More", "click Ship", "click More", "fill Boxes = 5", "click Ship"],
    log: ["2", "5"],
  });
});

test("a click beside a menu that shrinks or slides away is not released on the menu when it springs back", async (t) => {
  const page = (
    frames,
  ) => `<button id="next" data-log="next" style="position:absolute;top:100px;left:10px">Next</button><div id="host"></div>
    <script>
      const root = host.attachShadow({ mode: "open" });
      root.innerHTML = '<div style="position:absolute;top:0;width:600px;height:200px;background:#ddd">Support</div>';
      const menu = root.firstChild;
      menu.onmouseup = () => log("chose");
      menu.onclick = () =>
        menu.animate(${JSON.stringify(frames)}, 900).finished.then(() => setTimeout(() => (menu.hidden = true), 800));
    </script>`;
  for (const frames of [{ scale: [0.5, 0.4] }, { translate: ["0 -120px", "0 -150px"] }]) {
    const [work, site] = [project(t), await serve(t, { "/": page(frames) })];
    work.flow(site, [click({ selectors: [{ text: "Support" }] }), { ...click(css("#next")), hold: 1000 }]);
    const { code, all } = await work.run(["test.flow.json", "--screenshots", "off"]);
    assert.deepEqual([code, site.log], [0, ["chose", "next"]], all);
  }
});
