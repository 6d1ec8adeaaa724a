// Wagtail, a Django CMS: server-rendered forms with a React sidebar and the Draftail rich-text editor.
import { execFile } from "node:child_process";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { sqlite } from "../../../browser/support/sqlite.js";
import { fromPyPI } from "../install.js";
import { PASSWORD } from "../instance.js";

const env = { DJANGO_SETTINGS_MODULE: "settings" };

const python = ({ installed, folder }, ...args) =>
  promisify(execFile)(join(installed, "bin/python"), args, { cwd: folder, env });

// The later version saves a new page as it is typed, so a page that was never published is only counted.
// The person picks a day of the current month.
// An untouched, empty editor is now and then saved as an empty paragraph, probably before its own timer has run.
const FACTS = `
  SELECT iif(first_published_at IS NULL, 'draft page', printf(
      'page "%s" under "%s": %s, day %s, "%s", "%s", search title "%s", %s', title,
      (SELECT title FROM wagtailcore_page WHERE path = substr(page.path, 1, length(page.path) - 4)),
      iif(live, 'live', 'unpublished'), strftime('%d', date), intro, body, seo_title,
      iif(show_in_menus, 'in menus', 'not in menus')))
    FROM wagtailcore_page page LEFT JOIN news_blogpage ON page_ptr_id = id WHERE depth > 2
  UNION ALL SELECT printf('user %s: %s %s, %s, %s, %s, groups [%s]', username, first_name, last_name, email,
      iif(is_active, 'active', 'inactive'), iif(is_superuser, 'administrator', 'ordinary'),
      (SELECT group_concat(name) FROM auth_user_groups JOIN auth_group g ON g.id = group_id WHERE user_id = u.id))
    FROM auth_user u`;

const SIGN_IN = [
  { do: "type", at: "#id_username", text: "ada" },
  { do: "type", at: "#id_password", text: PASSWORD },
  { do: "click", at: 'button:has-text("Sign in")', wait: ".sidebar-menu-item" },
];
const [NEW_PAGE, SEEDED_PAGE] = ["Autumn fair", "Opening hours"];
const row = (title) => `.listing tbody tr:has(.title-wrapper :text-is("${title}"))`;
const more = (title) => ({
  recorded: `${row(title)} a.c-dropdown__button`,
  later: `${row(title)} button.w-dropdown__toggle`,
});
const tab = (name) => `[role=tab]:has-text("${name}"), .tab-nav a:has-text("${name}")`;
const STATUS = ":is(.status-tag, .w-status)";
const SAVE_MENU = { do: "click", at: { recorded: "footer .dropdown-toggle", later: "footer .w-dropdown__toggle" } };
const PUBLISH = { do: "click", at: "button[name=action-publish]", wait: ".listing" };
const NEW_USER = "Tom Varga";

