// Node-RED, a diagram editor: an SVG canvas, jQuery UI's dragging, and a code editor that changed from Ace to Monaco.
import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { until } from "../../../browser/support/site.js";
import { fromNpm } from "../install.js";

// Version 5 needs Node.js 22.
const versions = { recorded: "1.3.7", later: "4.1.18" };

const SETTINGS = {
  uiHost: "127.0.0.1",
  flowFile: "flows.json",
  credentialSecret: false,
  telemetry: { enabled: false, updateNotification: false },
  externalModules: { autoInstall: false, palette: { allowInstall: false } },
  editorTheme: { tours: false, palette: { catalogues: [] }, projects: { enabled: false } },
};

/** An id like those that the editor makes up. It is also the id of the node's element. */
const idOf = (name) => createHash("sha256").update(name).digest("hex").slice(0, 16);

const TAB = { id: idOf("Kitchen"), type: "tab", label: "Kitchen" };
const RECORD = "Poll freezer";

const nodeOf = (type, name, x, y, rest) => ({ id: idOf(name), type, z: TAB.id, name, x, y, ...rest });

/** A row of the diagram: an inject node, a debug node, and a function between them if `converter` names one. */
function row(place, y, converter) {
  const shown = { active: true, tosidebar: true, complete: "payload", targetType: "msg", wires: [] };
  const log = nodeOf("debug", `Log ${place}`, 660, y, shown);
  const code = { func: "msg.payload += 273;\nreturn msg;", outputs: 1, wires: [[log.id]] };
  const between = converter ? [nodeOf("function", converter, 410, y, code)] : [];
  const poll = nodeOf("inject", `Poll ${place}`, 160, y, {
    props: [{ p: "payload" }, { p: "topic", vt: "str" }],
    topic: "",
    payload: "",
    payloadType: "date",
    repeat: "",
    once: false,
    wires: [between.map(({ id }) => id)],
  });
  return [poll, ...between, log];
}

const savedNodes = ({ folder }) => JSON.parse(readFileSync(join(folder, SETTINGS.flowFile), "utf8"));

/** Deploys what `change` makes of the nodes, as another person's editor would. */
async function deploy({ url }, change) {
  // The server answers before it has loaded its flows.
  const nodes = await until("the flows", async () => {
    const loaded = await (await fetch(`${url}/flows`)).json().catch(() => []);
    return loaded.length > 0 && loaded;
  });
  const request = { headers: { "content-type": "application/json" }, body: JSON.stringify(change(nodes)) };
  const response = await fetch(`${url}/flows`, { method: "POST", ...request });
  if (!response.ok) throw new Error(`Node-RED refused the flows: ${await response.text()}`);
}

/** The settings that the facts show. The editor fills in defaults for the others whenever it deploys. */
const SHOWN = {
  tab: ["disabled"],
  inject: ["d", "topic", "payloadType", "payload", "repeat", "crontab", "once"],
  function: ["d", "func", "initialize", "finalize", "outputs"],
  debug: ["d", "active", "complete"],
};

// The label of an inject node that repeats ends in an arrow.
const node = (name) => `.red-ui-flow-node-group:has(.red-ui-flow-node-label-text:text-matches("^${name}(.↻)?$"))`;
const port = (name, side) => `${node(name)} .red-ui-flow-port-${side} .red-ui-flow-port`;
const done = { do: "click", at: "#node-dialog-ok", wait: "#red-ui-main-container:not(:has(.red-ui-tray))" };

