// Formats the results of the benchmark of real applications.
import { table } from "../table.js";

const count = (items, wanted) => items.filter((item) => item === wanted).length;
const share = (part, whole) => (whole > 0 ? `${part} of ${whole} (${((100 * part) / whole).toFixed(1)}%)` : "");

/** A replay's verdict. `stopsAt` is the move at which it must stop, or -1 if it must pass. */
function verdictOf(run, stopsAt = -1) {
  if (!run) return "";
  if (run.wrong.length > 0 || (stopsAt >= 0 && (run.hasPassed || run.failedMove > stopsAt))) return "**wrong**";
  if (run.hasPassed) return run.heals.length > 0 ? `passes, ${run.heals.length} healed` : "passes";
  return run.failedMove === stopsAt ? "stops rightly" : "**fails**";
}

const replaysOf = ({ same, second, others, removed, refusedMove, recordMove }) => [
  ["same version", same, -1],
  ["second time", second, refusedMove],
  ["other records", others, -1],
  ["record removed", removed, recordMove],
];

const inFirefox = ({ firefox, recordMove }) => [
  ["Firefox, same version", firefox?.same, -1],
  ["Firefox, other records", firefox?.others, -1],
  ["Firefox, record removed", firefox?.removed, recordMove],
];

function firefoxTable(flows) {
  return table(
    ["Flow, recorded in Chromium and run in Firefox", "Same version", "Other records", "Record removed"],
    flows.map((flow) => [flow.id, ...inFirefox(flow).map(([, run, stopsAt]) => verdictOf(run, stopsAt))]),
  );
}

function paceTable(flows) {
  const seconds = (time) => time?.toFixed(1) ?? "did not finish";
  const row = (name, { chromium, playwright, firefox }) => {
    const ratio = chromium && playwright ? (chromium / playwright).toFixed(2) : "";
    return [name, seconds(chromium), seconds(playwright), ratio, seconds(firefox)];
  };
  const compared = flows.map(({ pace }) => pace).filter((pace) => pace.chromium && pace.playwright);
  const sum = (name) =>
    compared.reduce((total, pace) => (total === null || !pace[name] ? null : total + pace[name]), 0);
  const all = { chromium: sum("chromium"), playwright: sum("playwright"), firefox: sum("firefox") };
  return table(
    ["Flow", "Surefoot, s", "Playwright, s", "Ratio", "Surefoot in Firefox, s"],
    [
      ...flows.map(({ id, pace }) => row(id, pace)),
      ...(flows.length > 1 ? [row("**All that both finish**", all)] : []),
    ],
  );
}

function replayTable(flows) {
  const peerCells = ({ others, removed }) => [
    `${count(others, "found")} of ${others.length}, ${count(others, "wrong")} wrong`,
    removed.map((verdict) => (verdict === "wrong" ? "**wrong**" : "stops rightly")).join(),
  ];
  const header = ["Flow", "Steps", "Same version", "Second time", "Other records", "Record removed"];
  return table(
    [...header, "Playwright: other records", "Playwright: record removed"],
    flows.map((flow) => [
      flow.id,
      flow.recorded.flow.steps.length,
      ...replaysOf(flow).map(([, run, stopsAt]) => verdictOf(run, stopsAt)),
      ...(flow.peer ? peerCells(flow.peer) : ["", ""]),
    ]),
  );
}

function upgradeTable(flows) {
  const row = (name, group) => {
    const verdicts = group.flatMap(({ upgraded }) => upgraded.steps.map((step) => step.verdict));
    const peer = group.flatMap(({ later }) => later.peer.filter(Boolean));
    const [passed, healed, refused, stopped, wrong] = ["passed", "healed", "refused", "stopped", "wrong"].map((it) =>
      count(verdicts, it),
    );
    const wrongData = group.filter(({ upgraded }) => upgraded.wrong.length > 0).length;
    const [found, possible] = [count(peer, "found"), peer.length - group.flatMap(impossibleMoves).length];
    const cells = [passed, healed, refused, stopped, Math.max(wrong, wrongData)];
    const taken = share(passed + healed, passed + healed + refused + wrong);
    return [name, ...cells, taken, `${share(found, possible)}, ${count(peer, "wrong")} wrong`];
  };
  const name = ({ id, application: { versions } }) => `${id}, ${versions.recorded} to ${versions.later}`;
  return table(
    ["Upgrade", "Passed", "Healed", "Refused needlessly", "Refused rightly", "Wrong", "Taken", "Playwright finds"],
    [...flows.map((flow) => row(name(flow), [flow])), ...(flows.length > 1 ? [row("**All**", flows)] : [])],
  );
}

/** The moves with a locator that the later version has no control for. */
const impossibleMoves = ({ moves, recorded }) =>
  moves.filter((move, index) => move.only === "recorded" && recorded.selectors[index]);

export function report(flows) {
  const tables = (group) => [
    replayTable(group),
    upgradeTable(group.filter((flow) => flow.upgraded)),
    firefoxTable(group),
    paceTable(group.filter((flow) => flow.pace)),
  ];
  const [aside, own] = [true, false].map((it) => flows.filter((flow) => Boolean(flow.application.isSetAside) === it));
  return [...(own.length > 0 ? tables(own) : []), ...(aside.length > 0 ? ["Set aside:", ...tables(aside)] : [])].join(
    "\n\n",
  );
}

/** One line for each thing that did not go as it should. */
export function mistakes(flows) {
  return flows.flatMap((flow) => {
    const inReplays = [...replaysOf(flow), ...inFirefox(flow)].flatMap(([name, run, stopsAt]) => {
      const lines = verdictOf(run, stopsAt).includes("**") ? [run.why ?? "it passed", ...run.wrong] : [];
      return [...lines, ...(run?.heals ?? []).map((heal) => `healed ${heal}`)].map((line) => `${name}: ${line}`);
    });
    const failed = flow.upgraded?.steps.filter(({ verdict }) => verdict === "refused" || verdict === "wrong") ?? [];
    const inUpgrade = [
      ...failed.map(({ title, verdict, why }) => `${verdict} ${why ?? title}`),
      ...(flow.upgraded?.wrong ?? []),
    ];
    const lines = [...flow.recorded.warnings, ...inReplays, ...inUpgrade.map((line) => `upgrade: ${line}`)];
    return lines.map((line) => `${flow.id}: ${line}`);
  });
}
