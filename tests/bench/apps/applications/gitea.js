// Gitea, a Git forge: server-rendered pages with Fomantic UI dropdowns and some Vue.
import assert from "node:assert/strict";
import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { sqlite } from "../../../browser/support/sqlite.js";
import { fromConda } from "../install.js";
import { PASSWORD, withInstance } from "../instance.js";

const settings = ({ folder, port, url }) => `WORK_PATH = ${folder}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = ${url}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
PATH = ${folder}/gitea.db
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2$1000$50
[indexer]
ISSUE_INDEXER_TYPE = db
[queue]
TYPE = channel
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Error
`;

const SOUGHT = "Guests cannot check out";
// Each issue is [author, title, label, the day on which it was opened].
const SEEDED_ISSUES = [
  ["grace", "Search ignores accents", "bug", "2024-03-04"],
  ["ada", "Offer gift wrapping", "enhancement", "2024-03-11"],
  ["grace", SOUGHT, "bug", "2024-03-18"],
  ["linus", "Which currencies do we accept?", "question", "2024-03-25"],
  ["linus", "Thumbnails are blurred", "bug", "2024-04-01"],
];
const OTHER_ISSUES = [
  ["grace", "Guests cannot check in", "bug", "2024-03-14"],
  ["linus", "Members cannot check out", "bug", "2024-03-21"],
  ["grace", "Guests cannot check out with a voucher", "bug", "2024-04-08"],
];

const query = ({ folder }, statement) => sqlite(join(folder, "gitea.db"), statement);

async function api({ url }, user, method, path, body) {
  const headers = { authorization: `Basic ${btoa(`${user}:${PASSWORD}`)}`, "content-type": "application/json" };
  const response = await fetch(`${url}/api/v1${path}`, { method, headers, body: JSON.stringify(body) });
  const text = await response.text();
  assert.ok(response.ok, `${method} ${path}: ${text}`);
  return text && JSON.parse(text);
}

const addRepository = (instance, owner, name) =>
  api(instance, owner, "POST", "/user/repos", { name, auto_init: true, readme: "Default", issue_labels: "Default" });

async function addIssues(instance, repository, issues) {
  const [owner] = repository.split("/");
  for (const [author, title, label, day] of issues) {
    const { id, number } = await api(instance, author, "POST", `/repos/${repository}/issues`, { title });
    await api(instance, owner, "POST", `/repos/${repository}/issues/${number}/labels`, { labels: [label] });
    query(instance, `UPDATE issue SET created_unix = strftime('%s', '${day}') WHERE id = ${id}`);
  }
}

async function seed(instance) {
  for (const name of ["ada", "grace", "linus"]) {
    const form = { user_name: name, email: `${name}@example.com`, password: PASSWORD, retype: PASSWORD };
    await fetch(`${instance.url}/user/sign_up`, { method: "POST", body: new URLSearchParams(form) });
  }
  await addRepository(instance, "ada", "storefront");
  await addIssues(instance, "ada/storefront", SEEDED_ISSUES);
}

const FACTS = `
  WITH repositories AS (SELECT *, owner_name || '/' || name AS path FROM repository),
    issues AS (SELECT issue.*, path || ' "' || issue.name || '"' AS title FROM issue JOIN repositories r ON r.id = repo_id)
  SELECT printf('repository %s: %s, %s, %d labels', path, iif(is_private, 'private', 'public'),
      iif(is_empty, 'empty', 'initialized'), (SELECT count(*) FROM label WHERE repo_id = r.id))
    FROM repositories r
  UNION ALL SELECT printf('issue %s: %s, labels [%s], "%s"', title, iif(is_closed, 'closed', 'open'),
      (SELECT group_concat(name) FROM issue_label JOIN label ON label.id = label_id WHERE issue_id = i.id), content)
    FROM issues i
  UNION ALL SELECT printf('comment on %s: "%s"', title, c.content)
    FROM comment c JOIN issues i ON i.id = issue_id WHERE c.type = 0
  UNION ALL SELECT printf('reaction %s on %s, "%s"', r.type, title, c.content)
    FROM reaction r JOIN issues i ON i.id = r.issue_id LEFT JOIN comment c ON c.id = comment_id`;

const SIGN_IN = [
  { do: "click", at: '#navbar a:has-text("Sign In")' },
  { do: "type", at: "#user_name", text: "ada" },
  { do: "type", at: "#password", text: PASSWORD },
  { do: "click", at: 'button:has-text("Sign In")', wait: "#dashboard-repo-list .repo-list-link" },
];
const ISSUES_TAB = 'overflow-menu a:has-text("Issues")';
const LABEL_SETS = ".dropdown:has(input[name=issue_labels])";
const LABELS = ".issue-sidebar-combo:has(input[name=label_ids])";
const comment = (text) => `.timeline-item.comment:has-text("${text}")`;
const [ANSWER, QUESTION] = ["Corrected for the next release.", "Which browser was it?"];

