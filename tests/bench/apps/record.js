// Records a flow with `surefoot record` while the person plays it.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { startRecording } from "../../browser/support/recorder.js";
import { until } from "../../browser/support/site.js";
import { generateSelector, judgeSelector } from "./peer.js";
import { moveOn, Person } from "./person.js";

const FILE = "recorded.flow.json";

/**
 * Returns the flow; for each move the ids of its steps and Playwright's selector; and the application's facts before
 * the first move and after each. With `earlier`, that recording's selectors are judged on this version, into `peer`.
 */
export async function recordFlow(work, application, instance, flow, { earlier, args = [] } = {}) {
  const browserFlags = ["--window-size=1400,1000", ...(flow.locale ? [`--accept-lang=${flow.locale}`] : [])];
  const options = { name: FILE, args: ["--force", ...args], browserFlags };
  const { child, output, ended, browser, page } = await startRecording(work, instance.url + flow.start, options);
  const steps = () => work.readJson(FILE).steps;
  const person = new Person(page, async (command, click) => {
    const prompts = () => output.stdout.split("Click the element").length;
    const [asked, known] = [prompts(), steps().map((step) => step.id)];
    child.stdin.write(`${command}\n`);
    if (click) await until("the picker", () => prompts() > asked).then(click);
    const isAdded = (step) => /^(assert|store)/.test(step.action) && !known.includes(step.id);
    await until(`the ${command} check`, () => steps().some(isAdded), 15_000);
  });

  const recording = { selectors: [], peer: [], facts: [await application.facts(instance)] };
  const moveOf = new Map(steps().map((step) => [step.id, -1]));
  try {
    for (const [index, move] of flow.moves.map((it) => moveOn(instance.version, it)).entries()) {
      const [selector, isSought] = [earlier?.selectors[index], !move || move.at];
      if (selector && isSought) recording.peer[index] = await judgeSelector(person, move, selector);
      if (!move) continue;
      recording.selectors[index] = await generateSelector(person, move);
      await person.make(move).catch(async (error) => {
        await person.page.screenshot({ path: work.picture });
        throw new Error(`Move ${index} of ${flow.id}, ${JSON.stringify(move)}: ${error.message}\nSee ${work.picture}`);
      });
      recording.facts.push(await application.facts(instance));
      for (const { id } of steps().filter((step) => !moveOf.has(step.id))) moveOf.set(id, index);
    }
    await sleep(600);
    recording.facts.push(await application.facts(instance));
  } finally {
    child.stdin.write("stop\n");
    await ended;
    await browser.close();
  }
  const { code, all, stderr } = await ended;
  assert.equal(code, 0, all);
  const moves = steps().map((step) => moveOf.get(step.id) ?? flow.moves.length - 1);
  return { ...recording, flow: work.readJson(FILE), moves, warnings: stderr.split("\n").filter(Boolean) };
}