const convert = [
  { do: "type", at: "#red-ui-palette-search input", text: "func" },
  {
    do: "drag",
    at: '.red-ui-palette-node[data-palette-type="function"]',
    to: "#red-ui-workspace-chart",
    toPosition: { x: 410, y: 340 },
  },
  { do: "doubleClick", at: "g.red-ui-flow-node-group.red-ui-flow-node-selected", wait: "#node-input-name" },
  { do: "type", at: "#node-input-name", text: "To Fahrenheit", clear: true },
  {
    do: "type",
    at: { recorded: "#node-input-func-editor .ace_scroller", later: "#node-input-func-editor .monaco-editor" },
    text: "msg.payload = msg.payload * 9 / 5 + 32;\nreturn msg;",
    clear: true,
  },
  done,
  { do: "doubleClick", at: node(RECORD), wait: "#inject-time-type-select", onRecord: true },
  {
    do: "click",
    at: ".node-input-prop-property-value ~ .red-ui-typedInput-container .red-ui-typedInput-type-select",
    onlyOnce: true,
  },
  { do: "click", at: '.red-ui-typedInput-options a[value="num"]' },
  {
    do: "type",
    at: "#node-input-property-container li:nth-child(1) .node-input-prop-property-value ~ * .red-ui-typedInput-input",
    text: "-20",
    clear: true,
  },
  {
    do: "type",
    at: "#node-input-property-container li:nth-child(2) .node-input-prop-property-value ~ * .red-ui-typedInput-input",
    text: "kitchen/freezer",
    clear: true,
  },
  { do: "select", at: "#inject-time-type-select", text: "interval", wait: "#inject-time-interval-count" },
  { do: "type", at: "#inject-time-interval-count", text: "15", clear: true },
  { do: "select", at: "#inject-time-interval-units", text: "minutes" },
  done,
  { do: "drag", at: port(RECORD, "output"), to: port("To Fahrenheit", "input") },
  { do: "drag", at: port("To Fahrenheit", "output"), to: port("Log freezer", "input") },
  { do: "click", at: "#red-ui-header-button-deploy" },
  { do: "check", command: "text", at: '.red-ui-notification :text("Successfully deployed")' },
  { do: "click", at: "#red-ui-tab-debug-link-button" },
  { do: "click", at: `${node(RECORD)} .red-ui-flow-node-button-button`, position: { x: 6, y: 9 } },
  { do: "check", command: "text", at: ".red-ui-debug-msg-payload .red-ui-debug-msg-type-number" },
];

export default {
  name: "Node-RED",
  versions,
  install: (version) => fromNpm(`node-red-${versions[version]}`, [`node-red@${versions[version]}`]),

  create({ folder }) {
    const nodes = [TAB, ...row("oven", 100, "Oven to Kelvin"), ...row("freezer", 200)];
    writeFileSync(join(folder, SETTINGS.flowFile), JSON.stringify(nodes));
    writeFileSync(join(folder, "settings.js"), `module.exports = ${JSON.stringify(SETTINGS)};\n`);
  },

  command({ installed, folder, port }) {
    const options = ["--userDir", folder, "--settings", join(folder, "settings.js"), "--port", `${port}`];
    return { command: [process.execPath, join(installed, "node_modules/node-red/red.js"), ...options] };
  },

  facts(instance) {
    const nodes = savedNodes(instance);
    const titles = new Map(nodes.map(({ id, type, name, label }) => [id, `${type} "${name ?? label ?? ""}"`]));
    return nodes.flatMap((it) => {
      const settings = (SHOWN[it.type] ?? [])
        .filter((key) => it[key])
        .map((key) => `${key}=${JSON.stringify(it[key])}`);
      const wires = (it.wires ?? []).flat().map((id) => `wire from ${titles.get(it.id)} to ${titles.get(id)}`);
      return [[titles.get(it.id), ...settings].join(" "), ...wires];
    });
  },

  // The row above the freezer's pushes that one down. The place where the person drops the function stays free.
  addOthers: (instance) =>
    deploy(instance, (nodes) => {
      const isBelow = ({ y }) => y >= 200;
      return [
        ...nodes.filter((it) => !isBelow(it)),
        ...row("freezer 2", 200, "To Fahrenheit (old)"),
        ...nodes.filter(isBelow).map((it) => ({ ...it, y: it.y + 80 })),
        ...row("bar freezer", 460, "To Kelvin"),
      ];
    }),

  removeRecord: (instance) => deploy(instance, (nodes) => nodes.filter(({ name }) => name !== RECORD)),

  flows: { convert: { start: "/", moves: convert } },
};
