// Each test records with real input, changes the page as other people's work or an upgrade would, and replays.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { outline, record, startRecording } from "./support/recorder.js";
import { serve, until } from "./support/site.js";
import { project, root } from "./support/surefoot.js";

/** Returns the recorded steps, and `replayOn(page)`, which gives each step's status and what the page logged. */
async function recorded(t, pages, use) {
  const [site, work] = [await serve(t, pages), project(t)];
  const steps = outline(await record(work, site.url, use)).slice(1);
  const replayOn = async (page) => {
    site.pages["/"] = page;
    site.log.length = 0;
    const run = await work.run(["test.flow.json", "--timeout", "2500ms", "--screenshots", "off"]);
    return [run.steps.slice(1).map((step) => step.status), site.log];
  };
  return { steps, replayOn };
}

test("a category names no record, even where it is alone", async (t) => {
  const row = ([kind, title]) => `<tr><td>${kind}<td>${title}<td><button data-log="${title}">Open</button>`;
  const tickets = (...rows) => `<table>${[["Bug", "Logo"], ["Bug", "Fonts"], ...rows].map(row).join("")}</table>`;
  const { steps, replayOn } = await recorded(t, { "/": tickets(["Feature", "Export"]) }, (page) =>
    page.getByRole("button").last().click(),
  );
  assert.deepEqual(steps, ["click Open in Export"]);
  assert.deepEqual(await replayOn(tickets(["Feature", "Import"], ["Task", "Export"])), [["passed"], ["Export"]]);
  assert.deepEqual(await replayOn(tickets(["Feature", "Import"])), [["failed"], []]);
});

test("the name that the flow signed in with names no record", async (t) => {
  const row = ([title, owner]) => `<tr><td><a href="#" data-log="${title}">${title}</a><td>${owner}`;
  const page = (...rows) => `<input aria-label="User"><button onclick="fetch('/in', { method: 'POST' })">Enter</button>
    <table><thead><tr><th>Title<th>Owner<tbody>${rows.map(row).join("")}</table>`;
  const rows = [
    ["Reset login 4", "kim"],
    ["Floor 2", "dana"],
  ];
  const { replayOn } = await recorded(t, { "/": page(...rows), "/in": "" }, async (it) => {
    await it.getByLabel("User").pressSequentially("dana");
    await it.getByText("Enter").click();
    await it.getByText("Floor 2").click();
  });
  assert.deepEqual((await replayOn(page(["Floor 3", "dana"], ...rows)))[1], ["Floor 2"]);
});

test("a namesake is not taken for the record, and neither is a longer option", async (t) => {
  const row = (texts) => `<tr><td>${texts.join("<td>")}<td><button data-log="${texts[1]}">Delete</button>`;
  const page = (team, ...rows) => `<table>${[["Ann Lee", "ann@a.test", "Oslo"], ...rows].map(row).join("")}</table>
    <div role="listbox"><div role="option">Sales</div><div role="option" id="label-4" data-log="${team}">${team}</div></div>`;
  const [dan, namesake, neighbour] = [
    ["dan", "Rome"],
    ["other", "Kyiv"],
    ["wu", "Rome"],
  ].map(([name, city]) => ["Dan Wu", `${name}@a.test`, city]);
  const { replayOn } = await recorded(t, { "/": page("Support", dan) }, async (it) => {
    await it.getByRole("button").last().click();
    await it.getByText("Support").click();
  });
  assert.deepEqual(await replayOn(page("Support EU", neighbour, dan)), [["passed", "failed"], ["dan@a.test"]]);
  assert.deepEqual(await replayOn(page("Support", namesake)), [["failed", "skipped"], []]);
});

