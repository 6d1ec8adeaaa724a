import assert from "node:assert/strict";
import { test } from "node:test";
import { exported, python, runExport, succeeds } from "./support/exports.js";
import { longTest } from "./support/extent.js";
import { serve } from "./support/site.js";
import { css, project, root } from "./support/surefoot.js";

const AWKWARD = "a \"b\" 'c' `d` \\n \\u000a {0} ${$}{e} */ é 😀\nnext\u2028line";
const TYPED = AWKWARD.replace("${$}", "$");
const SECRET = { SUREFOOT_SECRET_PIN: 'p"1\\n' };
const on = (action, selector, more = {}) => ({ action, ...more, target: css(selector) });
const log = (code, more) => ({ action: "script", code: `log(${code})`, ...more });

const pages = (site) => ({
  "/": `
    <title>Order "desk"</title><h1>New order</h1>
    <form action="/done/7">
      <label>Note "1" \\ 😀 <textarea name="note"></textarea></label> <label>Name <input name="who" value="old"></label>
      <label>Size <select name="size"><option value="s">Small<option value="l">Large "L"</select></label>
      <label><input type="checkbox" name="gift"> Gift</label>
    </form>
    <table>
      <tr><td>SO-12<td><button data-log="12">Open</button> <tr><td>SO-1<td><button id="one" data-log="1">Open</button>
    </table>
    <p id="pad" ondblclick="log('double')" oncontextmenu="log('right'); return false" onclick="event.shiftKey && log('shift')">Pad</p>
    <p id="total" onmouseenter="log('hover'); onmouseenter = null">Total:<br>42 <i hidden>hidden</i></p>
    <label>PIN <input id="pin" type="password" onchange="log(value)"></label>
    <label>File <input type="file" onchange="log(files[0].name)"></label>
    <button id="ask" onclick="log(prompt('Name?'))">Ask</button>
    <button id="twice" onclick="log(confirm('Sure?')); alert('Done'); log('told')">Twice</button>
    <a id="help" href="/help" target="_blank">Help</a> <a id="save" href="/help" download="help.html">Save</a>
    <iframe title="Pay" src="${site.otherUrl}/pay"></iframe>`,
  "/help": `<title>Help</title><button data-log="help">Got it</button>`,
  "/pay": `<button data-log="pay">Pay</button><script>var place = "frame"</script>`,
  "/done/7": "<h1>Done</h1><script>log(JSON.stringify([...new URLSearchParams(location.search)]))</script>",
});

/** What every format can say. */
const first = [
  on("fill", "textarea", { value: "${note}", note: AWKWARD }),
  on("assertValue", "textarea", { value: AWKWARD }),
  on("select", "select", { options: [{ label: 'Large "L"' }] }),
  on("assertSelected", "select", { label: 'Large "L"' }),
  on("check", "[name=gift]"),
  on("assertChecked", "[name=gift]"),
  on("click", "#one"),
  on("doubleClick", "#pad"),
  on("click", "#pad", { button: "right", position: { x: 5, y: 5 } }),
  on("click", "#pad", { modifiers: ["Shift"], timeout: 9000 }),
  on("hover", "#total"),
  on("assertText", "#total", { text: "Total: 42" }),
  on("assertHidden", "#total i"),
  on("assertCount", "tr", { count: 2 }),
  on("assertMatches", "[name=who]", { count: 1, attributes: { name: "who" }, properties: { disabled: false } }),
  { action: "assertTitle", title: '"desk"', contains: true },
  { action: "assertScript", condition: "${note}.length > 9 // a comment" },
  { action: "script", code: "setTimeout(() => { log('late'); window.isLate = true }, 300)" },
  { action: "assertScript", condition: "Promise.resolve(window.isLate)" },
  log("'waited'"),
  { action: "wait", ms: 10 },
  on("fill", "[name=who]", { value: "Ada" }),
];
const last = [
  on("press", "[name=who]", { key: "enter", effect: { navigates: "/done/6" } }),
  on("assertText", "h1", { text: "Don", contains: true }),
  { action: "assertUrl", url: "/done/7?", contains: true },
];
const onlyInCode = [
  on("type", "[name=who]", { value: " ${class}" }),
  on("fill", "#pin", { value: { secret: "PIN" } }),
  on("upload", "[type=file]", { files: ["files/a 'b'.txt"] }),
  on("click", "#ask", { effect: { dialogs: [{ type: "prompt", text: "${class} 😀" }] } }),
  on("click", "#twice", {
    effect: { dialogs: [{ type: "confirm", accept: false, message: "Sure?", exact: true }, { type: "alert" }] },
  }),
  on("click", "#help", { effect: { opensTab: "new" } }),
  on("click", "button", { tab: "new" }),
  { action: "findTab", name: "again", title: "Help" },
  { action: "closeTab", tab: "again" },
  on("click", "#save", { effect: { downloads: "help.html" } }),
  { action: "click", target: css("button", "iframe") },
  log("place + ${class}", { frames: [css("iframe")] }),
  on("click", "#absent", { optional: true, timeout: 100 }),
  on("store", "#total", { variable: "total", pattern: "(\\d+)" }),
  { action: "set", variable: "rows", json: true, value: '[{"n": 1}, {"n": true}, {"n": "x"}]' },
  { action: "forEach", list: "rows", variable: "row" },
  { action: "if", condition: "${row.n} === 1" },
  { action: "repeat", times: "${rows.length}" },
  log("${total}"),
  { action: "end" },
  { action: "elseIf", condition: "${row}.n === 'x'" },
  { action: "comment", text: "Nothing" },
  { action: "else" },
  { action: "call", flow: "part.flow.json", variables: { class: "inner ${row.n}" } },
  { action: "end" },
  { action: "end" },
  { action: "while", condition: "${count} < 2", atLeastOnce: true },
  { action: "script", code: "return Number(${count}) + 1", variable: "count" },
  { action: "end" },
  { action: "assertVariable", variable: "count", text: "2" },
  log("${class} + /^[a-z]{8} \\d{6} [0-9a-f-]{36} \\d{13} \\d{4}-\\d\\d-\\d\\d$/.test(${made})"),
  { action: "log", text: "${note}" },
];