export default {
  name: "Wagtail",
  versions: { recorded: "2.16", later: "8.1" },
  install: (version) =>
    version === "recorded"
      ? fromPyPI("wagtail-2.16.3", ["wagtail==2.16.3", "django==4.0.10"], "3.10")
      : fromPyPI("wagtail-8.1.1", ["wagtail==8.1.1", "django==5.2.20"]),

  async create(template) {
    cpSync(new URL("wagtail", import.meta.url), template.folder, { recursive: true });
    await python(template, "-m", "django", "makemigrations", "news");
    await python(template, "-m", "django", "migrate");
    await python(template, "records.py", "seed", PASSWORD);
  },

  command({ installed, port }) {
    const serve = ["runserver", "--noreload", "--insecure", `127.0.0.1:${port}`];
    return { command: [join(installed, "bin/python"), "-m", "django", ...serve], env };
  },

  facts: ({ folder }) =>
    sqlite(join(folder, "site.db"), FACTS).map(([fact]) =>
      fact.replace(/ data-block-key="\w+"/g, "").replace("<p></p>", ""),
    ),
  addOthers: (instance) => python(instance, "records.py", "add_others"),
  removeRecord: (instance) => python(instance, "records.py", "remove", SEEDED_PAGE),

  flows: {
    page: {
      start: "/admin/",
      moves: [
        ...SIGN_IN,
        { do: "click", at: '.sidebar-menu-item :is(a, button):has-text("Pages")' },
        { do: "click", at: '.c-page-explorer__item__link:has-text("Home")', wait: row(SEEDED_PAGE) },
        { do: "click", at: { recorded: 'a:has-text("Add child page")', later: 'a[aria-label="Add child page"]' } },
        { do: "click", at: 'a:has-text("Blog page")', wait: ".public-DraftEditor-content" },
        { do: "type", at: "#id_title", text: NEW_PAGE },
        { do: "click", at: "#id_date" },
        { do: "click", at: '.xdsoft_datetimepicker td[data-date="15"]:not(.xdsoft_other_month)' },
        { do: "type", at: "#id_intro", text: "Stalls in the yard" },
        { do: "wheel", at: "#id_intro", down: 400 },
        { do: "type", at: ".public-DraftEditor-content", text: "Bring your own bags." },
        { do: "click", at: tab("Promote") },
        { do: "check", command: "value", at: "#id_slug" },
        { do: "type", at: "#id_seo_title", text: "Fair" },
        { do: "click", at: "#id_show_in_menus" },
        SAVE_MENU,
        { ...PUBLISH, onlyOnce: true },
        { do: "check", command: "text", at: ".messages li.success", position: { x: 200, y: 25 } },
        { do: "hover", at: `${row(NEW_PAGE)} .title-wrapper` },
        { do: "click", at: more(NEW_PAGE) },
        { do: "click", at: `${row(NEW_PAGE)} a:has-text("Unpublish")` },
        { do: "click", at: 'button:has-text("Yes, unpublish"), input[value^="Yes, unpublish"]', wait: row(NEW_PAGE) },
        { do: "check", command: "text", at: `${row(NEW_PAGE)} ${STATUS}` },
        {
          do: "click",
          at: `${row(SEEDED_PAGE)} .title-wrapper a`,
          onRecord: true,
          wait: ".public-DraftEditor-content",
        },
        { do: "type", at: "#id_intro", text: "Open until seven", clear: true },
        SAVE_MENU,
        PUBLISH,
        { do: "check", command: "text", at: `${row(SEEDED_PAGE)} ${STATUS}` },
      ],
    },
    user: {
      start: "/admin/",
      moves: [
        ...SIGN_IN,
        { do: "click", at: '.sidebar-menu-item button:has-text("Settings")' },
        { do: "click", at: '.sidebar-menu-item a:has-text("Users")' },
        { do: "click", at: 'a:has-text("Add a user")' },
        { do: "type", at: "#id_username", text: "tom" },
        { do: "type", at: "#id_email", text: "tom@example.com" },
        { do: "type", at: "#id_first_name", text: "Tom" },
        { do: "type", at: "#id_last_name", text: "Varga" },
        { do: "type", at: "#id_password1", text: PASSWORD },
        { do: "type", at: "#id_password2", text: PASSWORD },
        { do: "click", at: tab("Roles") },
        { do: "click", at: 'label:has-text("Editors")' },
        {
          do: "click",
          at: { recorded: 'button:has-text("Add user")', later: 'button[type=submit]:has-text("Create")' },
          onlyOnce: true,
        },
        { do: "check", command: "visible", at: `${row(NEW_USER)} .title-wrapper a` },
        { do: "type", at: "#id_q", text: "tom", wait: `.listing tbody tr:only-child:has-text("${NEW_USER}")` },
        { do: "check", command: "count", at: ".listing tbody tr .title-wrapper a" },
        { do: "click", at: `${row(NEW_USER)} .title-wrapper a` },
        { do: "check", command: "value", at: "#id_email" },
        { do: "click", at: "#id_is_active" },
        { do: "click", at: 'input[value=Save], button:has-text("Save")', wait: row(NEW_USER) },
        {
          do: "check",
          command: "text",
          // The later version shows an icon in place of the word.
          at: { recorded: `${row(NEW_USER)} .status-tag`, later: `${row(NEW_USER)} td:nth-child(5)` },
        },
      ],
    },
  },
};