test("a calendar's week and a menu are no rows", async (t) => {
  const week = (first) =>
    Array.from({ length: 7 }, (_, at) => `<td><button data-log="${first + at}">${first + at}</button>`);
  const page = (
    first,
    ...items
  ) => `<table>${[0, 7, 14].map((it) => `<tr>${week(first + it).join("")}`).join("")}</table>
    <ul role="menu">${items.map((it) => `<li><a href="#" role="menuitem" data-log="${it}">${it}</a> Ctrl+${it[0]}`).join("")}</ul>`;
  const { steps, replayOn } = await recorded(t, { "/": page(1, "Print", "Share") }, async (it) => {
    await it.getByRole("button", { name: "15" }).click();
    await it.getByText("Share", { exact: true }).click();
  });
  assert.deepEqual(
    steps.map((step) => step.split(" ->")[0]),
    ["click 15", "click Share"],
  );
  assert.deepEqual((await replayOn(page(4, "Export", "Share")))[1], ["15", "Share"]);
});

test("a pinned grid's cell is found by its row and column, whatever it holds", async (t) => {
  const cell = (column, text, name) =>
    `<div role="gridcell" col-id="${column}" data-log="${name} ${column}" style="width: 90px">${text}</div>`;
  const grid = (columns, rows) => {
    const part = (cells) =>
      `<div>${rows.map((it, at) => `<div role="row" aria-rowindex="${at + 2}" style="display: flex">${cells(it)}</div>`).join("")}</div>`;
    const header = (it) => `<div role="columnheader" col-id="${it}" style="width: 90px">${it}</div>`;
    return `<div role="grid"><div role="row" style="display: flex">${["Name", ...columns].map(header).join("")}</div>
      <div style="display: flex">${part(([name]) => cell("Name", name, name))}
      ${part(([name, amount]) => columns.map((column) => cell(column, amount, name)).join(""))}</div></div>`;
  };
  const rows = [
    ["Avocet", 10],
    ["Dunlin", 20],
    ["Egret", 30],
  ];
  const { replayOn } = await recorded(t, { "/": grid(["Budget", "Spent"], rows) }, (page) =>
    page.locator('[data-log="Dunlin Spent"]').dblclick(),
  );
  const moved = grid(
    ["Spent", "Budget"],
    [
      ["Dunlin", 55],
      ["Crane", 20],
      ["Egret", 30],
    ],
  );
  assert.deepEqual((await replayOn(moved))[1], ["Dunlin Spent", "Dunlin Spent"]);
  assert.deepEqual(await replayOn(grid(["Budget", "Spent"], rows.with(1, ["Crane", 20]))), [["failed"], []]);
});

test("a wire is drawn between the ports of two named shapes, wherever they lie", async (t) => {
  const port = (name, side, x) =>
    `<g class="port-${side}"><rect class="port" x="${x}" y="10" width="12" height="12" data-port="${name} ${side}"/></g>`;
  const node = (name, at) => `<g class="node" transform="translate(${40 + 170 * at} ${40 + 60 * at})">
    <rect width="100" height="32" fill="#ddd"/><text x="16" y="20">${name}</text>${port(name, "input", -6)}${port(name, "output", 94)}</g>`;
  const diagram = (
    ...names
  ) => `<svg width="700" height="300" style="user-select: none">${names.map(node).join("")}</svg><script>
    onmousedown = ({ target }) => { onmouseup = (up) => log(target.dataset.port + " to " + up.target.dataset.port) }</script>`;
  const { replayOn } = await recorded(t, { "/": diagram("Read", "Convert", "Store") }, async (page) => {
    await page.locator('[data-port="Convert output"]').hover();
    await page.mouse.down();
    const { x, y } = await page.locator('[data-port="Store input"]').boundingBox();
    await page.mouse.move(x + 6, y + 6, { steps: 8 });
    await page.mouse.up();
  });
  assert.deepEqual((await replayOn(diagram("Store", "Read", "Convert")))[1], ["Convert output to Store input"]);
});

