// Relays DevTools protocol messages, so that the host's engine can control the user's tab and the tabs that it opens as
// if they were a browser of its own. Messages without a session id belong to the first tab.
import type { CdpCommand } from "../../protocol";
import { withTimeout } from "../problem";
import { topDocument } from "../tabs";
import { Listeners } from "./listeners";
import { noSession, protocolError } from "./protocol";
import { RelayedTab } from "./tab";
import type { OnEnd, OnMessage, Params, Relay } from "./types";

export type { Relay } from "./types";

const BLANK_PAGE_MS = 10_000;

/** Throws a `Problem` if the tab cannot be driven at all. */
export async function openRelay(tabId: number, onMessage: OnMessage, onEnd: OnEnd): Promise<Relay> {
  if ((await topDocument(tabId)).isNewTab) await withTimeout(BLANK_PAGE_MS, showBlankPage(tabId));
  const relay = new Tabs(onMessage, onEnd);
  await relay.add(tabId);
  return relay;
}

/** Detaches the debugger from the tabs of a relay that was still open when the browser stopped the service worker. */
export async function releaseOrphanedTabs(first: number): Promise<void> {
  const targets = await chrome.debugger.getTargets().catch(() => []);
  const tabIds = new Set([first, ...targets.flatMap(({ attached, tabId }) => (attached && tabId ? [tabId] : []))]);
  // This fails where the tab is closed, or its debugger is not ours.
  await Promise.allSettled([...tabIds].map((tabId) => chrome.debugger.detach({ tabId })));
}

class Tabs implements Relay {
  private readonly tabs: RelayedTab[] = [];
  private readonly followed = new Set<number>();
  private readonly closed = new Set<number>();
  private readonly listeners = new Listeners();
  /** A queue that reports tabs to the engine in the order that they opened, and a tab's closing after its opening. */
  private announcements: Promise<unknown> = Promise.resolve();
  private isClosed = false;

  constructor(
    private readonly onMessage: OnMessage,
    private readonly onEnd: OnEnd,
  ) {
    // Use this event instead of a tab's `openerTabId`, which would also match tabs that the user opens meanwhile.
    this.listeners.add(chrome.webNavigation.onCreatedNavigationTarget, ({ sourceTabId, tabId }) => {
      if (this.followed.has(sourceTabId)) void this.add(tabId, sourceTabId);
    });
    this.listeners.add(chrome.tabs.onRemoved, (tabId) => {
      if (this.followed.has(tabId)) void this.enqueue(() => this.removed(tabId));
    });
  }

  get refusal(): string | null {
    return this.tabs.find((tab) => tab.refusal !== null)?.refusal ?? null;
  }

  tabIds(): number[] {
    return this.tabs.map((tab) => tab.id);
  }

  send(command: CdpCommand): void {
    this.carryOut(command).then(
      (result) => this.tell({ id: command.id, result }),
      (error) => this.tell({ id: command.id, error: protocolError(error) }),
    );
  }

  async close(): Promise<void> {
    this.isClosed = true;
    this.listeners.removeAll();
    await this.enqueue(() => Promise.all(this.tabs.map((tab) => tab.close())));
  }

  add(tabId: number, openerId?: number): Promise<RelayedTab> {
    this.followed.add(tabId);
    // Attach immediately instead of in the queue, because a popup starts loading without waiting for the debugger.
    const opening = RelayedTab.open(tabId, {
      emit: (method, params, child) => {
        if (this.tabIds().includes(tabId)) this.tell({ method, params, sessionId: child ?? this.sessionOf(tabId) });
      },
      onCancel: () => this.onEnd("stop"),
    });
    return this.enqueue(async () => {
      const tab = await opening;
      if (this.tabs.push(tab) === 1) return tab;
      const opener = this.tabs.find(({ id }) => id === openerId)?.targetId;
      const targetInfo = { type: "page", targetId: tab.targetId, openerId: opener, url: "", title: "", attached: true };
      const params = { sessionId: this.sessionOf(tabId), targetInfo, waitingForDebugger: false };
      this.tell({ method: "Target.attachedToTarget", params });
      return tab;
    });
  }

  private async carryOut({ method, params = {}, sessionId }: CdpCommand): Promise<object> {
    if (method === "Target.createTarget") return this.create(params);
    if (method === "Target.closeTarget") return this.remove(params);
    const own = this.tabs.find(({ id }) => this.sessionOf(id) === sessionId);
    const tab = own ?? this.tabs.find((tab) => tab.hasSession(sessionId));
    if (!tab || this.isClosed || this.closed.has(tab.id)) throw noSession();
    return tab.send(method, params ?? {}, own ? undefined : sessionId);
  }

  private async create({ url }: Params): Promise<object> {
    const [beside] = this.tabIds().filter((id) => !this.closed.has(id));
    if (beside === undefined) throw noSession();
    const { windowId } = await chrome.tabs.get(beside);
    const { id = chrome.tabs.TAB_ID_NONE } = await chrome.tabs.create({ windowId, url: url || "about:blank" });
    return { targetId: (await this.add(id)).targetId };
  }

  private async remove({ targetId }: Params): Promise<object> {
    // The engine has no id for the first tab.
    const tab = targetId ? this.tabs.find((tab) => tab.targetId === targetId) : this.tabs[0];
    if (!tab) throw new Error("No target with given id found");
    await chrome.tabs.remove(tab.id);
    return { success: true };
  }

  private async removed(tabId: number): Promise<void> {
    const tab = this.tabs.find(({ id }) => id === tabId);
    this.closed.add(tabId);
    const params = { sessionId: this.sessionOf(tabId), targetId: tab?.targetId };
    this.tell({ method: "Target.detachedFromTarget", params });
    if (this.closed.size === this.followed.size && !this.isClosed) this.onEnd("tabGone");
    await tab?.close();
  }

  private sessionOf(tabId: number): string | undefined {
    return tabId === this.tabs[0]?.id ? undefined : `tab:${tabId}`;
  }

  private enqueue<T>(work: () => Promise<T>): Promise<T> {
    const done = this.announcements.then(work);
    this.announcements = done.catch(console.error);
    return done;
  }

  private tell(message: object): void {
    if (!this.isClosed) this.onMessage(message);
  }
}

/** Navigates to about:blank, because Chrome allows the debugger there but not on its new-tab page. */
function showBlankPage(tabId: number): Promise<void> {
  return new Promise((resolve, reject) => {
    const onCommitted = (details: { tabId: number; url: string }) => {
      if (details.tabId !== tabId || details.url !== "about:blank") return;
      chrome.webNavigation.onCommitted.removeListener(onCommitted);
      resolve();
    };
    chrome.webNavigation.onCommitted.addListener(onCommitted);
    chrome.tabs.update(tabId, { url: "about:blank" }).catch(reject);
  });
}
