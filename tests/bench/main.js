// Runs the benchmarks that scripts/bench names, and prints their tables. See docs/benchmarks.md.
import { parseArgs } from "node:util";
import { apps, PARTS } from "./apps/index.js";
import * as appsReport from "./apps/report.js";
import { demo } from "./demo.js";
import * as desktop from "./desktop/index.js";
import { drift } from "./drift/index.js";
import { mistakes, report } from "./drift/report.js";
import { growth } from "./growth.js";
import * as labels from "./labels/index.js";
import * as wob from "./miniwob.js";
import { pace } from "./pace.js";
import * as pixels from "./pixels/index.js";
import { relocation } from "./relocation.js";
import { server } from "./server.js";
import { speed } from "./speed.js";

const text = (value) => ({ type: "string", default: value });
const options = {
  seed: text("1"),
  share: text("1"),
  only: text(""),
  scorer: text(""),
  parts: text(`${PARTS}`),
  capture: { type: "boolean" },
};
const { values, positionals } = parseArgs({ options, allowPositionals: true });
const sample = { seed: Number(values.seed), share: Number(values.share), only: values.only };

const BENCHMARKS = {
  async apps(t) {
    const flows = await apps(t, {
      only: values.only,
      parts: values.parts.split(","),
      captures: values.capture,
      turns: Math.ceil(3 * sample.share),
    });
    return `${appsReport.report(flows)}\n\n${appsReport.mistakes(flows).join("\n")}`;
  },
  async desktop(t) {
    return desktop.report(await desktop.desktop(t, { only: values.only }));
  },
  async drift(t) {
    const cases = await drift(t, sample);
    return `${report(cases)}\n\n${mistakes(cases).join("\n")}`;
  },
  async labels(t) {
    const cases = await labels.labels(t, sample);
    return `${labels.report(cases)}\n\n${labels.mistakes(cases).join("\n")}`;
  },
  async pixels(t) {
    const cases = await pixels.pixels(t, sample);
    pixels.addPeer(cases);
    return `${pixels.report(cases)}\n\n${pixels.mistakes(cases).join("\n")}`;
  },
  async miniwob(t) {
    const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => wob.MODEL_VARIABLES.test(name)));
    return wob.report(await wob.miniwob(t, sample, env));
  },
  speed,
  pace: (t) => pace(t, sample),
  demo: (t) => demo(t, sample),
  growth: (t) => growth(t, sample),
  server: (t) => server(t, sample),
  relocation: () => relocation(values.scorer),
};

const names =
  positionals.length > 0
    ? positionals
    : [
        "apps",
        "labels",
        "drift",
        "pixels",
        "desktop",
        "speed",
        "pace",
        "demo",
        "growth",
        "server",
        ...(values.scorer ? ["relocation"] : []),
      ];
if (names.some((name) => !(name in BENCHMARKS)) || (names.includes("relocation") && !values.scorer)) {
  console.error(
    "usage: scripts/bench [apps] [labels] [drift] [pixels] [desktop] [speed] [pace] [demo] [growth] [server] [miniwob] [relocation --scorer FILE] [--seed N] [--share 0.1] [--only KIND] [--parts LIST]",
  );
  process.exit(2);
}
for (const name of names) {
  const cleanUps = [];
  try {
    console.log(`\n## ${name}\n\n${await BENCHMARKS[name]({ after: (cleanUp) => cleanUps.push(cleanUp) })}`);
  } finally {
    for (const cleanUp of cleanUps.reverse()) await cleanUp();
  }
}