test("typing in CodeMirror is one fill, which heals to another editor", async (t) => {
  const packaged = (path) => readFileSync(join(root, "node_modules", path), "utf8");
  const pages = {
    "/": `<link rel="stylesheet" href="/editor.css"><script src="/editor.js"></script><h1>Query</h1><div id="code"></div>
      <button onclick="log(editor.getValue())">Execute</button><script>const editor = CodeMirror(code, { value: "old", autoCloseBrackets: true })</script>`,
    "/editor.js": packaged("codemirror/lib/codemirror.js") + packaged("codemirror/addon/edit/closebrackets.js"),
    "/editor.css": packaged("codemirror/lib/codemirror.css"),
  };
  const first = pages["/"];
  const { steps, replayOn } = await recorded(t, pages, async (page) => {
    await page.locator(".CodeMirror").click();
    await page.keyboard.press("Control+a");
    await page.keyboard.type("sum(a)", { delay: 60 });
    await page.getByText("Execute").click();
  });
  assert.deepEqual(steps, ["fill textarea = sum(a)", "click Execute"]);
  assert.deepEqual(await replayOn(first), [["passed", "passed"], ["sum(a)"]]);
  const plain = `<h1>Query</h1><div id="code" contenteditable role="textbox" style="height: 300px">old</div>
    <button onclick="log(code.textContent)">Execute</button>`;
  assert.deepEqual(await replayOn(plain), [["healed", "passed"], ["sum(a)"]]);
});

test("neither a link nor a menu stands in for a button that acted", async (t) => {
  const buttons = `<form onsubmit="return false"><button data-log="added">Add user</button></form>
    <button type="button" data-log="ran">Run</button>`;
  const { replayOn } = await recorded(t, { "/": buttons }, async (page) => {
    await page.getByText("Add user").click();
    await page.getByText("Run").click();
  });
  const link = '<a href="/users/add" role="button" data-log="link">Add user</a>';
  assert.deepEqual(await replayOn(buttons.replace(/<form.*form>/, link)), [["failed", "skipped"], []]);
  const menu = '<div role="menubar"><span role="menuitem" aria-haspopup="true" data-log="menu">Run</span></div>';
  assert.deepEqual(await replayOn(buttons.replace(/<button type.*/, menu)), [["passed", "failed"], ["added"]]);
});

test("a step waits for the list that a search field filters after a pause", async (t) => {
  const page = `<input aria-label="Filter" oninput="clearTimeout(window.timer); timer = setTimeout(() => log('filtered'), 400)">
    <button data-log="opened">Open</button>`;
  const { replayOn } = await recorded(t, { "/": page }, async (it) => {
    await it.getByLabel("Filter").pressSequentially("ann");
    await it.getByText("Open").click();
  });
  assert.deepEqual((await replayOn(page))[1], ["filtered", "opened"]);
});

test("a target that only its position identifies is reported while the tester is still recording", async (t) => {
  const [site, work] = [await serve(t, { "/": "<button>Go</button>".repeat(3) }), project(t)];
  const { child, output, ended, browser, page } = await startRecording(work, site.url);
  await page.getByText("Go").nth(1).click();
  await until("the warning", () => output.stderr.includes("\n"));
  assert.match(output.stderr, /^warning: step 2, .*Only its position tells it from 2 others/);
  child.stdin.write("stop\n");
  assert.equal((await ended).code, 0);
  await browser.close();
});

test("a click on a row is for that row, also where only its list or a hover marks it as clickable", async (t) => {
  const texts = (name) => `<div class="name">${name}</div><div class="state">Paused</div>`;
  const lists = [
    ['<ul style="cursor: pointer">', (name) => `<li data-log="${name}">${texts(name)}`],
    ['<table onclick="void 0">', (name) => `<tr data-log="${name}"><td>${name}<td>Paused`],
    ["<style>tr:hover { cursor: pointer }</style><table>", (name) => `<tr data-log="${name}"><td>${name}<td>Paused`],
    ['<div style="cursor: pointer">', (name) => `<div class="job" data-log="${name}">${texts(name)}</div>`],
  ];
  for (const [list, row] of lists) {
    const page = (...names) => list + names.map(row).join("");
    const { replayOn } = await recorded(t, { "/": page("Reports", "Photos", "Backup") }, (it) =>
      it.getByText("Backup").click(),
    );
    assert.deepEqual(await replayOn(page("Backup", "Music", "Photos")), [["passed"], ["Backup"]], list);
    assert.deepEqual(await replayOn(page("Reports", "Photos", "Music")), [["failed"], []], list);
  }
});
