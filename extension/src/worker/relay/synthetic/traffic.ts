// Reports a tab's requests and downloads to the engine, which waits for them and checks them after an action.
import { originOf } from "../../tabs";
import type { Listeners } from "../listeners";
import type { Emit } from "../types";
import type { Frames } from "./frames";

const TYPES: Record<string, string> = {
  main_frame: "Document",
  sub_frame: "Document",
  xmlhttprequest: "Fetch",
  script: "Script",
};

interface Details {
  requestId: string;
  type: string;
  frameId: number;
  url: string;
  method: string;
  initiator?: string;
  statusCode?: number;
  redirectUrl?: string;
  error?: string;
}

/** The tab that last received input. Downloads are attributed to it, as Chrome does not report a download's tab. */
let downloadOwner: Traffic | undefined;

export class Traffic {
  /** This tab's downloads, and whether each has been reported to the engine. */
  private readonly downloads = new Map<number, { url: string; isAnnounced: boolean }>();
  /** The origins that the tab has shown or navigated to. A download from any other origin is taken to be the user's. */
  private readonly origins = new Set<string>();

  constructor(
    tabId: number,
    private readonly frames: Frames,
    private readonly emit: Emit,
    listeners: Listeners,
  ) {
    const filter: chrome.webRequest.RequestFilter = {
      tabId,
      urls: ["<all_urls>"],
      types: ["main_frame", "sub_frame", "xmlhttprequest", "script"],
    };
    const tell = (method: string, { requestId, type, frameId }: Details, params = {}) =>
      void emit(`Network.${method}`, { requestId, type: TYPES[type], frameId: frames.name(frameId), ...params });
    const { onSendHeaders, onBeforeRedirect, onResponseStarted, onCompleted, onErrorOccurred } = chrome.webRequest;
    const onStart = (at: Details) =>
      tell("requestWillBeSent", at, { documentURL: at.initiator, request: { url: at.url, method: at.method } });
    const onRedirect = (at: Details) =>
      tell("requestWillBeSent", at, { redirectResponse: { status: at.statusCode }, request: { url: at.redirectUrl } });
    const onAnswer = (at: Details) => tell("responseReceived", at, { response: { status: at.statusCode } });
    const onError = (at: Details) =>
      tell("loadingFailed", at, { errorText: at.error, canceled: at.error === "net::ERR_ABORTED" });
    listeners.add(onSendHeaders, onStart, filter);
    listeners.add(onBeforeRedirect, onRedirect, filter);
    listeners.add(onResponseStarted, onAnswer, filter);
    listeners.add(onCompleted, (at: Details) => tell("loadingFinished", at), filter);
    listeners.add(onErrorOccurred, onError, filter);

    const visit = ({ url }: { url: string }) => this.origins.add(originOf(url));
    chrome.webNavigation.getAllFrames({ tabId }).then((all) => all?.forEach(visit), console.error);
    for (const event of [chrome.webNavigation.onBeforeNavigate, chrome.webNavigation.onCommitted]) {
      listeners.add<(details: { tabId: number; url: string }) => void, []>(
        event,
        (at) => at.tabId === tabId && visit(at),
      );
    }
    listeners.add(chrome.downloads.onCreated, (item) => this.created(item));
    listeners.add(chrome.downloads.onChanged, ({ id, filename, state }) =>
      this.changed(id, filename?.current, state?.current),
    );
  }

  claimDownloads(): void {
    downloadOwner = this;
  }

  private created({ id, url, referrer, filename, state }: chrome.downloads.DownloadItem): void {
    const isOurs = url.startsWith("data:") || [url, referrer].some((from) => from && this.origins.has(originOf(from)));
    if (downloadOwner !== this || !isOurs) return;
    this.downloads.set(id, { url, isAnnounced: false });
    this.changed(id, filename, state);
  }

  private changed(id: number, path?: string, state?: string): void {
    const [download, guid] = [this.downloads.get(id), String(id)];
    if (!download) return;
    if (path && !download.isAnnounced) {
      download.isAnnounced = true;
      // Remove the suffix, such as " (1)", that the browser adds when the file name is taken.
      const suggestedFilename = path.replace(/^.*[\\/]/, "").replace(/ \(\d+\)(?=(\.\w+)*$)/, "");
      this.emit("Page.downloadWillBegin", { frameId: this.frames.name(0), guid, url: download.url, suggestedFilename });
    }
    if (state === "complete" || state === "interrupted") {
      this.emit("Page.downloadProgress", { guid, state: state === "complete" ? "completed" : "canceled" });
    }
  }
}
