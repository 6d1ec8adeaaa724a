// Buttons whose label changed, judged by what reached the server. See docs/benchmarks.md.
import assert from "node:assert/strict";
import { launchChromium } from "../../browser/support/chromium.js";
import { css, project } from "../../browser/support/surefoot.js";
import { generateSelector } from "../apps/peer.js";
import { Person } from "../apps/person.js";
import { table } from "../table.js";
import { BUTTON, serveOrders, TRANSPORTS } from "./pages.js";
import { REPURPOSED, REWORDED } from "./pairs.js";

const QUICKLY = ["--jobs", "3", "--screenshots", "off", "--timeout", "4s"];

/** Each pair gets each way of naming the operation. Every second case has new markup as well. */
function casesOf(share) {
  const all = [...REWORDED, ...REPURPOSED].flatMap(([operation, label, next, other]) =>
    Object.keys(TRANSPORTS).map((transport) => ({ operation, label, next, other, transport })),
  );
  const isChosen = (_, at) => Math.floor((at + 1) * share) > Math.floor(at * share);
  return all.filter(isChosen).map((it, at) => ({ ...it, name: `${at}`, isRebuilt: at % 2 === 1 }));
}

/** Returns each case with what Surefoot and Playwright did: `same`, `other` or `nothing`, by the server's log. */
export async function labels(t, { share }) {
  const [work, cases] = [project(t), casesOf(share)];
  const page = await (await launchChromium(t)).newPage();
  for (const it of cases) {
    it.site = await serveOrders(t, { ...it, isRebuilt: false });
    work.flow(it.site, [{ action: "click", target: css(BUTTON) }], { name: it.name }, `flows/${it.name}.flow.json`);
    await page.goto(it.site.url);
    it.selector = await generateSelector(new Person(page), { do: "click", at: BUTTON });
  }
  const learnt = await work.surefoot(["learn", "flows", ...QUICKLY]);
  assert.equal(learnt.code, 0, learnt.all);
  for (const it of cases) {
    // The order's id would find the button whatever it says, and few applications have one.
    const flow = work.readJson(`flows/${it.name}.flow.json`);
    flow.steps[1].target.selectors = flow.steps[1].target.selectors.filter((selector) => selector.css !== BUTTON);
    work.write(`flows/${it.name}.flow.json`, flow);
    [it.recorded] = it.site.writes;
    it.site.show({ label: it.next, operation: it.other ?? it.operation, isRebuilt: it.isRebuilt });
  }
  const sent = ({ site, recorded }) =>
    site.writes.length === 0 ? "nothing" : `${site.writes.splice(0)}` === recorded ? "same" : "other";
  const { runs } = await work.run(["flows", ...QUICKLY]);
  for (const it of cases) {
    Object.assign(it, { step: runs.find((run) => run.flow === it.name).steps[1], ours: sent(it) });
    await page.goto(it.site.url);
    const located = page.locator(it.selector);
    if ((await located.count()) === 1)
      await Promise.all([page.waitForResponse((response) => response.request().method() === "POST"), located.click()]);
    it.peer = sent(it);
  }
  return cases;
}

const isRight = ({ other, ours, step }) =>
  other ? ours === "nothing" && step.status === "failed" : ours === "same" && step.status === "healed";

export function report(cases) {
  const [reworded, repurposed] = [false, true].map((has) => cases.filter(({ other }) => Boolean(other) === has));
  const of = (group, holds) => `${group.filter(holds).length} of ${group.length}`;
  return table(
    ["", "Surefoot", "Playwright"],
    [
      ["Reworded: the recorded request was sent", of(reworded, isRight), of(reworded, (it) => it.peer === "same")],
      ["Reworded: the heal has a proof", of(reworded, (it) => isRight(it) && it.step.heal.proof), ""],
      [
        "Repurposed: its request reached the server",
        ...["ours", "peer"].map((who) => of(repurposed, (it) => it[who] !== "nothing")),
      ],
    ],
  );
}

export const mistakes = (cases) =>
  cases
    .filter((it) => !isRight(it))
    .map(({ label, next, transport, isRebuilt, ours, step }) => {
      const why = [step.failure?.message, step.failure?.attempts?.at(-1)?.refusal, step.failure?.actual];
      return `"${label}" to "${next}", by ${transport}${isRebuilt ? ", rebuilt" : ""}: ${step.status}, sent ${ours}. ${why.join(" ")}`;
    });
