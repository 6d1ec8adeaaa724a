import assert from "node:assert/strict";
import test from "node:test";
import { CLAUSES } from "./cases/accessible-names.js";
import { serve } from "./support/site.js";
import { chromiumPath, project } from "./support/surefoot.js";

// This flag gives every element a `computedName` from the accessibility tree, so no second browser is needed.
const BROWSER = `#!/bin/sh\nexec "${chromiumPath()}" --enable-blink-features=ComputedAccessibilityInfo "$@"\n`;

/** Runs in the page, and returns Chromium's name for each `data-pick`, including those in shadow roots. */
function chromiumNames() {
  const all = (root) => [...root.querySelectorAll("*")].flatMap((it) => (it.shadowRoot ? all(it.shadowRoot) : it));
  const picked = all(document).filter((element) => element.dataset.pick);
  return Object.fromEntries(picked.map((element) => [element.dataset.pick, element.computedName.trim()]));
}

/**
 * Returns the accessible name in a learned target. The role selector holds it unchanged. The fingerprint, which may
 * shorten or replace it, is read only when there is no such selector.
 */
function learnedName({ selectors, fingerprint }) {
  assert.ok(fingerprint, "The element was not learned.");
  return selectors.find((selector) => selector.role)?.name ?? fingerprint.name ?? "";
}

test("accessible names follow the specifications, except for the known departures", async (t) => {
  const cases = CLAUSES.flatMap((clause) => Object.values(clause.cases));
  const scrap = ([html], index) =>
    `<div>${html.replaceAll("@", `case${index}-`).replace("data-pick", `data-pick="${index}"`)}</div>`;
  const site = await serve(t, { "/": cases.map(scrap).join("\n") });
  const work = project(t);
  const env = { SUREFOOT_BROWSER: work.write("chromium", BROWSER, { mode: 0o755 }) };
  const find = (_, index) => ({
    action: "assertPresent",
    target: { selectors: [{ css: `[data-pick="${index}"]`, pierce: true }] },
  });
  let inChromium;
  site.pages["/names"] = (_, response, url) => {
    inChromium = JSON.parse(url.searchParams.get("json"));
    response.end();
  };
  const send = `await fetch("/names?" + new URLSearchParams({ json: JSON.stringify((${chromiumNames})()) }));`;
  const flow = await work.learn(site, [...cases.map(find), { action: "script", code: send }], {}, undefined, env);

  for (const { clause, link, cases: named } of CLAUSES) {
    for (const [behaviour, one] of Object.entries(named)) {
      await t.test(`${clause}: ${behaviour}`, () => {
        const index = cases.indexOf(one);
        const [, specified, { surefoot = specified, chromium = specified, because } = {}] = one;
        assert.equal(surefoot !== specified, Boolean(because), "A departure and its reason must go together.");
        const found = { surefoot: learnedName(flow.steps[1 + index].target), chromium: inChromium[index] };
        const expected = { surefoot, chromium };
        const [got, wanted, right] = [found, expected, specified].map((value) => JSON.stringify(value));
        assert.deepEqual(found, expected, `Got ${got} and not ${wanted}. The name is ${right} by ${link}`);
      });
    }
  }
});
