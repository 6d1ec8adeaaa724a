// Follows what the browser does in the recorded tabs: navigations, new tabs, closed tabs and downloads.
import { documentsOf } from "../inject";
import { restored } from "../restore";
import { recording, recordingIn, updateRecording } from "../state";
import { originOf } from "../tabs";
import { onDebuggerDetached, onDebuggerEvent, watchDialogs } from "./dialogs";
import { log, navigation } from "./log";
import { causeOf, isTop, type NavigationDetails } from "./navigation";
import { startIn, startInTab } from "./recorders";

/** When each tab's pending navigation began. */
const began = new Map<number, number>();
/** The HTTP status of each tab's pending navigation. */
const statuses = new Map<number, number>();

/** Adds or removes the browser event listeners. While they are removed, browsing does not wake the service worker. */
export function followBrowser(isOn: boolean): void {
  const change = isOn ? "addListener" : "removeListener";
  chrome.webNavigation.onBeforeNavigate[change](onBeforeNavigate);
  chrome.webNavigation.onCommitted[change](onCommitted);
  chrome.webNavigation.onHistoryStateUpdated[change](onSameDocument);
  chrome.webNavigation.onReferenceFragmentUpdated[change](onSameDocument);
  chrome.webNavigation.onCreatedNavigationTarget[change](onPopup);
  if (isOn)
    chrome.webRequest.onResponseStarted.addListener(onResponse, { urls: ["<all_urls>"], types: ["main_frame"] });
  else chrome.webRequest.onResponseStarted.removeListener(onResponse);
  chrome.downloads.onDeterminingFilename[change](onDownload);
  chrome.debugger.onEvent[change](onDebuggerEvent);
  chrome.debugger.onDetach[change](onDebuggerDetached);
}

/** Adds another tab to the recording. */
export async function addTab(tab: number, byUser: boolean, time: number): Promise<void> {
  const current = recording();
  if (!current || current.tabIds.includes(tab)) return;
  updateRecording({ tabIds: [...current.tabIds, tab] });
  await Promise.all([
    log(time, { type: "tabOpened", tab, byUser, time }),
    watchDialogs(tab),
    startInTab(tab, current.options),
  ]);
}

async function onPopup({ sourceTabId, tabId, timeStamp }: chrome.webNavigation.WebNavigationSourceCallbackDetails) {
  await restored;
  if (recordingIn(sourceTabId)) await addTab(tabId, false, timeStamp);
}

async function onBeforeNavigate(details: chrome.webNavigation.WebNavigationBaseCallbackDetails): Promise<void> {
  await restored;
  if (recordingIn(details.tabId) && isTop(details)) began.set(details.tabId, details.timeStamp);
}

function onResponse({ tabId, statusCode }: { tabId: number; statusCode: number }): void {
  statuses.set(tabId, statusCode);
}

async function onCommitted(details: NavigationDetails): Promise<void> {
  await restored;
  const { tabId, url, timeStamp } = details;
  const current = recordingIn(tabId);
  if (!current) return;
  if (details.documentLifecycle === "active") void startIn(details, current.options);
  if (!isTop(details)) return;
  // Try the debugger again. Chrome refuses it on the new-tab page, but may allow it on this page.
  if (current.dialogTrouble && /^(https?|file):/.test(url)) {
    updateRecording({ dialogTrouble: null });
    void watchDialogs(tabId);
  }
  const [time, status] = [began.get(tabId) ?? timeStamp, statuses.get(tabId)];
  began.delete(tabId);
  statuses.delete(tabId);
  await log(timeStamp, navigation(tabId, url, causeOf(details), time, status));
}

async function onSameDocument(details: NavigationDetails): Promise<void> {
  await restored;
  const { tabId, url, timeStamp } = details;
  if (recordingIn(tabId) && isTop(details)) await log(timeStamp, navigation(tabId, url, causeOf(details), timeStamp));
}

/**
 * Records downloads that the debugger does not report. This event has the site's file name, before the browser adds a
 * suffix such as " (1)".
 */
function onDownload(item: chrome.downloads.DownloadItem): void {
  void restored.then(async () => {
    const tabIds = recording()?.tabIds.filter(recordingIn) ?? [];
    // A download does not say which tab it came from, only which site.
    const sites = (await Promise.all(tabIds.map(documentsOf))).flat().map(({ url }) => originOf(url));
    if (tabIds.length === 0 || (item.referrer && !sites.includes(originOf(item.referrer)))) return;
    const time = Date.parse(item.startTime);
    await log(time, { type: "download", name: item.filename, time });
  });
}