const gitea = {
  name: "Gitea",
  versions: { recorded: "1.25" },
  install: () => fromConda("gitea-1.25.5", ["gitea=1.25.5"]),

  // Records are made through a running server, so the data is a copy of an instance that began with none.
  create: ({ version, folder }) =>
    withInstance({ ...gitea, id: "gitea-empty", create() {} }, version, async (instance) => {
      await seed(instance);
      cpSync(join(instance.folder, "data"), join(folder, "data"), { recursive: true });
      query(instance, `VACUUM INTO '${join(folder, "gitea.db")}'`);
    }),

  command(instance) {
    const config = join(instance.folder, "app.ini");
    writeFileSync(config, settings(instance));
    const programs = join(instance.installed, "bin");
    const env = { PATH: `${programs}:${process.env.PATH}` };
    return { command: [join(programs, "gitea"), "web", "--config", config], env, isUnprivileged: true };
  },

  facts: (instance) => query(instance, FACTS).flat(),

  async addOthers(instance) {
    await addIssues(instance, "ada/storefront", OTHER_ISSUES);
    await addRepository(instance, "ada", "storefront-theme");
    await addRepository(instance, "grace", "payroll");
    await addIssues(instance, "grace/payroll", [["grace", "Overtime is paid twice", "bug", "2024-04-02"]]);
  },

  async removeRecord(instance) {
    const [[number]] = query(instance, `SELECT "index" FROM issue WHERE name = '${SOUGHT}'`);
    await api(instance, "ada", "DELETE", `/repos/ada/storefront/issues/${number}`);
  },

  flows: {
    issue: {
      start: "/",
      moves: [
        ...SIGN_IN,
        { do: "click", at: "#navbar .dropdown:has(.octicon-plus)" },
        { do: "click", at: '#navbar a:has-text("New Repository")' },
        { do: "type", at: "#repo_name", text: "payroll" },
        { do: "click", at: LABEL_SETS },
        { do: "click", at: `${LABEL_SETS} .item[data-value=Default]` },
        { do: "click", at: 'label:has-text("Initialize Repository")' },
        { do: "click", at: 'button:has-text("Create Repository")', onlyOnce: true, wait: "#repo-files-table" },
        { do: "click", at: ISSUES_TAB },
        { do: "click", at: 'a:has-text("New Issue")' },
        { do: "type", at: "#issue_title", text: "Overtime is not paid" },
        { do: "type", at: "textarea[name=content]", text: "Saturday hours are left out." },
        { do: "click", at: `${LABELS} .dropdown > a` },
        { do: "click", at: `${LABELS} .menu .item:has-text("bug")` },
        { do: "click", at: "#issue_title" },
        { do: "click", at: 'button:has-text("Create Issue")', wait: ".issue-state-label" },
        { do: "check", command: "text", at: `${LABELS} .labels-list .label` },
        { do: "type", at: "#comment-form textarea", text: ANSWER },
        { do: "click", at: "#comment-button", wait: `${comment(ANSWER)} .select-reaction` },
        { do: "click", at: `${comment(ANSWER)} .select-reaction` },
        {
          do: "click",
          at: `${comment(ANSWER)} .select-reaction .item[data-reaction-content=rocket]`,
          wait: `${comment(ANSWER)} .bottom-reactions`,
        },
        { do: "click", at: "#status-button", wait: '.issue-state-label:has-text("Closed")' },
        { do: "check", command: "text", at: ".issue-state-label" },
        { do: "click", at: ISSUES_TAB },
        { do: "click", at: '#issue-filters a.item:has-text("Closed")', wait: "#issue-list .issue-title" },
        { do: "click", at: "#issue-filters .label-filter" },
        {
          do: "click",
          at: '#issue-filters .label-filter .item:has-text("bug")',
          wait: "body:has(.label-filter .item .octicon-check) #issue-list",
        },
        { do: "check", command: "count", at: "#issue-list .issue-title" },
        { do: "click", at: "#issue-list .issue-title", wait: ".issue-state-label" },
        { do: "check", command: "title" },
      ],
    },
    comment: {
      start: "/",
      moves: [
        ...SIGN_IN,
        { do: "click", at: '#dashboard-repo-list a[href="/ada/storefront"]', wait: "#repo-files-table" },
        { do: "click", at: ISSUES_TAB },
        { do: "click", at: `#issue-list .issue-title:text-is("${SOUGHT}")`, onRecord: true },
        { do: "type", at: "#comment-form textarea", text: QUESTION },
        { do: "click", at: "#comment-button", wait: `${comment(QUESTION)} .render-content` },
        { do: "check", command: "text", at: `${comment(QUESTION)} .render-content p` },
      ],
    },
  },
};

export default gitea;
