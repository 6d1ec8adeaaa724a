// Shows a single notification about the unattended jobs that have failed.

import type { UnsuccessfulJob } from "../generated";
import { FAILURES_PARAMETER, NOTIFY_KEY } from "../messages";
import { MAX_UNSUCCESSFUL_JOBS } from "../protocol";
import { borrowHost, type Host } from "./host";
import { restored } from "./restore";
import { state } from "./state";

const ALARM = "failures";
/** The local storage key of the time, by the database's clock, up to which failures have been reported. */
const UNTIL_KEY = "failuresUntil";
const MOST_NAMED = 3;

let isChecking = false;

export function watchFailures(): void {
  chrome.alarms.onAlarm.addListener(async ({ name }) => {
    if (name !== ALARM || isChecking) return;
    isChecking = true;
    // Ignore errors. Without a host or a database there is nothing to report, and the panel explains both problems.
    await checkForFailures().catch(() => {});
    isChecking = false;
  });
  chrome.notifications.onClicked.addListener((since) => void show(since));
  chrome.storage.local.onChanged.addListener((changes) => NOTIFY_KEY in changes && void setAlarm());
  // A browser restart may drop alarms. This empty listener makes Chrome start the worker then, so it sets the alarm.
  chrome.runtime.onStartup.addListener(() => {});
  void setAlarm();
}

async function setAlarm(): Promise<void> {
  const { [NOTIFY_KEY]: isOn = true } = await chrome.storage.local.get(NOTIFY_KEY);
  if (!isOn) await Promise.all([chrome.alarms.clear(ALARM), chrome.storage.local.remove(UNTIL_KEY)]);
  else if (!(await chrome.alarms.get(ALARM))) await chrome.alarms.create(ALARM, { periodInMinutes: 1 });
}

async function checkForFailures(): Promise<void> {
  await restored;
  // Wait until the extension is idle, because a notification could cover the page being recorded or replayed.
  if (state.activity.type !== "idle") return;
  const { [UNTIL_KEY]: told } = await chrome.storage.local.get(UNTIL_KEY);
  const until = await borrowHost((host) => notify(host, typeof told === "number" ? told : null));
  await chrome.storage.local.set({ [UNTIL_KEY]: until });
}

/**
 * Notifies the user of the failures since `told`, and returns the time from which to check next. A notification's id is
 * the start of the period that it covers.
 */
async function notify(host: Host, told: number | null): Promise<number> {
  const news = await host.request("failures", { since: told });
  if (news.jobs.length === 0) return news.until;
  // Extend an unread notification instead of adding another, so that a night of failures does not leave hundreds.
  const [unread] = Object.keys(await chrome.notifications.getAll());
  const { jobs, until } = unread ? await host.request("failures", { since: Number(unread) }) : news;
  if (unread) await chrome.notifications.clear(unread);
  await chrome.notifications.create(unread ?? String(told), {
    type: "basic",
    iconUrl: "icon-128.png",
    ...notificationText(jobs),
  });
  return until;
}

function notificationText(jobs: UnsuccessfulJob[]): { title: string; message: string } {
  const [only] = jobs;
  if (only && jobs.length === 1) {
    const where = only.worker ? ` on ${only.worker}` : "";
    const what = only.status === "failed" ? `failed${where}` : `was ${only.status}`;
    return { title: `${only.name} ${what}`, message: only.reason ?? "" };
  }
  const names = [...new Set(jobs.map(({ name }) => name))];
  const number = jobs.length < MAX_UNSUCCESSFUL_JOBS ? jobs.length : `${MAX_UNSUCCESSFUL_JOBS} or more`;
  const what = jobs.every(({ status }) => status === "failed") ? "failed" : "failed or did not run";
  const others = names.length > MOST_NAMED ? ` and ${names.length - MOST_NAMED} more` : "";
  return { title: `${number} jobs ${what}`, message: names.slice(0, MOST_NAMED).join(", ") + others };
}

/** Opens the list of failures in a tab, because the side panel may hold a flow with unsaved changes. */
async function show(since: string): Promise<void> {
  const url = `panel.html?${FAILURES_PARAMETER}=${since}`;
  await chrome.notifications.clear(since);
  const tab = await chrome.tabs.create({ url }).catch(() => undefined);
  // The browser may be running with no window.
  await (tab ? chrome.windows.update(tab.windowId, { focused: true }) : chrome.windows.create({ url }));
}
