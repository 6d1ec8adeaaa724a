// Times whole processes on a real flow, in turns and each on fresh data. The application's data confirms the work.
import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { chromiumPath } from "../../browser/support/surefoot.js";
import { median } from "../table.js";
import { wrongChanges } from "./facts.js";
import { withInstance } from "./instance.js";
import { secretsOf } from "./replay.js";

const PEER = fileURLToPath(new URL("peer-script.js", import.meta.url));

/** Returns each contestant's median in seconds, over the turns in which it did the work. */
export async function race(work, application, flow, recorded, turns) {
  const file = work.write("timed.flow.json", recorded.flow);
  const surefoot = (browser) => async (instance) => {
    const options = ["--base-url", instance.url, "--screenshots", "off", "--no-cache", "--browser", browser];
    return (await work.surefoot(["run", file, ...options], secretsOf(recorded.flow))).code === 0;
  };
  const playwright = (instance) => {
    const order = { executablePath: chromiumPath(), url: instance.url + flow.start, locale: flow.locale };
    const script = promisify(execFile)(process.execPath, [PEER, JSON.stringify({ ...order, moves: flow.moves })]);
    return script.then(
      () => true,
      (error) => void console.error(`${flow.id}: Playwright failed. ${error.stderr.slice(0, 600)}`),
    );
  };
  const contestants = { chromium: surefoot(chromiumPath()), playwright, firefox: surefoot("firefox") };
  const times = { chromium: [], playwright: [], firefox: [] };
  for (let turn = 0; turn < turns; turn++) {
    for (const [name, contestant] of Object.entries(contestants)) {
      await withInstance(application, "recorded", async (instance) => {
        const [before, began] = [await application.facts(instance), performance.now()];
        const [hasPassed, seconds] = [await contestant(instance), (performance.now() - began) / 1000];
        const wrong = wrongChanges(recorded.facts, before, await application.facts(instance), true);
        if (hasPassed && wrong.length === 0) times[name].push(seconds);
        else console.error(`${flow.id}: the turn of ${name} does not count. ${wrong.join("; ")}`);
      });
    }
  }
  return Object.fromEntries(Object.entries(times).map(([name, all]) => [name, all.length > 0 ? median(all) : null]));
}