/** The flow as it was typed and as it was learnt, with what our own replay did on the page. */
async function prepare(t, steps) {
  const site = await serve(t, {});
  site.pages = pages(site);
  const work = project(t);
  work.write("files/a 'b'.txt", "a");
  work.write("part.flow.json", { version: 1, variables: { class: "own" }, steps: [log("${class}")] });
  const made = "${$random} ${$number} ${$uuid} ${$timestamp} ${$today+1}";
  const more = { name: `1 ${TYPED}`, locale: "de-CH", variables: { note: AWKWARD, class: "A", count: "0", made } };
  work.flow(site, steps, more, "typed.flow.json");
  work.flow(site, steps, more, "learnt.flow.json");
  const learnt = await work.surefoot(["learn", "learnt.flow.json", "--screenshots", "off"], SECRET);
  assert.equal(learnt.code, 0, learnt.all);
  const expected = site.log.splice(0);
  assert.equal(new Map(JSON.parse(expected.at(-1))).get("note"), TYPED.replace("\n", "\r\n"));
  return { site, work, expected };
}

test("exported TypeScript, JavaScript and Python do on the page what the flow does", async (t) => {
  const { site, work, expected } = await prepare(t, [...first, ...onlyInCode, ...last]);
  const runs = { "playwright-ts": "learnt", "playwright-js": "typed", "playwright-python": "learnt" };
  for (const [format, flow] of Object.entries(runs)) {
    const file = await exported(work, `${flow}.flow.json`, format, "--browser", "chromium");
    await runExport(work, file, SECRET);
    assert.deepEqual(site.log.splice(0), expected, format);
  }

  const typed = await exported(work, "learnt.flow.json", "playwright-ts");
  const code = work.read(typed);
  assert.ok(code.includes('await page.getByRole("checkbox", { name: "Gift", exact: true }).check();'), code);
  assert.ok(code.includes('oneTimeCode(fromEnvironment("SUREFOOT_SECRET_PIN"))'), code);
  const options = [
    "--ignoreConfig",
    "--noEmit",
    "--strict",
    "--skipLibCheck",
    "--module",
    "preserve",
    "--types",
    "node",
  ];
  await succeeds(work, "tsc", [...options, "--typeRoots", `${root}/node_modules/@types`, typed]);

  const others = [];
  for (const format of ["playwright-java", "playwright-csharp"]) {
    others.push(await exported(work, "learnt.flow.json", format, "--browser", "webkit"));
    assert.match(work.read(others.at(-1)), /playwright\.webkit/i);
  }
  const parse = `
import sys, tree_sitter, tree_sitter_java, tree_sitter_c_sharp
for grammar, path in zip([tree_sitter_java, tree_sitter_c_sharp], sys.argv[1:]):
    tree = tree_sitter.Parser(tree_sitter.Language(grammar.language())).parse(open(path, "rb").read())
    assert not tree.root_node.has_error, open(path).read()`;
  await python(work, ["-c", parse, ...others]);
});

longTest("an exported recording does the same on @puppeteer/replay, and imports again", async (t) => {
  const { site, work, expected } = await prepare(t, [...first, ...last]);
  for (const flow of ["typed", "learnt"]) {
    const file = await exported(work, `${flow}.flow.json`, "recorder");
    await runExport(work, file);
    assert.deepEqual(site.log.splice(0), expected, flow);
  }
  const again = await work.run([await exported(work, "learnt.flow.json", "recorder"), "--screenshots", "off"]);
  assert.deepEqual([again.code, site.log], [0, expected], again.all);
});

test("an exported workflow passes actionlint, whatever the flows are called", async (t) => {
  const work = project(t);
  const steps = [on("fill", "#pin", { value: { secret: "PIN" } })];
  work.write("my 'flows' ${{ x }}/a.flow.json", { version: 1, name: `${TYPED} \${{ y }}`, steps });
  const file = await exported(work, "my 'flows' ${{ x }}", "github-actions");
  await succeeds(work, "actionlint", [file]);
  assert.ok(work.read(file).includes("SUREFOOT_SECRET_PIN: ${{ secrets.SUREFOOT_SECRET_PIN }}"));
});
