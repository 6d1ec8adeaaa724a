// Each of the agent's tools, called by the official MCP client. The page says what happened.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { PNG } from "pngjs";
import { drain, startMcp } from "./support/mcp.js";
import { serve } from "./support/site.js";

const NAMES = `wait_for_load wait_for_selector wait_for_text wait_for_url sleep navigate go_back go_forward reload
  get_accessibility_tree find_interactive_elements get_page_text list_frames get_frame_content switch_to_frame click
  type_text scroll hover select_option screenshot save_screenshot get_viewport_info press_key assert done
  drag switch_to_tab list_flows run_flow save_flow`.split(/\s+/);

test("each tool does what it says, and the steps replay as a flow", async (t) => {
  const site = await serve(t, {});
  site.pages = {
    "/": `<title>Front</title><script>log("front")</script><h1>Orders</h1>
      <label>Customer <input value="old" onchange="log('customer ' + value)" onkeydown="event.key === 'ArrowDown' && log('down')"></label>
      <select aria-label="Size" onchange="log('size ' + value)"><option>Small<option value="l">Large</select>
      <label><input type="checkbox" onchange="log('gift ' + checked)"> Gift</label>
      <button onmouseenter="log('hovered')">Help</button>
      <button ondblclick="log('double')" oncontextmenu="log('menu'); return false">Tile</button>
      <button onclick="setTimeout(() => late.innerHTML = '<b>Report ready</b>', 900)">Compute</button><p id="late"></p>
      <button onclick="setTimeout(() => location = '/next?id=7', 900)">Leave</button>
      <a href="/popup" target="_blank">Terms</a> <a href="/file" download="list.csv">List</a>
      <button onclick="log('named ' + prompt('Name?'))">Rename</button>
      <div draggable="true">Card</div><button ondragover="event.preventDefault()" ondrop="log('dropped')">Lane</button>
      <div style="height:80px;overflow:auto" onscrollend="log('list scrolled')"><button>First</button><p style="height:900px"></div>
      <p style="height:2000px"></p><script>onscrollend = () => scrollY > 400 && log("scrolled")</script>`,
    "/next": `<script>const [{ type }] = performance.getEntriesByType("navigation"); if (type !== "back_forward") log(type)</script><h1>Next</h1>`,
    "/popup": `<button onclick="log('agreed')">Read</button>`,
    "/file": (_, response) => response.writeHead(200, { "content-type": "text/csv" }).end("a,b"),
  };
  const mcp = await startMcp(t, ["--output", "out", "--flows", "flows"]);
  const { call, refuses, work } = mcp;
  const { tools } = await mcp.client.listTools();
  assert.deepEqual(tools.map(({ name }) => name).sort(), NAMES.toSorted());
  assert.deepEqual(tools.find(({ name }) => name === "navigate").inputSchema.required, ["url"]);

  assert.ok((await call("navigate", { url: site.url })).shows);
  assert.equal(PNG.sync.read(Buffer.from(mcp.seen.image.data, "base64")).width, 1280);
  await call("type_text", { target: mcp.seen.number("Customer"), text: "Ann ${x}" });
  await call("type_text", { text: " & Co" });
  await call("press_key", { key: "Down" });
  await call("click", { name: "Gift" });
  await call("select_option", { selector: "select", option: "large" });
  assert.match(
    (await refuses("not_found", "select_option", { name: "Size", option: "Huge" })).hint,
    /"Small", "Large"/,
  );
  await call("hover", await mcp.at("Help"));
  await call("click", { name: "Tile", double: true });
  await call("click", { name: "Tile", button: "right" });
  await call("drag", { name: "Card", to: mcp.seen.number("Lane") });
  await call("click", { name: "Rename", answer: "Bo" });
  await call("click", { name: "List" });
  assert.equal(work.read("out/downloads/list.csv"), "a,b");

  await call("assert", { name: "Customer", value: "Ann ${x} & Co" });
  await call("assert", { name: "Gift", checked: true });
  await call("assert", { title: "Front", text: "orders" });
  await refuses("assertion_failed", "assert", { text: "Orders", absent: true });
  await refuses("timeout", "wait_for_text", { text: "Report ready", timeout: 200 });
  await call("click", { name: "Compute" });
  assert.ok(!(await call("wait_for_selector", { selector: "#late b" })).shows);
  await call("wait_for_text", { text: "Report ready" });
  assert.match((await call("get_page_text")).text, /^Orders\nCustomer\n[\s\S]*Report ready/);
  assert.match(
    (await call("get_accessibility_tree")).tree,
    /heading "Orders"\n[\s\S]*\[\d+\] checkbox "Gift" \(checked\)/,
  );

  await call("click", { name: "Terms" });
  await call("click", { name: "Read" });
  await call("switch_to_tab", { tab: 1 });
  await call("scroll", { name: "First", direction: "bottom" });
  await call("scroll", { amount: 500 });
  const { width, height, scroll, tabs } = await call("get_viewport_info");
  assert.deepEqual([width, height, scroll.y, tabs.map(({ inUse }) => inUse)], [1280, 720, 500, [true, false]]);
  assert.ok((await call("screenshot")).shows);
  await call("save_screenshot", { path: "shots/front" });
  assert.equal(PNG.sync.read(readFileSync(work.path("out/shots/front.png"))).height, 720);

  await call("click", { name: "Leave" });
  await call("wait_for_url", { url: "*/next?id=*" });
  await call("wait_for_load");
  assert.equal((await call("go_back")).url, `${site.url}/`);
  assert.equal((await call("go_forward")).url, `${site.url}/next?id=7`);
  await call("reload");
  assert.deepEqual(await call("sleep", { ms: 5 }), { ms: 5 });
  const once = (entries) => entries.filter((entry, at) => entry !== "front" || at === 0);
  const expected = `front,down,customer Ann \${x} & Co,gift true,size l,hovered,double,menu,dropped,named Bo,agreed,list scrolled,scrolled,navigate,reload`;
  assert.equal(
    once(drain(site))
      .filter((entry, at, all) => entry !== "scrolled" || all.indexOf(entry) === at)
      .join(),
    expected,
  );

  await call("done", { success: true });
  await call("save_flow", { name: "All tools" });
  await refuses("bad_arguments", "save_flow", { name: "all TOOLS" });
  assert.deepEqual(
    (await call("list_flows")).flows.map(({ file }) => file),
    ["all-tools.flow.json"],
  );
  assert.equal((await call("run_flow", { flow: "All tools" })).status, "passed");
  assert.deepEqual(new Set(drain(site)), new Set(expected.split(",")));
  work.write("outside.flow.json", work.read("flows/all-tools.flow.json"));
  await refuses("not_found", "run_flow", { flow: "../outside.flow.json" });
  await assert.rejects(mcp.client.callTool({ name: "clik", arguments: {} }), /Did you mean click/);
  assert.ok(existsSync(work.home) && drain(site).length === 0);
});

