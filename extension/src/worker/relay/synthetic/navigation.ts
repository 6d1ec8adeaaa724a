// Navigates a tab, and translates `chrome.webNavigation` events into the DevTools events that the engine expects.
import { withTimeout } from "../../problem";
import type { Listeners } from "../listeners";
import type { Emit } from "../types";
import type { Frames } from "./frames";

const ABORTED = "net::ERR_ABORTED";
const WATCH_MS = 200;
const SCRIPT_MS = 10_000;

interface Details {
  tabId: number;
  frameId: number;
  url: string;
  parentFrameId?: number;
  documentLifecycle?: string;
  error?: string;
}

export class Navigation {
  /** The frames that the engine is waiting for, and whether their next document has yet to arrive. */
  private readonly loading = new Map<number, "leaving" | "arrived">();
  private readonly watch = setInterval(() => this.pollLoading(), WATCH_MS);
  /** Resolves the pending `navigate` call, with the network error if there was one. */
  private onArrival?: (error?: string) => void;
  /** Whether the top frame has started loading since `navigate`. An earlier commit belongs to a previous navigation. */
  private hasStartedLoading = false;
  private destination = "";

  constructor(
    private readonly tabId: number,
    private readonly frames: Frames,
    private readonly emit: Emit,
    listeners: Listeners,
  ) {
    const own = (handle: (details: Details) => void) => (details: Details) => {
      if (details.tabId === tabId && details.documentLifecycle !== "prerender") handle(details);
    };
    // The old document can still finish loading after its frame has begun to leave.
    const ofLatest = (handle: (frameId: number) => void) =>
      own(({ frameId }) => this.loading.get(frameId) !== "leaving" && handle(frameId));
    const events = chrome.webNavigation;
    const handlers = [
      [events.onBeforeNavigate, own(({ frameId }) => this.started(frameId))],
      [events.onCommitted, own((details) => this.committed(details))],
      [events.onDOMContentLoaded, ofLatest((id) => this.tell("Page.lifecycleEvent", id, { name: "DOMContentLoaded" }))],
      [events.onCompleted, ofLatest((id) => this.stopped(id))],
      [events.onErrorOccurred, own((details) => this.failed(details))],
      [events.onHistoryStateUpdated, own((details) => this.movedWithin(details))],
      [events.onReferenceFragmentUpdated, own((details) => this.movedWithin(details))],
    ] as const;
    for (const [event, handler] of handlers) listeners.add<typeof handler, []>(event, handler);
  }

  async describeTop(): Promise<object> {
    const frame = await chrome.webNavigation.getFrame({ tabId: this.tabId, frameId: 0 });
    const url = frame?.url || "about:blank";
    return { id: this.frames.name(0), url };
  }

  /** Emits the events that were missed between the debugger's detaching and this class taking over. */
  async catchUp(hasMissedNavigation: boolean): Promise<void> {
    const frame = await this.describeTop();
    if (hasMissedNavigation) this.emit("Page.frameNavigated", { frame });
    if (this.loading.has(0)) return;
    // Emit `DOMContentLoaded` once a script can run. The real event may have been missed, and some pages never finish
    // loading.
    this.loading.set(0, "arrived");
    const { pendingUrl } = await chrome.tabs.get(this.tabId).catch(() => ({ pendingUrl: undefined }));
    if (pendingUrl) return;
    chrome.scripting
      .executeScript({ target: { tabId: this.tabId }, func: () => {} })
      .then(
        () => this.loading.get(0) === "arrived" && this.tell("Page.lifecycleEvent", 0, { name: "DOMContentLoaded" }),
      )
      .catch(() => {});
  }

  /** Navigates the tab, and resolves once the new document has committed, as `Page.navigate` does. */
  async navigate(url: string): Promise<object> {
    const errorText = await new Promise<string | undefined>((resolve, reject) => {
      this.onArrival = resolve;
      this.hasStartedLoading = false;
      this.destination = url;
      chrome.tabs.update(this.tabId, { url }).catch(reject);
    });
    return { frameId: this.frames.name(0), errorText };
  }

  /**
   * Returns a fake history with one entry in each direction, because a page cannot read its real history. Each entry's
   * id is the offset to pass to `go`.
   */
  async history(): Promise<object> {
    return { currentIndex: 1, entries: [{ id: -1 }, { id: 0 }, { id: 1 }] };
  }

  async go(steps: number): Promise<object> {
    // Use `history.go`, because the browser's Back skips pages that got no real input, which here is all of them.
    const script = { target: { tabId: this.tabId }, func: (steps: number) => history.go(steps), args: [steps] };
    await withTimeout(
      SCRIPT_MS,
      chrome.scripting.executeScript(script as chrome.scripting.ScriptInjection<[number], void>),
    );
    return {};
  }

  close(): void {
    clearInterval(this.watch);
  }

  private started(frameId: number): void {
    this.hasStartedLoading ||= frameId === 0;
    this.loading.set(frameId, "leaving");
    this.tell("Page.frameStartedLoading", frameId);
  }

  private committed({ frameId, parentFrameId = 0, url, error }: Details): void {
    this.loading.set(frameId, "arrived");
    const parentId = frameId === 0 ? undefined : this.frames.name(parentFrameId);
    const frame = { id: this.frames.name(frameId), parentId, url, unreachableUrl: error && url };
    this.emit("Page.frameNavigated", { frame });
    if (frameId === 0 && this.hasStartedLoading) this.onArrival?.(error);
  }

  private movedWithin({ frameId, url }: Details): void {
    this.tell("Page.navigatedWithinDocument", frameId, { url });
    if (frameId === 0 && url === this.destination && !this.hasStartedLoading) this.onArrival?.();
  }

  private failed(details: Details): void {
    const { frameId, error } = details;
    // The aborted load may be the previous one. For the top frame, `pollLoading` decides from the tab's status.
    if (error === ABORTED && frameId === 0) return;
    if (error !== ABORTED && this.loading.get(frameId) === "leaving") this.committed(details);
    this.stopped(frameId);
  }

  private stopped(frameId: number): void {
    this.loading.delete(frameId);
    this.tell("Page.frameStoppedLoading", frameId);
  }

  /** Polls the loading frames, because no event reports that a frame was removed or a navigation became a download. */
  private pollLoading(): void {
    for (const [frameId, phase] of this.loading) {
      const isOver =
        frameId === 0
          ? chrome.tabs.get(this.tabId).then(({ status }) => status === "complete")
          : chrome.webNavigation.getFrame({ tabId: this.tabId, frameId }).then((frame) => !frame);
      const end = (isOver: boolean) => {
        if (!isOver || this.loading.get(frameId) !== phase) return;
        this.stopped(frameId);
        if (frameId === 0 && phase === "leaving" && this.hasStartedLoading) this.onArrival?.(ABORTED);
      };
      isOver.then(end, () => this.loading.delete(frameId));
    }
  }

  private tell(method: string, frameId: number, more: object = {}): void {
    this.emit(method, { frameId: this.frames.name(frameId), ...more });
  }
}
