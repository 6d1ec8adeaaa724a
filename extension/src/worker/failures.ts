// Tells the user, in one notification, of the unattended jobs that have failed.
import { FAILURES_PARAMETER, NOTIFY_KEY } from "../messages";
import { type BadEnd, MOST_BAD_ENDS } from "../protocol";
import { borrowHost, type Host } from "./host";
import { restored } from "./restore";
import { state } from "./state";

const ALARM = "failures";
/** Where local storage keeps the time, by the database's clock, up to which failures have been told. */
const UNTIL_KEY = "failuresUntil";
const MOST_NAMED = 3;

let isLooking = false;

export function watchFailures(): void {
  chrome.alarms.onAlarm.addListener(async ({ name }) => {
    if (name !== ALARM || isLooking) return;
    isLooking = true;
    // Without a host or a database there is nothing to tell, and the panel explains both.
    await look().catch(() => {});
    isLooking = false;
  });
  chrome.notifications.onClicked.addListener((since) => void show(since));
  chrome.storage.local.onChanged.addListener((changes) => NOTIFY_KEY in changes && void setAlarm());
  // A restart of the browser may drop alarms, and wakes only a worker that listens for it.
  chrome.runtime.onStartup.addListener(() => {});
  void setAlarm();
}

async function setAlarm(): Promise<void> {
  const { [NOTIFY_KEY]: isOn = true } = await chrome.storage.local.get(NOTIFY_KEY);
  if (!isOn) await Promise.all([chrome.alarms.clear(ALARM), chrome.storage.local.remove(UNTIL_KEY)]);
  else if (!(await chrome.alarms.get(ALARM))) await chrome.alarms.create(ALARM, { periodInMinutes: 1 });
}

async function look(): Promise<void> {
  await restored;
  // A notification could cover what is being recorded or replayed, so it waits.
  if (state.activity.type !== "idle") return;
  const { [UNTIL_KEY]: told } = await chrome.storage.local.get(UNTIL_KEY);
  const until = await borrowHost((host) => tell(host, typeof told === "number" ? told : null));
  await chrome.storage.local.set({ [UNTIL_KEY]: until });
}

/** Gives the time to ask from next. A notification's id is the time since which it tells. */
async function tell(host: Host, told: number | null): Promise<number> {
  const news = await host.request("failures", { since: told });
  if (news.jobs.length === 0) return news.until;
  // One that the user has not dealt with grows, so that a bad night leaves one and not hundreds.
  const [unread] = Object.keys(await chrome.notifications.getAll());
  const { jobs, until } = unread ? await host.request("failures", { since: Number(unread) }) : news;
  if (unread) await chrome.notifications.clear(unread);
  await chrome.notifications.create(unread ?? String(told), { type: "basic", iconUrl: "icon-128.png", ...words(jobs) });
  return until;
}

function words(jobs: BadEnd[]): { title: string; message: string } {
  const [only] = jobs;
  if (only && jobs.length === 1) {
    const where = only.worker ? ` on ${only.worker}` : "";
    const what = only.status === "failed" ? `failed${where}` : `was ${only.status}`;
    return { title: `${only.name} ${what}`, message: only.reason ?? "" };
  }
  const names = [...new Set(jobs.map(({ name }) => name))];
  const number = jobs.length < MOST_BAD_ENDS ? jobs.length : `${MOST_BAD_ENDS} or more`;
  const what = jobs.every(({ status }) => status === "failed") ? "failed" : "failed or did not run";
  const others = names.length > MOST_NAMED ? ` and ${names.length - MOST_NAMED} more` : "";
  return { title: `${number} jobs ${what}`, message: names.slice(0, MOST_NAMED).join(", ") + others };
}

/** In a tab, since the side panel may hold a flow with unsaved changes. */
async function show(since: string): Promise<void> {
  const url = `panel.html?${FAILURES_PARAMETER}=${since}`;
  await chrome.notifications.clear(since);
  const tab = await chrome.tabs.create({ url }).catch(() => undefined);
  // The browser may be running with no window.
  await (tab ? chrome.windows.update(tab.windowId, { focused: true }) : chrome.windows.create({ url }));
}
