// Measures a server with a long run history: its response times, and its memory use when idle.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { pause, startServer } from "../browser/support/fleet.js";
import { postgres } from "../browser/support/services.js";
import { serve } from "../browser/support/site.js";
import { sqlite } from "../browser/support/sqlite.js";
import { project } from "../browser/support/surefoot.js";
import { median, table } from "./table.js";

const REPEATS = 21;
const SPAN_MS = 90 * 86_400_000;

/** Returns SQL that inserts runs of 200 flows on 20 workers over 90 days, 10 steps each. About 4% healed, 3% failed. */
function history(runs, schema) {
  const numbers = (last) =>
    `WITH RECURSIVE n (i) AS (SELECT CAST(1 AS BIGINT) UNION ALL SELECT i + 1 FROM n WHERE i < ${last})`;
  return [
    `INSERT INTO ${schema}runs (id, flow, file, started_ms, duration_ms, status, reason, job, worker, schedule)
     ${numbers(runs)} SELECT 'r' || (1000000 + i), 'Order form ' || (i % 200), '/flows/' || (i % 200) || '.flow.json',
       ${Date.now() - SPAN_MS} + i * ${Math.floor(SPAN_MS / runs)}, 9000,
       CASE WHEN i % 101 < 4 THEN 'healed' WHEN i % 101 < 7 THEN 'failed' ELSE 'passed' END,
       CASE WHEN i % 101 BETWEEN 4 AND 6 THEN 'The button "Save" was not found.' END,
       'j' || i, 'vdi-' || (i % 20), 'nightly' FROM n`,
    `INSERT INTO ${schema}steps (run_id, number, id, title, status, duration_ms, url, warnings)
     ${numbers(10)} SELECT id, i, 'step-' || i, 'Click button "Save"', CASE WHEN i = 7 THEN status ELSE 'passed' END,
       900, 'https://app.example.com/orders/new', '[]' FROM ${schema}runs, n`,
  ];
}

async function times(url, headers) {
  const all = [];
  for (let count = 0; count < REPEATS; count++) {
    const began = performance.now();
    const response = await fetch(url, { headers });
    await response.arrayBuffer();
    all.push(performance.now() - began);
    assert.equal(response.status, 200);
  }
  return all;
}

const megabytes = ({ child }) => execFileSync("ps", ["-o", "rss=", "-p", child.pid], { encoding: "utf8" }) / 1000;

export async function server(t, { share, only }) {
  const [runs, pages, memory] = [Math.round(100_000 * share), [], []];
  const idle = () => pause(Math.max(35_000 * share, 100));
  for (const engine of ["SQLite", "PostgreSQL"].filter((engine) => !only || engine === only)) {
    const [work, database] = [project(t), engine === "PostgreSQL" ? await postgres(t) : undefined];
    const env = { SUREFOOT_DATABASE_URL: database?.url ?? "", SUREFOOT_HEAL_EMBEDDINGS: "on" };
    const sql = database?.sql ?? ((statement) => sqlite(`${work.home}/surefoot.db`, statement));
    await work.surefoot(["queue", "list"], env);
    history(runs, database ? "surefoot." : "").forEach(sql);
    // PostgreSQL does this by itself as a table grows.
    database?.sql("VACUUM ANALYZE");
    const own = await startServer(work, [], env);
    await idle();
    const fresh = megabytes(own);

    const early = new Date(Date.now() - SPAN_MS * 0.9).toISOString();
    const { next } = await own.get(`/runs?until=${early}&limit=1`);
    const site = await serve(t, { "/": "<h1>Hello</h1>" });
    for (const [what, path] of Object.entries({
      "the first page": "/runs",
      "a page near the end": `/runs?cursor=${next}`,
      "failed, on one worker": "/runs?status=failed&worker=vdi-7",
      "a name that no flow has": "/runs?flow=invoice",
      "that name, passed": "/runs?flow=invoice&status=passed",
      "that name, on a schedule": "/runs?flow=invoice&schedule=nightly",
      "the chart of 30 days": "/trend?days=30&timezone=Europe/Zurich",
    })) {
      const all = await times(`${own.url}/api/v1${path}`, own.headers);
      const answer = JSON.stringify(await own.get(path));
      site.pages["/same"] = (_, response) => response.end(answer);
      const [ours, peers] = [median(all), median(await times(`${site.url}/same`))];
      pages.push([engine, what, ours.toFixed(1), Math.max(...all).toFixed(1), `${(ours / peers).toFixed(1)}×`]);
    }
    work.flow(site, []);
    for (let count = 0; count < 10 * share; count++)
      assert.equal((await own.ended(await own.queue())).status, "passed");
    await idle();
    const node = execFileSync(process.execPath, ["-e", IDLE_NODE], { encoding: "utf8" }) / 1e6;
    const used = megabytes(own);
    memory.push([engine, fresh.toFixed(0), used.toFixed(0), `${(used / node).toFixed(2)}×`]);
    await own.kill();
  }
  return [
    table([`With ${runs} runs in`, "Request", "Median, ms", "Slowest, ms", "Ratio to a stored answer"], pages),
    table(
      [
        "Idle server on",
        "After its start, MB",
        "After those requests and 10 jobs, MB",
        "Ratio to an empty Node server",
      ],
      memory,
    ),
  ].join("\n\n");
}

const IDLE_NODE = `require("node:http").createServer().listen(0, "127.0.0.1", () => {
  console.log(String(process.memoryUsage.rss()));
  process.exit();
})`;
