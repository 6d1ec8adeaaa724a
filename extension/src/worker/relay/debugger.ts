// Controls one tab through `chrome.debugger`.
import { messageOf } from "../problem";
import { Listeners } from "./listeners";
import type { Emit, Params } from "./types";

const VERSION = "1.3";
const NOT_SENT = /^(Debugger is not attached|Cannot access|Cannot attach|No tab with)/;
const CUT_SHORT = /^Detached while handling/;

/** The debugger was detached before a command got its reply. `wasSent` is whether the command reached the tab. */
export class DebuggerDetached extends Error {
  constructor(readonly wasSent: boolean) {
    super("The debugger was detached.");
  }
}

export class DebuggedTab {
  /** Maps the session id of each frame or worker to its parent's session id. */
  readonly sessions = new Map<string, string | undefined>();
  private readonly frames = new Set<string>();
  private readonly listeners = new Listeners();
  /** The number of top-frame navigations that the browser has committed but the engine has not been told about. */
  private unreportedNavigations = 0;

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
      if (details.tabId === tabId && details.frameId === 0) this.unreportedNavigations++;
    });
  }

  /** Attaches the debugger. Returns null on success, or else the browser's error message. */
  attach(): Promise<string | null> {
    return chrome.debugger.attach({ tabId: this.tabId }, VERSION).then(() => null, messageOf);
  }

  async send(method: string, params: Params, sessionId?: string): Promise<object> {
    try {
      return (await chrome.debugger.sendCommand({ tabId: this.tabId, sessionId }, method, params)) ?? {};
    } catch (error) {
      const message = messageOf(error);
      throw CUT_SHORT.test(message) || NOT_SENT.test(message) ? new DebuggerDetached(CUT_SHORT.test(message)) : error;
    }
  }

  /** Tells the engine that its known frames are gone. Returns whether the engine missed a top-frame navigation. */
  forgetFrames(top: string): boolean {
    this.frames.delete(top);
    for (const frameId of this.frames) this.emit("Page.frameDetached", { frameId, reason: "remove" });
    for (const [sessionId, parent] of [...this.sessions].reverse()) {
      this.emit("Target.detachedFromTarget", { sessionId }, parent);
    }
    return this.unreportedNavigations > 0;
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
    else if (method === "Page.frameNavigated" && !params.frame.parentId && !sessionId) this.unreportedNavigations--;
    else if (method === "Page.frameDetached" && params.reason !== "swap") this.frames.delete(params.frameId);
    else if (method.startsWith("Page.frame") && params.frameId) this.frames.add(params.frameId);
  }
}
