// One tab of a replay. It is controlled through the debugger while the browser allows that, and by scripts afterwards.
import { DebuggedTab, DebuggerDetached } from "./debugger";
import { Handover } from "./handover";
import { gone, noSession } from "./protocol";
import { isOurObject } from "./synthetic/runtime";
import { SyntheticTab } from "./synthetic/tab";
import type { Emit, Params } from "./types";

interface Owner {
  emit: Emit;
  onCancel(): void;
}

export class RelayedTab {
  /** The browser's error message, if it refused the debugger. */
  refusal: string | null = null;
  private readonly debugged: DebuggedTab;
  private readonly handover: Handover;
  /** The scripted fallback, once it is needed. Resolves to undefined if the tab has closed or the replay has ended. */
  private synthetic?: Promise<SyntheticTab | undefined>;
  private inputs: Promise<unknown> = Promise.resolve();
  private isOver = false;

  static async open(id: number, owner: Owner): Promise<RelayedTab> {
    const targets = await chrome.debugger.getTargets().catch(() => []);
    const tab = new RelayedTab(id, targets.find(({ tabId }) => tabId === id)?.id ?? `top:${id}`, owner);
    const refusal = await tab.debugged.attach();
    if (refusal !== null) tab.synthetic = tab.takeOver(refusal);
    await tab.synthetic;
    return tab;
  }

  private constructor(
    readonly id: number,
    /** The DevTools target id, which is also the id of the top frame. */
    readonly targetId: string,
    private readonly owner: Owner,
  ) {
    this.handover = new Handover(targetId);
    this.debugged = new DebuggedTab(id, owner.emit, (isCancelled) => {
      if (isCancelled) {
        this.isOver = true;
        owner.onCancel();
      }
      this.synthetic ??= this.takeOver();
    });
  }

  hasSession(sessionId = ""): boolean {
    return this.debugged.sessions.has(sessionId);
  }

  send(method: string, params: Params, sessionId?: string): Promise<object> {
    if (!method.startsWith("Input.")) return this.carryOut(method, params, sessionId);
    // Send input commands one at a time, so that we know which ones were delivered if the debugger is detached.
    const given = this.inputs.then(() => this.carryOut(method, params, sessionId));
    this.inputs = given.catch(() => {});
    return given;
  }

  async close(): Promise<void> {
    this.isOver = true;
    this.debugged.stopListening();
    (await this.synthetic)?.close();
    await this.debugged.detach();
  }

  private async carryOut(method: string, params: Params, sessionId?: string): Promise<object> {
    if (this.isOver) throw noSession();
    let wasSent = false;
    if (!this.synthetic) {
      try {
        const result = await this.debugged.send(method, params, sessionId);
        this.handover.sent(method, params);
        return result;
      } catch (error) {
        if (!(error instanceof DebuggerDetached)) throw error;
        wasSent = error.wasSent;
        if (wasSent) this.handover.sent(method, params);
        this.synthetic ??= this.takeOver();
      }
    }
    const synthetic = await this.synthetic;
    const isOldObject = params.objectId !== undefined && !isOurObject(params.objectId);
    const reply = wasSent
      ? this.handover.replyToCutShort(method, params)
      : this.handover.replyToUnsent(method, params, isOldObject);
    if (reply) return reply;
    if (!synthetic || sessionId || isOldObject) throw gone();
    return synthetic.send(method, params);
  }

  /**
   * Switches to the scripted fallback. Chrome detaches the debugger, for example, as soon as another extension's frame
   * appears in the page.
   */
  private async takeOver(refusal?: string): Promise<SyntheticTab | undefined> {
    const exists = () => chrome.tabs.get(this.id).then(Boolean, () => false);
    if (this.isOver || !(await exists())) return undefined;
    await this.debugged.detach();
    // Try to attach again, because only a failed attempt reveals why the debugger was detached.
    const reason = refusal ?? (await this.debugged.attach()) ?? "It detached the debugger.";
    await this.debugged.detach();
    if (this.isOver || !(await exists())) return undefined;

    this.refusal = reason;
    this.debugged.stopListening();
    const synthetic = new SyntheticTab(this.id, this.targetId, this.owner.emit);
    if (refusal === undefined) {
      this.owner.emit("Surefoot.becameSynthetic", {});
      await synthetic.navigation.catchUp(this.debugged.forgetFrames(this.targetId));
    }
    return synthetic;
  }
}
