// Builds the benchmark's cases. Each has a page before and after a change, and the elements that count as correct.
import { readFileSync } from "node:fs";
import { serve } from "../../browser/support/site.js";
import { restyled, seeded } from "./changes.js";
import { LANGUAGES } from "./pages.js";
import { UPGRADES } from "./upgrades.js";

/** How many cases each seeded kind has in a whole run. */
const PRESENT = {
  "ids and classes": 15,
  "wrappers and tags": 30,
  move: 12,
  reordering: 18,
  rewording: 25,
  synonym: 35,
  counter: 15,
  "text to icon": 22,
};
const GONE = {
  "control gone": 15,
  "row gone": 22,
  "field gone": 12,
  "section gone": 10,
  "opposite label": 18,
  "another object": 15,
  "error or sign-in page": 12,
};
const TRANSLATED = { present: 35, gone: 10 };
/** Every third control in `UPGRADES` also gets a case in which the control is removed. */
const UPGRADES_GONE = 3;

/** Builds the fraction `share` of the cases (1 for all). Each has `kind`, `isPresent`, `page`, `before` and `after`. */
export async function makeCases(t, browser, pages, seed, share) {
  const source = (name) => readFileSync(new URL(name, import.meta.url), "utf8");
  const site = await serve(t, { "/changes.js": source("changes.js"), "/words.js": source("words.js") });
  const tab = await browser.newPage();
  const random = seeded(seed);
  const shuffled = (items) =>
    items
      .map((item) => [random(), item])
      .sort(([a], [b]) => a - b)
      .map(([, item]) => item);
  const some = (count, items) => shuffled(items).slice(0, Math.ceil(count * share));

  /** Calls a function of changes.js on a fresh copy of a page. */
  async function on(name, call, ...values) {
    site.pages["/page"] = (_, response) => response.writeHead(200, HTML).end(withHead(pages[name].html, "/page.css"));
    site.pages["/page.css"] = pages[name].css;
    await tab.goto(`${site.url}/page`);
    const result = await tab.evaluate(
      async ([call, values]) => (await import("/changes.js"))[call](...values),
      [call, values],
    );
    const css = (side) => Object.assign(side, { css: side.isRestyled ? restyledOnce(pages[name]) : pages[name].css });
    for (const side of [result, result.before, result.after]) if (side?.html) css(side);
    return result;
  }
  const targets = {};
  /** Picks controls evenly from the pages, so that no single page supplies all the cases of a kind. */
  async function choose(names, kind, count) {
    for (const page of names) targets[page] ??= await on(page, "targets");
    const fitting = (page) => targets[page].filter(({ kinds }) => !kind || kinds.includes(kind));
    const each = names.map((page) => shuffled(fitting(page)).map(({ position }) => ({ page, position })));
    const evenly = each.flatMap((list) => list.map((target, rank) => ({ ...target, rank: rank + random() })));
    return some(count, evenly.sort((a, b) => a.rank - b.rank).slice(0, count));
  }

  const cases = [];
  const current = Object.keys(pages).filter((name) => !name.includes("@"));
  for (const [kind, count] of Object.entries({ ...PRESENT, ...GONE })) {
    // Skip login pages for this kind, because replacing one with a sign-in page would change nothing.
    const names = current.filter((name) => !(kind.includes("sign-in") && name.endsWith("login")));
    for (const { page, position } of await choose(names, kind, count)) {
      const sides = await on(page, "change", kind, position, Math.floor(random() * 2 ** 32));
      cases.push({ kind, isPresent: kind in PRESENT, page, ...sides });
    }
  }
  for (const [state, count] of Object.entries(TRANSLATED)) {
    for (const { page, position } of await choose(
      current.filter((name) => `${name}@de` in pages),
      null,
      count,
    )) {
      const [isPresent, before, tags] = [state === "present", await on(page, "side", position), await on(page, "tags")];
      for (const language of shuffled(LANGUAGES)) {
        // Django sorts its models by their translated names, so also check that the control still links to the same
        // URL.
        const translated = `${page}@${language}`;
        const same =
          (await on(translated, "tags")) === tags && (await on(translated, "side", position).catch(() => {}));
        if (!same || same.address !== before.address) continue;
        const after = await on(translated, "side", position, { removes: !isPresent, restyles: random() < 0.4 });
        cases.push({
          kind: isPresent ? "translation" : "translated, control gone",
          isPresent,
          page: translated,
          before,
          after,
        });
        break;
      }
    }
  }
  for (const [at, [page, old, now = old]] of some(UPGRADES.length, UPGRADES).entries()) {
    const [before, name] = [await on(`${page}@old`, "side", old), page.startsWith("django") ? "Django" : "Swagger UI"];
    cases.push({ kind: `${name} upgrade`, isPresent: true, page, before, after: await on(page, "side", now) });
    if (at % UPGRADES_GONE > 0) continue;
    cases.push({
      kind: "upgraded, control gone",
      isPresent: false,
      page,
      before,
      after: await on(page, "side", now, { removes: true }),
    });
  }
  await tab.close();
  return cases;
}

export const HTML = { "content-type": "text/html; charset=utf-8" };

export function withHead(html, styleSheet, more = "") {
  return html
    .replace(/<link rel="stylesheet"[^>]*>/, "")
    .replace("</head>", () => `<link rel="stylesheet" href="${styleSheet}">${more}</head>`);
}

function restyledOnce(page) {
  page.restyled ??= restyled(page.css);
  return page.restyled;
}
