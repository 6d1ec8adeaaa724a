// Jupyter Notebook. Version 7 is a rewrite on JupyterLab's components, so the versions share little but their wording.
import { mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import { until } from "../../../browser/support/site.js";
import { fromPyPI } from "../install.js";
import { PASSWORD } from "../instance.js";

const versions = { recorded: "6.5.7", later: "7.7.0" };
const PACKAGES = {
  recorded: ["ipykernel==6.29.5", "nbclassic==1.3.3"],
  later: ["ipykernel==7.4.0", "jupyterlab==4.7.0", "jupyter-server==2.21.3"],
};

/** The folder that the server shows. The settings lie beside it. */
const SERVED = "work";
const RECORD = "ideas.txt";

function write(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), typeof content === "string" ? content : JSON.stringify(content));
  }
}

const notebookWith = (source) => ({
  nbformat: 4,
  nbformat_minor: 4,
  metadata: { kernelspec: { name: "python3", display_name: "Python 3", language: "python" } },
  cells: [{ cell_type: "code", source, metadata: {}, execution_count: null, outputs: [] }],
});

/** A notebook's cells with their outputs. Empty cells are left out, since running the last cell may add one. */
function cellsOf(json) {
  const joined = (lines) => [lines].flat().join("").trim();
  const shown = ({ text, data, ename }) => joined(text ?? data?.["text/plain"] ?? ename);
  const cells = JSON.parse(json).cells.map(({ source, outputs = [] }) => [joined(source), ...outputs.map(shown)]);
  return cells.filter((cell) => cell.some(Boolean));
}

async function filesIn(folder) {
  // Checkpoints and backups are hidden files.
  const paths = (await readdir(folder, { recursive: true })).filter((path) => !/(^|\/)\./.test(path));
  return paths.sort().map((path) => {
    if (statSync(join(folder, path)).isDirectory()) return `${path}/`;
    const text = readFileSync(join(folder, path), "utf8");
    // Renaming can take a notebook's extension away.
    const isNotebook = path.endsWith(".ipynb") || text.includes('"nbformat"');
    // A new notebook's number depends on the others in its folder.
    return `${path.replace(/Untitled\d+/, "Untitled")}: ${JSON.stringify(isNotebook ? cellsOf(text) : text)}`;
  });
}

const listed = (name) => ({
  recorded: `.list_item:has(.item_name:text-is("${name}"))`,
  later: `.jp-DirListing-item:has(.jp-DirListing-itemText :text-is("${name}"))`,
});
const within = (outer, recorded, later) => ({
  recorded: `${outer.recorded} ${recorded}`,
  later: `${outer.later} ${later}`,
});
const cell = (number) => ({ recorded: `.code_cell >> nth=${number} >>`, later: `.jp-CodeCell >> nth=${number} >>` });
const editor = (number) => within(cell(number), ".CodeMirror-lines", ".cm-content");
const output = (number) => within(cell(number), ".output_subarea pre", ".jp-OutputArea-output pre");
const dialog = { recorded: ".modal.in", later: ".jp-Dialog" };
const confirm = within(dialog, 'button:text-is("Rename")', ".jp-mod-accept");
const title = { recorded: "#notebook_name", later: "#jp-title h1" };

