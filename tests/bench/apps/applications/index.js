// The benchmark's applications. Each other `.js` file in this folder is one, and its default export has:
//
//   name, versions   Such as "Wagtail" and { recorded: "2.16", later: "8.1" }. `later` may be left out.
//   isSetAside       It is not looked at while the matcher is changed, and is reported separately.
//   install(version) Installs "recorded" or "later" with ../install.js, and returns its folder.
//   create({ version, installed, folder })
//                    Fills `folder` with the data to begin with. Each run gets a copy in another place.
//   command(instance)
//                    Returns { command, env, isUnprivileged } to serve that copy on `instance.port`.
//   facts(instance)  Reads the application's own data: a line for each record, without ids and times.
//   addOthers(instance), removeRecord(instance)
//                    Add other people's records that resemble the flows' own; delete the records that the flows look for.
//   flows            By name, each { start, locale, moves }.
//
// A move is what the person does next. `do` is one of the actions in ../person.js, and `at` is a Playwright selector.
// Any value may be { recorded, later } where the versions differ. A move may also have:
//
//   only       "recorded" if the later version has no such control, or "later" if only that version needs the move.
//   onRecord   It is the first move that needs the record which `removeRecord` deletes.
//   onlyOnce   The application refuses it in a second run, because a name is taken or its work is done.
//   wait, pause, opensTab
//              A selector or milliseconds to wait for afterwards; the person goes on in the tab that it opens.
import { readdirSync } from "node:fs";
import { basename } from "node:path";

/** Loads the applications whose id matches `pattern`. */
export function applications(pattern) {
  const isWanted = (file) => /(?<!^index)\.js$/.test(file) && new RegExp(pattern).test(basename(file, ".js"));
  const files = readdirSync(new URL(".", import.meta.url)).filter(isWanted);
  return Promise.all(
    files.map(async (file) => ({ id: basename(file, ".js"), ...(await import(`./${file}`)).default })),
  );
}
