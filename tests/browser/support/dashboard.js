// The dashboard in a real browser, and the kinds of storage that it is tested on.
import { join } from "node:path";
import { test } from "node:test";
import { launchChromium } from "./chromium.js";
import { longTest } from "./extent.js";
import { postgres, s3 } from "./services.js";
import { until } from "./site.js";
import { sqlite } from "./sqlite.js";
import { project } from "./surefoot.js";

/**
 * Declares a test on SQLite and, for a full run, again on PostgreSQL with S3. `body` gets the test, a project on that
 * storage, and a function that runs a statement on its database.
 */
export function onEachStorage(name, body, declare = test) {
  declare(name, (t) => {
    const work = project(t);
    return body(t, work, (statement) => sqlite(join(work.home, "surefoot.db"), statement));
  });
  longTest(`${name}, on PostgreSQL with S3`, async (t) => {
    const work = project(t);
    const [database, bucket] = [await postgres(t), await s3(t)];
    Object.assign(work.env, bucket.env, { SUREFOOT_DATABASE_URL: database.url });
    return body(t, work, (statement) => database.sql(`SET search_path = surefoot; ${statement}`));
  });
}

/** `complaints` holds the page's errors, among which the browser counts what its policy refused. */
export async function openDashboard(t, link, timezoneId = "Pacific/Auckland") {
  const browser = await launchChromium(t);
  const page = await browser.newPage({ timezoneId });
  page.setDefaultTimeout(60_000);
  const complaints = [];
  page.on("console", (message) => message.type() === "error" && complaints.push(message.text()));
  page.on("pageerror", (error) => complaints.push(error.message));
  await page.goto(link);
  return {
    page,
    complaints,
    press: (name) => page.getByRole("button", { name, exact: true }).click(),
    follow: (name) => page.getByRole("link", { name, exact: true }).click(),
    shows: (text) => page.getByText(text).first().waitFor(),
    rows: (name, count) => {
      const rows = page.getByRole("table", { name }).locator("tbody tr");
      return until(`${count} rows of ${name}`, async () => (await rows.count()) === count);
    },
  };
}
