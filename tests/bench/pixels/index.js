// The pixel benchmark: compares `surefoot locate` with OpenCV, using only images.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { launchChromium } from "../../browser/support/chromium.js";
import { pythonPackages } from "../../browser/support/python.js";
import { project } from "../../browser/support/surefoot.js";
import { freezePages } from "../drift/pages.js";
import { median, rowsByKind, table } from "../table.js";
import { drawCases, outcome } from "./cases.js";
import { OWN_PAGES } from "./pages.js";

/** Renders the cases into the project's folder. A small sample skips the real applications, which start slowly. */
export async function draw(t, work, options) {
  const browser = await launchChromium(t);
  try {
    const frozen = options.share < 0.2 ? [] : Object.entries(await freezePages(t, work, browser, []));
    const pages = { ...OWN_PAGES, ...Object.fromEntries(frozen.filter(([name]) => !name.includes("@"))) };
    return await drawCases(t, browser, pages, work.dir, options);
  } finally {
    await browser.close();
  }
}

/** Returns the cases, each with Surefoot's `outcome` and the `ms` that its whole process took, under `surefoot`. */
export async function pixels(t, options) {
  const work = project(t);
  const cases = await draw(t, work, options);
  for (const each of cases) {
    const began = performance.now();
    const args = [each.screen, "--reference", each.reference, "--box", each.box.join(), "--json"];
    const { code, stdout, all } = await work.surefoot(["locate", ...args]);
    assert.ok(code <= 1, all);
    const answer = JSON.parse(stdout);
    each.surefoot = { outcome: outcome(each, answer.point), ms: performance.now() - began, answer };
  }
  return cases;
}

export function addPeer(cases) {
  const input = cases.map(({ reference, box, screen }) => JSON.stringify({ reference, box, screen })).join("\n");
  const env = { ...process.env, PYTHONPATH: pythonPackages("opencv", ["opencv-python-headless>=4.10"]) };
  const script = fileURLToPath(new URL("opencv.py", import.meta.url));
  const answers = execFileSync("python3", ["-B", script], { input, env, encoding: "utf8" }).trim().split("\n");
  for (const [at, { point, ms }] of answers.map((line) => JSON.parse(line)).entries()) {
    cases[at].opencv = { outcome: outcome(cases[at], point), ms };
  }
}

export function report(cases) {
  const count = (some, who, wanted) => some.filter((each) => each[who].outcome === wanted).length;
  const rows = (some, cell) => rowsByKind(some, (group) => [cell(group, "surefoot"), cell(group, "opencv")]);
  const found = (group, who) => {
    const [right, wrong] = [count(group, who, "right"), count(group, who, "wrong")];
    return `${right}${group.length > 50 ? ` (${((100 * right) / group.length).toFixed(1)}%)` : ""}${wrong ? `, ${wrong} wrong` : ""}`;
  };
  const [present, gone] = [true, false].map((isPresent) => cases.filter(({ boxes }) => boxes.length > 0 === isPresent));
  const times = [
    ["unchanged", true],
    ["changed", false],
  ].flatMap(([name, isSame]) => {
    const some = present.filter(
      ({ kind, surefoot }) => (kind === "unchanged") === isSame && surefoot.outcome === "right",
    );
    const [own, peer] = ["surefoot", "opencv"].map((who) => some.map((each) => each[who].ms).toSorted((a, b) => a - b));
    const figures = [median(own), own[Math.floor(own.length * 0.95)], median(peer)].map(Math.round);
    return some.length > 0 ? [[name, ...figures, (median(own) / median(peer)).toFixed(2)]] : [];
  });
  return [
    table(["Present: found", "Cases", "Surefoot", "OpenCV"], rows(present, found)),
    table(
      ["Gone: wrongly found", "Cases", "Surefoot", "OpenCV"],
      rows(gone, (group, who) => count(group, who, "wrong")),
    ),
    table(["Target", "Median, ms", "95th percentile, ms", "OpenCV's median, ms", "Ratio"], times),
  ].join("\n\n");
}

/** A line for each case that Surefoot missed or got wrong. */
export function mistakes(cases) {
  return cases
    .filter(({ boxes, surefoot }) => surefoot.outcome !== (boxes.length > 0 ? "right" : "stopped"))
    .map(({ kind, page, surefoot: { outcome, answer } }) => {
      const [first] = answer.candidates;
      return `${outcome} [${kind}] ${page}: ${answer.sought} -> ${first?.description}: ${first?.refusal}`;
    });
}
