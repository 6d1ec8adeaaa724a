import { execFileSync } from "node:child_process";

const RUN = `import json, sqlite3, sys
with sqlite3.connect(sys.argv[1], timeout=30) as database: print(json.dumps(database.execute(sys.argv[2]).fetchall()))`;

/** Runs one statement on a SQLite file, and gives its rows. */
export function sqlite(file, statement) {
  return JSON.parse(execFileSync("python3", ["-c", RUN, file, statement], { encoding: "utf8" }));
}
