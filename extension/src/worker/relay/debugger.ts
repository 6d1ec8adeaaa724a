// One tab under `chrome.debugger`.
import { messageOf } from "../problem";
import { Listeners } from "./listeners";
import type { Emit, Params } from "./types";

const VERSION = "1.3";
const NOT_SENT = /^(Debugger is not attached|Cannot access|Cannot attach|No tab with)/;
const CUT_SHORT = /^Detached while handling/;

/** The debugger went before a command was answered. */
export class Lost extends Error {
  constructor(readonly wasSent: boolean) {
    super("The debugger was detached.");
  }
}

export class DebuggedTab {
  /** The sessions of frames and workers, each with its parent's. */
  readonly sessions = new Map<string, string | undefined>();
  private readonly frames = new Set<string>();
  private readonly listeners = new Listeners();
  /** The top frame's documents that the browser has loaded, less those that the engine was told of. */
  private untold = 0;

  constructor(
    private readonly tabId: number,
    private readonly emit: Emit,
    onDetach: (isCancelled: boolean) => void,
  ) {
    this.listeners.add(chrome.debugger.onEvent, (source, method, params = {}) => {
      if (source.tabId !== tabId) return;
      this.note(method, params, source.sessionId);
      emit(method, params, source.sessionId);
    });
    // The user can press Cancel on the bar that Chrome shows while a tab is debugged.
    this.listeners.add(chrome.debugger.onDetach, (source, reason) => {
      if (source.tabId === tabId) onDetach(reason === "canceled_by_user");
    });
    this.listeners.add(chrome.webNavigation.onCommitted, (details) => {
      if (details.tabId === tabId && details.frameId === 0) this.untold++;
    });
  }

  /** Returns what the browser said if it refused. */
  attach(): Promise<string | null> {
    return chrome.debugger.attach({ tabId: this.tabId }, VERSION).then(() => null, messageOf);
  }

  async send(method: string, params: Params, sessionId?: string): Promise<object> {
    try {
      return (await chrome.debugger.sendCommand({ tabId: this.tabId, sessionId }, method, params)) ?? {};
    } catch (error) {
      const message = messageOf(error);
      throw CUT_SHORT.test(message) || NOT_SENT.test(message) ? new Lost(CUT_SHORT.test(message)) : error;
    }
  }

  /** Tells the engine that the frames it knew are gone. Returns whether it has missed the top frame's navigating. */
  forgetFrames(top: string): boolean {
    this.frames.delete(top);
    for (const frameId of this.frames) this.emit("Page.frameDetached", { frameId, reason: "remove" });
    for (const [sessionId, parent] of [...this.sessions].reverse()) {
      this.emit("Target.detachedFromTarget", { sessionId }, parent);
    }
    return this.untold > 0;
  }

  async detach(): Promise<void> {
    // This fails only where the tab is closed or already detached.
    await chrome.debugger.detach({ tabId: this.tabId }).catch(() => {});
  }

  stopListening(): void {
    this.listeners.removeAll();
  }

  private note(method: string, params: Params, sessionId?: string): void {
    if (method === "Target.attachedToTarget") this.sessions.set(params.sessionId, sessionId);
    else if (method === "Target.detachedFromTarget") this.sessions.delete(params.sessionId);
    else if (method === "Page.frameNavigated" && !params.frame.parentId && !sessionId) this.untold--;
    else if (method === "Page.frameDetached" && params.reason !== "swap") this.frames.delete(params.frameId);
    else if (method.startsWith("Page.frame") && params.frameId) this.frames.add(params.frameId);
  }
}