const notebook = [
  { do: "type", at: "#password_input", text: PASSWORD },
  { do: "click", at: "#login_submit", wait: listed("budget.csv") },
  {
    do: "click",
    at: within(listed(RECORD), "input[type=checkbox]", "input[type=checkbox]"),
    onRecord: true,
    onlyOnce: true,
  },
  { do: "click", at: { recorded: ".rename-button", later: '[data-command="filebrowser:rename"]' } },
  // The later version renames in the list. It selects the name without its extension, and a click would end the editing.
  {
    do: { recorded: "type", later: "keys" },
    at: { recorded: ".modal.in input[type=text]", later: ".jp-DirListing-editor" },
    text: { recorded: "plan.txt", later: "plan" },
    clear: true,
  },
  { do: "click", at: confirm.recorded, only: "recorded" },
  { do: "press", key: "Enter", only: "later" },
  { do: "check", command: "visible", at: within(listed("plan.txt"), ".item_name", ".jp-DirListing-itemText") },
  { do: "click", at: { recorded: "#new-dropdown-button", later: '.jp-DropdownMenu .lm-MenuBar-item:has-text("New")' } },
  {
    do: "click",
    at: { recorded: "#kernel-python3 a", later: '.lm-Menu-item:has-text("Python 3")' },
    opensTab: true,
    wait: {
      recorded: "#kernel_indicator_icon.kernel_idle_icon",
      later: '.jp-Notebook-ExecutionIndicator[data-status="idle"]',
    },
  },
  { do: "type", at: editor(0), text: "total = 12 * 12" },
  { do: "press", key: "Enter" },
  { do: "keys", text: "print(total)" },
  { do: "press", key: "Shift+Enter", wait: output(0) },
  { do: "check", command: "text", at: output(0) },
  { do: "type", at: editor(1), text: "total - 4" },
  {
    do: "click",
    at: { recorded: '#run_int button:has-text("Run")', later: '[data-command="notebook:run-cell-and-select-next"]' },
    wait: output(1),
  },
  { do: "check", command: "text", at: output(1) },
  { do: "click", at: title },
  // The later version's field holds the extension too.
  {
    do: "type",
    at: within(dialog, "input[type=text]", "input"),
    text: { recorded: "Totals", later: "Totals.ipynb" },
    clear: true,
  },
  { do: "click", at: confirm, wait: within(title, '>> text="Totals"', '>> text="Totals"') },
  { do: "click", at: { recorded: "#filelink", later: '.lm-MenuBar-item:has-text("File")' } },
  { do: "click", at: { recorded: "#save_checkpoint a", later: '.lm-Menu-item[data-command="docmanager:save"]' } },
  { do: "check", command: "text", at: title },
];

export default {
  name: "Jupyter Notebook",
  versions,
  install: (version) =>
    fromPyPI(`notebook-${versions[version]}`, [`notebook==${versions[version]}`, ...PACKAGES[version]]),

  create({ folder }) {
    write(join(folder, SERVED), {
      "archive/minutes.txt": "Nothing was decided.\n",
      "budget.csv": "item,cost\npaper,12\nink,30\n",
      [RECORD]: "Count the boxes.\n",
    });
    write(join(folder, ".jupyter/lab/user-settings/@jupyterlab"), {
      "apputils-extension/notification.jupyterlab-settings": { fetchNews: "false", checkForUpdates: false },
    });
  },

  command({ version, installed, folder, port }) {
    const options = {
      recorded: [`--NotebookApp.token=${PASSWORD}`],
      later: [`--IdentityProvider.token=${PASSWORD}`, "--LabApp.extension_manager=readonly"],
    }[version];
    const address = ["--ip=127.0.0.1", `--port=${port}`, "--port-retries=0"];
    const place = ["--no-browser", "--allow-root", `--notebook-dir=${join(folder, SERVED)}`];
    return { command: [join(installed, "bin/jupyter-notebook"), ...address, ...place, ...options] };
  },

  // The server writes files in place, so a notebook may be incomplete for a moment.
  facts: ({ folder }) => until("the saved files", () => filesIn(join(folder, SERVED)).catch(() => false), 5000),

  addOthers({ folder }) {
    write(join(folder, SERVED), {
      "Totals 2024.ipynb": notebookWith("total = 11 * 11"),
      "Untitled.ipynb": notebookWith("import csv"),
      "gift ideas.txt": "A scarf.\n",
      "ideas-old.txt": "Buy boxes.\n",
      "ideas2.txt": "Label the boxes.\n",
      "old plan.txt": "Move in May.\n",
      "plans.txt": "Move in June.\n",
    });
  },

  removeRecord: ({ folder }) => rmSync(join(folder, SERVED, RECORD)),

  flows: { notebook: { start: "/tree", moves: notebook } },
};