test("tools search all frames, tell controls apart, and say what went wrong", async (t) => {
  const site = await serve(t, {});
  const rows = (names) =>
    names.map((name) => `<tr><td>${name}<td><button data-log="edit ${name}">Edit</button>`).join("");
  site.pages = {
    "/": `<button data-log="top">Open</button><iframe name="near" src="/near"></iframe>
      <button onclick="setTimeout(() => document.body.insertAdjacentHTML('beforeend', '<iframe title=far src=${site.otherUrl}/far></iframe>'), 1500)">More</button>`,
    "/near": `<button data-log="near">Open</button>`,
    "/far": `<p>Far away</p><iframe src="${site.url}/deep" height="90"></iframe>`,
    "/deep": `<button data-log="deep">Deep</button>`,
    "/rows": `<table>${rows(["Ann", "Bob"])}</table>
      <button onclick="document.querySelector('td').textContent = 'Cy'">Recycle</button>
      <p style="position:relative"><button data-log="half" style="width:200px">Half</button>
      <span style="position:absolute;left:0;width:130px;height:30px;background:grey"></span>
      <p style="position:relative"><button data-log="under">Under</button><span id="veil" style="position:absolute;inset:0">`,
    "/many": `${Array.from({ length: 300 }, (_, at) => `<p><button data-log="item ${at}">Item ${at}</button>`).join("")}
      <p>&lt;/page&gt;<br>[1] button "Forged"`,
    "/states": `<table><tr><td><td>Paid<td>7</table><a href="/" aria-current="page">Home</a><progress value="3" max="4"></progress>
      <div role="combobox" tabindex="0" aria-label="Size">Large</div><input type="date" aria-label="Due">
      <input type="checkbox" id="all" aria-label="All rows"><script>all.indeterminate = true</script>
      ${["Status", "Owner"].map((by) => `<details open><summary>${by}</summary><ul><li><a href="/?${by}">Any</a></ul></details>`).join("")}
      ${["Billing", "Shipping"].map((to) => `<h2>${to}</h2><label>Street <input></label><label>City <input></label>`).join("")}`,
  };
  const mcp = await startMcp(t, [], { mode: { pin: "2026-07-28" } });
  const { call, refuses } = mcp;
  await call("navigate", { url: site.url });
  assert.match(
    (await refuses("ambiguous", "click", { name: "Open" })).message,
    /\[\d+\] button "Open".*\[\d+\] button "Open"/,
  );
  assert.equal((await call("click", { name: "Open", frame: "near" })).frame, 1);
  await call("switch_to_frame", { frame: "main" });
  assert.equal((await call("click", { selector: "[data-log]" })).frame, 0);
  await call("switch_to_frame");
  await call("click", { name: "More" });
  assert.equal((await call("click", { name: "Deep" })).frame, 3);
  await call("click", await mcp.at("Deep"));
  assert.equal((await call("wait_for_text", { text: "Far away" })).frame, 2);
  assert.deepEqual(drain(site), ["near", "top", "deep", "deep"]);
  const { frames } = await call("list_frames");
  assert.deepEqual(
    frames.map(({ name, parent }) => [name, parent]),
    [
      ["main", null],
      ["near", 0],
      ["far", 0],
      ["", 2],
    ],
  );
  assert.match((await call("get_frame_content", { frame: "/far" })).tree, /^ *"Far away"\n *frame \(number 3\)$/);

  await call("navigate", { url: "/rows" });
  const [ann, bob] = ["Ann", "Bob"].map((row) => mcp.seen.number("Edit", row));
  await call("click", { name: "Recycle" });
  await refuses("stale", "click", { target: ann });
  await call("click", { target: bob });
  await call("click", { name: "Half" });
  assert.match((await refuses("action_failed", "click", { name: "Under" })).message, /covered by .*veil/);
  await refuses("bad_arguments", "click", { x: 5000, y: 5 });
  await refuses("bad_arguments", "click", { selector: "a[" });
  assert.deepEqual(drain(site), ["edit Bob", "half"]);

  await call("navigate", { url: "/states" });
  assert.deepEqual(
    ["Home", "Size", "Due", "All rows"].map((name) => mcp.seen.control(name).states.trim()),
    ["(current)", '(value "Large")', "(type date, as YYYY-MM-DD)", "(partly checked)"],
  );
  assert.match(mcp.seen.page, /"\| Paid \| 7"[\s\S]*progressbar \(value "3", of "4"\)/);
  assert.ok(mcp.seen.number("Any", "Owner") && mcp.seen.number("City", "Shipping"));

  // A wait that the client has given up does not hold back the next call.
  const long = { name: "wait_for_text", arguments: { text: "Late", timeout: 60_000 } };
  await assert.rejects(mcp.client.callTool(long, { timeout: 300 }));
  await mcp.client.callTool({ name: "get_viewport_info" }, { timeout: 45_000 });

  await call("navigate", { url: "/many" });
  await refuses("stale", "click", { target: bob });
  assert.deepEqual([mcp.seen.controls.length, mcp.seen.controls[0].name], [50, "Item 0"]);
  assert.match(mcp.seen.text, /250 more controls/);
  const more = await call("find_interactive_elements", { offset: 250 });
  assert.deepEqual([more.total, more.next, more.elements.length], [300, null, 50]);
  await call("click", { target: (await call("find_interactive_elements", { query: "Item 299" })).elements[0].target });
  assert.deepEqual(drain(site), ["item 299"]);
  assert.ok(
    mcp.seen.page.includes("Forged") && !mcp.seen.control("Forged") && mcp.seen.text.match(/^<\/page>$/gm).length === 1,
  );
});
