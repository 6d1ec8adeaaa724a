// The action that is under way when the debugger goes. Its element was verified in a world that is now
// out of reach, so what has not begun is reported as not done, and the engine finds the element again.
import { coreMethod } from "./protocol";
import type { Params } from "./types";

/** The core's methods that give input. The engine reads "the document is gone" from them as "done". */
const ACTS = ["setValue", "choose", "submit", "giveFiles"];
const NAVIGATES = ["Page.navigate", "Page.reload", "Page.navigateToHistoryEntry"];

export class Handover {
  /** Whether the debugger's world has armed its guard for input of which none has been given yet. */
  private isAwaitingInput = false;

  /** Where the real mouse went down, until it comes up. */
  private pressedAt?: string;

  constructor(private readonly top: string) {}

  /** Notes a command that reached the debugger. */
  sent(method: string, params: Params): void {
    if (params.type === "mousePressed") this.pressedAt = pointOf(params);
    else if (params.type === "mouseReleased" || params.type === "drop") this.pressedAt = undefined;
    if (coreMethod(params) === "arm") this.isAwaitingInput = true;
    else if (method.startsWith("Input.") || coreMethod(params) === "disarm") this.isAwaitingInput = false;
  }

  /** The reply to a command that reached the browser and lost its answer, if it must not be done twice. */
  replyToCutShort(method: string, params: Params): object | undefined {
    // The engine will not go on to the input.
    if (coreMethod(params) === "arm") this.isAwaitingInput = false;
    if (method.startsWith("Input.")) return {};
    return NAVIGATES.includes(method) ? { frameId: this.top } : undefined;
  }

  /** The reply to a command that the debugger never got, if it belongs to that action. */
  replyToUnsent(method: string, params: Params, isOldObject: boolean): object | undefined {
    const called = coreMethod(params) ?? "";
    if (isOldObject && ACTS.includes(called)) return { result: { value: { Err: "Detached" } } };
    if (params.type === "mouseReleased" && this.pressedAt) {
      const wasDragged = this.pressedAt !== pointOf(params);
      this.pressedAt = undefined;
      // The script never saw the press, so it would click whatever the drag had reached.
      if (wasDragged) return {};
    }
    if (!this.isAwaitingInput) return undefined;
    if (method.startsWith("Input.")) return {};
    if (called === "disarm" || called === "arm") this.isAwaitingInput = false;
    // "The guard stopped the input."
    return called === "disarm" ? { result: { value: true } } : undefined;
  }
}

function pointOf({ x, y }: Params): string {
  return `${x} ${y}`;
}
