// One tab of a replay: under the debugger for as long as the browser allows it, and then by script.
import { DebuggedTab, Lost } from "./debugger";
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
  /** What the browser said when it refused its debugger. */
  refusal: string | null = null;
  private readonly debugged: DebuggedTab;
  private readonly handover: Handover;
  /** Resolves to nothing if the tab has closed, or the replay has ended. */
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
    /** It is also the id of the top frame. */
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
    // One at a time, so that it is known which were given if the debugger goes.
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
        if (!(error instanceof Lost)) throw error;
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

  /** Chrome detaches the debugger as soon as another extension's frame appears in the page. */
  private async takeOver(refusal?: string): Promise<SyntheticTab | undefined> {
    const exists = () => chrome.tabs.get(this.id).then(Boolean, () => false);
    if (this.isOver || !(await exists())) return undefined;
    await this.debugged.detach();
    // Only a refused attempt says why.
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
