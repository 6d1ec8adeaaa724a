// The benchmark of real applications. See docs/benchmarks.md.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { launchChromium } from "../../browser/support/chromium.js";
import { project } from "../../browser/support/surefoot.js";
import { applications } from "./applications/index.js";
import { CACHE } from "./install.js";
import { withInstance } from "./instance.js";
import { race } from "./pace.js";
import { savePairs } from "./pairs.js";
import { playBeside } from "./peer.js";
import { recordFlow } from "./record.js";
import { describeFailure, replay } from "./replay.js";
import { upgrade } from "./upgrade.js";

export const PARTS = ["record", "later", "same", "others", "removed", "upgrade", "peer", "firefox", "pace"];

/**
 * Measures the flows that `only` names, such as `gitea|wagtail` or `wagtail/user`, two at a time. Each part's result is kept in
 * the build folder, and a part that is not in `parts` is read from there.
 */
export async function apps(t, { only = "", parts = PARTS, captures = false, keepsResults = true, turns = 3 }) {
  const [wanted, name = ""] = only.split("/");
  const flows = (await applications(wanted)).flatMap((application) =>
    Object.entries(application.flows).map(([own, flow]) => ({
      application,
      flow: { ...flow, id: `${application.id}/${own}` },
    })),
  );
  const waiting = flows.filter(({ flow }) => flow.id.includes(`/${name}`));
  const chosen = [...waiting];
  const takeTurns = async () => {
    while (waiting.length > 0) {
      const next = waiting.shift();
      next.result = await measure(t, next, { parts, captures, keepsResults, turns });
    }
  };
  for (const { application } of chosen) await prepare(application, parts);
  await Promise.all([takeTurns(), takeTurns()]);
  // Nothing else may run while flows are timed.
  for (const { result } of chosen) result.pace = await result.time();
  return chosen.map(({ application, flow, result }) => ({ application, id: flow.id, moves: flow.moves, ...result }));
}

/** Installs before anything is measured, since that blocks the process. */
async function prepare(application, parts) {
  const isNeeded = (version) => version === "recorded" || parts.includes("later") || parts.includes("upgrade");
  for (const version of Object.keys(application.versions).filter(isNeeded))
    if (!existsSync(join(CACHE, `${application.id}-${version}-data.complete`)))
      await withInstance(application, version, () => {});
}

async function measure(t, { application, flow }, { parts, captures, keepsResults, turns }) {
  const own = project(t);
  const folder = keepsResults ? join(CACHE, "results", flow.id) : own.path("results");
  mkdirSync(folder, { recursive: true });
  const work = { ...own, picture: join(folder, "failure.png") };
  const on = (version, use) => withInstance(application, version, use);
  /** Runs one part and keeps its result, or reads what its last run kept. */
  const part = async (name, file, run) => {
    const path = join(folder, `${file}.json`);
    if (parts.includes(name)) {
      console.error(`${flow.id}: ${file}`);
      writeFileSync(path, JSON.stringify((await run()) ?? null, null, 1));
    }
    return existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : undefined;
  };
  const record = (version, earlier) => on(version, (it) => recordFlow(work, application, it, flow, { earlier }));
  const recorded = await part("record", "recorded", () => record("recorded"));
  const later = application.versions.later && (await part("later", "later", () => record("later", recorded)));

  const again = async (instance, env) => {
    const { steps, hasPassed, wrong } = await replay(work, application, instance, recorded.flow, recorded, env);
    const failed = steps.findIndex((step) => step.failure);
    const heals = steps
      .filter((step) => step.status === "healed")
      .map(({ title, heal }) => `${title}: ${heal.reasons}`);
    const why = failed < 0 ? undefined : describeFailure(steps[failed]);
    return { hasPassed, wrong, heals, why, failedMove: recorded.moves[failed], titles: steps.map((it) => it.title) };
  };
  const after = (change, use) =>
    on("recorded", async (instance) => {
      await application[change](instance);
      return use(instance);
    });
  const recordMove = flow.moves.findIndex((move) => move.onRecord);
  const [same, second] =
    (await part("same", "same", () => on("recorded", async (it) => [await again(it), await again(it)]))) ?? [];
  const others = await part("others", "others", () => after("addOthers", again));
  const removed = recordMove >= 0 && (await part("removed", "removed", () => after("removeRecord", again)));
  const upgraded =
    later && (await part("upgrade", "upgrade", () => upgrade(work, application, flow, recorded, later, { captures })));
  if (captures && upgraded && !application.isSetAside) savePairs(flow.id, upgraded.pairs);
  const peer = await part("peer", "peer", async () => {
    const browser = await launchChromium(t);
    const play = (isRecordGone) => (instance) => playBeside(browser, instance, flow, recorded, { isRecordGone });
    const others = await after("addOthers", play(false));
    const removed = recordMove >= 0 ? await after("removeRecord", play(true)) : [];
    await browser.close();
    return { others, removed };
  });
  const firefox = await part("firefox", "firefox", async () => {
    const inFirefox = (instance) => again(instance, { SUREFOOT_BROWSER: "firefox" });
    const [same, others] = [await on("recorded", inFirefox), await after("addOthers", inFirefox)];
    return { same, others, removed: recordMove >= 0 && (await after("removeRecord", inFirefox)) };
  });
  const time = () => part("pace", "pace", () => race(work, application, flow, recorded, turns));
  const refusedMove = flow.moves.findIndex((move) => move.onlyOnce);
  return { recorded, later, same, second, others, removed, upgraded, peer, firefox, time, recordMove, refusedMove };
}
