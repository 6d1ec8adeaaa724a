import assert from "node:assert/strict";
import test from "node:test";
import { serve } from "./support/site.js";
import { css, project } from "./support/surefoot.js";

const awkward = `a"b'c\\d]`;

/** A scrap of HTML, the first selector expected for its `data-pick`, and what else to check. */
const CASES = {
  "a test id comes first": [`<button id="go" data-testid="save" data-pick>Save</button>`, { testId: "save" }],
  "data-cy is a test id": [`<button data-cy="save" data-pick>Save</button>`, { testId: "save", attribute: "data-cy" }],
  "the test id attribute is a setting": [
    `<a href="#" qa-key="k" data-pick>Go</a>`,
    { testId: "k", attribute: "qa-key" },
  ],
  "then role and name, label, placeholder, id, CSS and XPath": [
    `<label for="mail">Email</label><input id="mail" name="m" placeholder="you@example.com" data-pick>`,
    { role: "textbox", name: "Email" },
    (selectors) =>
      assert.deepEqual(
        selectors.map((selector) => Object.keys(selector)[0]),
        ["role", "label", "placeholder", "css", "css", "xpath"],
      ),
  ],
  "a name is what is announced": [
    `<button data-pick><span aria-hidden="true">★</span> <img alt="Add" src="data:,"> <i hidden>no</i>to list</button>`,
    { role: "button", name: "Add to list" },
  ],
  "among hundreds, a name that hidden text cuts in two is still found": [
    `${"<input>".repeat(210)}<label>Customer name<span aria-hidden="true">*</span>: <input data-pick></label>`,
    { role: "textbox", name: "Customer name:" },
  ],
  "text serves where there is no role": [`<span style="cursor:pointer" data-pick>Open it</span>`, { text: "Open it" }],
  "a generated id comes last, and hashed classes not at all": [
    `<button id=":r1:" class="css-1x2y3z Btn_root__a8Xk2" data-pick>Go</button>`,
    { role: "button", name: "Go" },
    (selectors) => {
      assert.deepEqual(selectors.at(-1), { css: "#\\:r1\\:" });
      assert.doesNotMatch(JSON.stringify(selectors), /css-1x2y3z|a8Xk2/);
    },
  ],
  "awkward characters are escaped": [
    `<p id="1a"><input class="md:flex w-1/2" data-testid="${awkward.replace('"', "&quot;")}" data-pick><input></p>`,
    { testId: awkward },
  ],
  "a shared id is not used": [
    `<input id="x"><input id="x" data-pick>`,
    { css: "body > input:nth-of-type(2)" },
    (selectors) => assert.doesNotMatch(JSON.stringify(selectors), /#x/),
  ],
  "a row's button goes by the row's text": [
    `<table><tr><td>Ann<td><button>Edit</button><tr><td>Ben<td><button data-pick>Edit</button></table>`,
    { role: "button", name: "Edit", within: { css: "tr", hasText: "Ben" } },
  ],
  "a dialog's button goes by the dialog": [
    `<button>OK</button><dialog open aria-label="Confirm" style="top:99px"><button data-pick>OK</button></dialog>`,
    { role: "button", name: "OK", within: { role: "dialog", name: "Confirm" } },
  ],
  "SVG has XPath too": [
    `<svg width="50" height="50"><rect width="50" height="50" role="button" aria-label="Area" data-pick /></svg>`,
    { role: "button", name: "Area" },
    (selectors) => assert.match(selectors.at(-1).xpath, /local-name\(\)='rect'/),
  ],
  "CSS enters a shadow root through its host": [
    `<x-a id="host"><template shadowrootmode="open"><p><input name="q" data-pick></p></template></x-a>`,
    { css: 'input[name="q"]', within: { css: "body > x-a" } },
  ],
};

test("generated selectors are ranked, and each reaches exactly its element", async (t) => {
  const cases = Object.entries(CASES);
  const page = ([html], index) =>
    `${html}<script>addEventListener("click", (e) => log(e.composedPath().some((n) => n.dataset?.pick === "") ? "${index}" : "miss"))</script>`;
  const site = await serve(t, Object.fromEntries(cases.map(([, scrap], index) => [`/${index}`, page(scrap, index)])));
  site.pages["/"] = "";
  const work = project(t);
  work.write("surefoot.toml", 'test_id_attributes = ["data-testid", "data-cy", "qa-key"]');
  const open = (index) => ({ action: "navigate", url: `/${index}` });
  const pick = { action: "click", target: { selectors: [{ css: "[data-pick]", pierce: true }] } };
  const flow = await work.learn(
    site,
    cases.flatMap((_, index) => [open(index), pick]),
  );
  const generated = cases.map((_, index) => flow.steps[2 + 2 * index].target.selectors.slice(1));

  for (const [index, [name, [, first, checkMore]]] of cases.entries()) {
    await t.test(name, () => {
      assert.deepEqual(generated[index][0], first);
      checkMore?.(generated[index]);
    });
  }

  const alone = (selector) => ({ action: "click", target: { selectors: [selector] } });
  work.flow(
    site,
    generated.flatMap((selectors, index) => [open(index), ...selectors.map(alone)]),
  );
  const { code, all, steps } = await work.run(["test.flow.json", "--screenshots", "off"]);
  assert.equal(code, 0, all);
  assert.deepEqual(
    steps.flatMap((step) => step.warnings),
    [],
  );
  assert.deepEqual(
    site.log,
    generated.flatMap((selectors, index) => selectors.map(() => `${index}`)),
  );
});

test("a fingerprint holds what the verifier needs, as wasm and as JavaScript alike", async (t) => {
  // Enough text to make the core's memory grow, which the JavaScript build must survive.
  const rows = Array.from(
    { length: 1500 },
    (_, n) => `<tr><td>Customer ${n} ${"é".repeat(90)}<td><a href="/c/${n}" class="edit css-9z8y7x">Edit</a>`,
  );
  const body = `<html lang="en"><div role="dialog" aria-label="Pick one"><h2>Customers</h2><table>${rows.join("")}</table></div>`;
  const learn = async (headers) => {
    const site = await serve(t, { "/": body, "/c/1499": "" }, headers);
    const flow = await project(t).learn(site, [{ action: "click", target: css("tr:last-child a") }]);
    return flow.steps[1].target;
  };
  const [asWasm, asJavaScript] = [await learn({}), await learn({ "content-security-policy": "script-src 'self'" })];
  assert.deepEqual(asJavaScript, asWasm);
  const { box, lookAlikes, row, path, ...rest } = asWasm.fingerprint;
  assert.deepEqual(rest, {
    tag: "a",
    role: "link",
    name: "Edit",
    classes: ["edit"],
    link: "/c/1499",
    sections: ["Customers"],
    dialog: "Pick one",
    language: "en",
    alike: 40,
  });
  assert.deepEqual([row.key, lookAlikes[0].link], [[`Customer 1499 ${"é".repeat(90)}`], "/c/1498"]);
  assert.ok(box.y > 10_000 && path.endsWith("/tr[1500]/td[2]/a"));
});
