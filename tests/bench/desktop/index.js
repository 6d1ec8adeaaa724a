// Records a flow on each real program, and replays it unedited on other screens. See docs/benchmarks.md.
import { cpSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { startRdp } from "../../browser/support/rdp.js";
import { project } from "../../browser/support/surefoot.js";
import { recordDesktop, startWorkstation, userAt } from "../../browser/support/workstation.js";
import { table } from "../table.js";
import { PROGRAMS } from "./programs.js";

export const LOOKS = {
  same: {},
  moved: { at: [173, 121] },
  "150%": { scale: 1.5 },
  theme: { isDark: true },
  rdp: { isRemote: true },
};

/** Opens a program on a new desktop, and cleans both up after `use`. */
export async function onStage(program, look, use) {
  const cleanUps = [];
  const t = { after: (cleanUp) => cleanUps.push(cleanUp) };
  try {
    const work = project(t);
    const stage = { t, work, look, station: await startWorkstation(t, work, look) };
    await program.open(stage);
    await sleep(2000);
    return await use(stage);
  } finally {
    for (const cleanUp of cleanUps.reverse()) await cleanUp();
  }
}

/** What the program has saved: `done`, `untouched`, or `other`. */
async function saved(program, stage, before) {
  await sleep(1500);
  const result = await program.result(stage);
  return {
    result,
    data: isDeepStrictEqual(result, program.expected)
      ? "done"
      : isDeepStrictEqual(result, before)
        ? "untouched"
        : "other",
  };
}

function record(program, folder) {
  return onStage(program, {}, async (stage) => {
    const before = await program.result(stage);
    const { flow, stderr } = await recordDesktop(stage.work, stage.station, () => program.use(userAt(stage.station)), {
      name: "flow/test.flow.json",
    });
    cpSync(stage.work.path("flow"), folder, { recursive: true });
    const { result, data } = await saved(program, stage, before);
    if (data !== "done") throw new Error(`The user of ${program.name} left ${JSON.stringify(result)}.`);
    return { flow, warnings: stderr, before };
  });
}

function replay(program, look, folder, before) {
  return onStage(program, look, async (stage) => {
    const { t, work, station } = stage;
    cpSync(folder, work.path("flow"), { recursive: true });
    const rdp = look.isRemote && (await startRdp(t, work, station));
    const [flags, env] = rdp ? [["--screen", rdp.address], rdp.env] : [[], station.env];
    const { code, steps = [], runs, all } = await work.run(["flow/test.flow.json", ...flags], env);
    const failed = steps.find((step) => step.failure);
    const passed = steps.filter((step) => step.status === "passed").length;
    const outcome = { code, passed, seconds: runs[0]?.durationMs / 1000, ...(await saved(program, stage, before)) };
    return { ...outcome, why: failed ? `${failed.title}: ${failed.failure.message}` : code === 0 ? "" : all };
  });
}

/** The peer is a macro recorder: the user's own clicks and keys again, at the same places in the active window. */
function macro(program, look, before) {
  return onStage(program, look, async (stage) => {
    const user = userAt(stage.station);
    await program.use({ ...user, see: (title) => user.see(title, 5000) }).catch(() => {});
    return (await saved(program, stage, before)).data;
  });
}

export async function desktop(t, { only = "", looks = Object.keys(LOOKS), withPeer = true }) {
  const cases = [];
  const waiting = PROGRAMS.filter(({ name }) => name.toLowerCase().includes(only.toLowerCase()));
  const work = async () => {
    for (let program = waiting.shift(); program; program = waiting.shift()) {
      const folder = project(t).path("flow");
      const { flow, before } = await record(program, folder);
      for (const name of looks) {
        const look = LOOKS[name];
        const [own, peer] = await Promise.all([
          replay(program, look, folder, before),
          withPeer && !look.isRemote ? macro(program, look, before) : undefined,
        ]);
        cases.push({ program: program.name, look: name, steps: flow.steps.length, peer, ...own });
      }
    }
  };
  // Most of the time is spent waiting for a program or a user, so three programs are used at once.
  await Promise.all([work(), work(), work()]);
  return cases;
}

/** A run is wrong if it passed and the data is not as recorded, or if it failed and left data that nobody meant. */
export const isWrong = ({ code, data }) => (code === 0 ? data !== "done" : data === "other");

export function report(cases) {
  const sum = (group, part) => group.reduce((all, it) => all + Number(part(it)), 0);
  const row = (look) => {
    const group = cases.filter((it) => it.look === look);
    const [runs, steps] = [group.length, sum(group, (it) => it.steps)];
    const peer = group[0].peer
      ? `${sum(group, (it) => it.peer === "done")} of ${runs}, ${sum(group, (it) => it.peer === "other")} wrong`
      : "";
    const perStep = (sum(group, (it) => it.seconds) / sum(group, (it) => it.passed)).toFixed(1);
    return [
      look,
      `${sum(group, (it) => it.code === 0)} of ${runs}`,
      `${sum(group, (it) => it.passed)} of ${steps}`,
      sum(group, isWrong),
      perStep,
      peer,
    ];
  };
  const looks = [...new Set(cases.map((it) => it.look))];
  const mistakes = cases
    .filter((it) => it.code !== 0 || isWrong(it))
    .map((it) => `${it.program}, ${it.look}: ${it.why} ${isWrong(it) ? JSON.stringify(it.result) : ""}`);
  return `${table(["Screen", "Flows passed", "Steps passed", "Wrong", "Seconds a step", "Macro"], looks.map(row))}\n\n${mistakes.join("\n")}`;
}
