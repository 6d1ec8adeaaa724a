// MiniWoB++: the agent does each task, and the task's own code gives the reward. Then the saved flow is replayed.
import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { extname, join } from "node:path";
import { launchChromium } from "../browser/support/chromium.js";
import { pythonPackages } from "../browser/support/python.js";
import { serve } from "../browser/support/site.js";
import { project } from "../browser/support/surefoot.js";
import { median, rowsByKind, table } from "./table.js";

/** The variables that say which models to use. */
export const MODEL_VARIABLES = /^SUREFOOT_(AGENT|PLANNER|ANALYSER|VALIDATOR|MODELS)_|_API_KEY$|_proxy$/i;
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml" };

/** A script that starts a seeded episode with no time limit, logs its raw reward, and hides rewards from the model. */
const EPISODE = `<script src="/log.js"></script><script>addEventListener("load", () => setTimeout(() => {
  core.EPISODE_MAX_TIME = 2 ** 31 - 1;
  core.endEpisode = (reward) => {
    core.endEpisode = () => {};
    log("reward " + reward);
    setTimeout(() => document.body.replaceChildren("The episode is over."));
  };
  Math.seedrandom(new URLSearchParams(location.search).get("seed"));
  core.startEpisodeReal();
  for (const id of ["reward-display", "click-canvas"]) document.getElementById(id)?.style.setProperty("display", "none");
  window.isUnderWay = true;
}))</script>`;

/** Runs the tasks and returns the episodes. `reward` is undefined if the episode never ended. */
export async function miniwob(t, { seed, share, only }, env) {
  const folder = join(pythonPackages("miniwob", ["--no-deps", "miniwob==1.1.0"]), "miniwob/html");
  const [work, site] = [project(t), await serve(t, {})];
  for (const entry of readdirSync(folder, { recursive: true })) {
    site.pages[`/${entry}`] = (_, response) => {
      const type = TYPES[extname(entry)];
      response.writeHead(200, type && { "content-type": `${type}; charset=utf-8` });
      response.write(readFileSync(join(folder, entry)));
      response.end(/^miniwob\/[^/]+\.html$/.test(entry) ? EPISODE : "");
    };
  }
  const browser = await launchChromium(t);
  const all = readdirSync(join(folder, "miniwob"))
    .filter((file) => file.endsWith(".html"))
    .map((file) => file.slice(0, -5));
  const named = all.sort().filter((name) => new RegExp(only).test(name));
  const [tab, episodes] = [await browser.newPage(), []];
  const reward = () => site.log.splice(0).map((entry) => Number(entry.split(" ")[1]))[0];

  for (const kind of named.filter((_, at) => Math.floor(at * share) !== Math.floor((at - 1) * share))) {
    const [url, file] = [`${site.url}/miniwob/${kind}.html?seed=${seed}`, `${kind}.flow.json`];
    await tab.goto(url);
    await tab.waitForFunction("window.isUnderWay");
    const task = await tab.evaluate("(said => said.utterance ?? said)(core.getUtterance())");
    const flags = ["--url", url, "--save", file, "--allow", "submit,delete,pay", "--viewport", "500x400", "--json"];
    const { child, ended } = work.start(["agent", ...flags, "--", task], env);
    // Stop the agent once the reward is logged, because further model calls would cost money and change nothing.
    const watch = setInterval(() => site.log.length > 0 && child.kill("SIGINT"), 100);
    const { code, stdout, all } = await ended.finally(() => clearInterval(watch));
    assert.ok(code !== 2 && stdout, all);
    const episode = { kind, result: JSON.parse(stdout), reward: reward() };
    if (episode.reward > 0 && existsSync(work.path(file)))
      await work.run([file, "--timeout", "3s", "--screenshots", "off"]);
    episodes.push({ ...episode, replayed: reward() });
  }
  return episodes;
}

export function report(episodes) {
  const cells = (group) => {
    const sum = (of) => group.reduce((total, each) => total + of(each), 0);
    const isPriced = group.every(({ result: { usage } }) => usage.cost !== null || usage.calls === 0);
    return [
      sum(({ reward }) => reward === 1),
      (sum(({ reward }) => reward ?? 0) / group.length).toFixed(2),
      sum(({ replayed }) => replayed === 1),
      median(group.map(({ result }) => result.steps.length)),
      isPriced ? `$${sum(({ result }) => result.usage.cost ?? 0).toFixed(4)}` : "unknown",
    ];
  };
  return table(
    ["Task", "Episodes", "Solved", "Mean reward", "Solved again by its flow", "Steps", "Cost"],
    rowsByKind(episodes, cells),
  );
}
