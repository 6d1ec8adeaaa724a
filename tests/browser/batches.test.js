import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { test } from "node:test";
import { serve } from "./support/site.js";
import { binary, css, project } from "./support/surefoot.js";

const QUIET = ["--screenshots", "off"];
const log = (code) => ({ action: "script", code: `log(${code})` });

test("a flow runs once for each row, however the spreadsheet saved them", async (t) => {
  const site = await serve(t, { "/": "<textarea></textarea><input type=password>" });
  const work = project(t);
  const steps = [
    { action: "fill", value: "${firstName}|${note}|${place}", target: css("textarea") },
    { action: "fill", value: { secret: "PIN" }, target: css("input") },
    log("document.querySelector('textarea').value + '|' + document.querySelector('input').value"),
  ];
  work.flow(site, steps, { name: "Greet", variables: { place: "home" } });
  const clean = 'firstName,note,PIN\nZoë,"a, ""b"";\nc",zq-1111\nRené,${place},zq-2222\n';
  const excel = 'First Name;Note;pin;\r\n;;;\r\nZoë;"a, ""b"";\r\nc";zq-1111;\r\n\r\nRené;${place};zq-2222;\r\n';
  const saved = [
    clean,
    `\ufeffsep=;\r\n${excel}`,
    Buffer.from(excel, "latin1"),
    Buffer.from(`\ufeff${excel.replace(/;(?!\r\nc)/g, "\t")}`, "utf16le"),
  ];
  for (const content of saved) {
    work.write("rows.csv", content);
    const result = await work.run(["test.flow.json", "--data", "rows.csv", "--var", "place=a=b", ...QUIET]);
    assert.deepEqual(site.log.splice(0), ['Zoë|a, "b";\nc|a=b|zq-1111', "René|${place}|a=b|zq-2222"], result.all);
    assert.deepEqual(
      result.runs.map(({ flow, row }) => [flow, row]),
      [
        ["Greet (row 1)", 1],
        ["Greet (row 2)", 2],
      ],
    );
    assert.ok(!result.all.includes("zq-"));
  }
});

test("a pass on retry is flaky, and a failure is tried as often as asked", async (t) => {
  let visits = 0;
  const site = await serve(t, {
    "/": (_, response) => response.writeHead(200, { "content-type": "text/html" }).end(`<title>${++visits}</title>`),
  });
  const work = project(t);
  work.flow(site, [{ action: "assertTitle", title: "2", timeout: 200 }], { name: "Shaky" });
  const args = ["run", "test.flow.json", "--retries", "2", "--junit", "junit.xml", ...QUIET];

  const flaky = await work.surefoot(args);
  assert.deepEqual([flaky.code, visits], [0, 2]);
  assert.match(flaky.stdout, /FAILED[\s\S]*Trying it again[\s\S]*PASSED[\s\S]*FLAKY: it passed on attempt 2/);
  assert.match(work.read("junit.xml"), /failures="0"[\s\S]*<flakyFailure/);

  const failed = await work.surefoot([...args, "--json"]);
  const { counts, runs } = JSON.parse(failed.stdout);
  assert.deepEqual([failed.code, visits, counts.failed, runs[0].flaky, runs[0].earlier.length], [1, 5, 1, false, 2]);
});

test("a terminal shows what is under way, and a log gets plain lines", async (t) => {
  const site = await serve(t, { "/": "" });
  const work = project(t);
  for (const name of ["a", "b"]) work.flow(site, [{ action: "wait", ms: 400 }], {}, `${name}.flow.json`);
  const args = ["run", ".", "--jobs", "2", ...QUIET];
  const logged = await work.surefoot(args);
  assert.match(logged.stdout, /2 flows: 2 passed, 0 healed, 0 failed\n$/);
  assert.ok(![..."\x1b\r"].some((sign) => logged.all.includes(sign)));

  const inTerminal = ["-c", "import pty, sys; pty.spawn(sys.argv[1:])", binary, ...args];
  const child = spawn("python3", inTerminal, { cwd: work.dir, env: { ...work.env, TERM: "xterm" } });
  const [shown] = await Promise.all([child.stdout.setEncoding("utf8").toArray(), once(child, "close")]);
  assert.match(shown.join(""), /step 2 of a[\s\S]*1 of 2[\s\S]*2 flows: 2 passed/);
});
