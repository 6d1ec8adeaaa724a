// Handles the action that is in progress when the debugger is detached. Its element was verified in an isolated world
// that can no longer be reached, so input that has not started is reported as not done, and the engine finds the
// element again.
import { coreMethod } from "./protocol";
import type { Params } from "./types";

/** The page core's methods that give input. If one fails with "the document is gone", the engine assumes it worked. */
const ACTS = ["setValue", "choose", "submit", "giveFiles"];
const NAVIGATES = ["Page.navigate", "Page.reload", "Page.navigateToHistoryEntry"];

export class Handover {
  /** Whether the page core's input guard was armed through the debugger, and no input has been sent since. */
  private isAwaitingInput = false;

  /** The position of the last real mouse press, until the button is released. */
  private pressedAt?: string;

  constructor(private readonly top: string) {}

  /** Notes a command that reached the debugger. */
  sent(method: string, params: Params): void {
    if (params.type === "mousePressed") this.pressedAt = pointOf(params);
    else if (params.type === "mouseReleased" || params.type === "drop") this.pressedAt = undefined;
    if (coreMethod(params) === "arm") this.isAwaitingInput = true;
    else if (method.startsWith("Input.") || coreMethod(params) === "disarm") this.isAwaitingInput = false;
  }

  /** Makes up a reply for a command that was sent but never answered, if it must not be repeated. */
  replyToCutShort(method: string, params: Params): object | undefined {
    // The `arm` call fails, so the engine will not send the input that it was for.
    if (coreMethod(params) === "arm") this.isAwaitingInput = false;
    if (method.startsWith("Input.")) return {};
    return NAVIGATES.includes(method) ? { frameId: this.top } : undefined;
  }

  /** Makes up a reply for a command that was never sent, if it is part of the interrupted action. */
  replyToUnsent(method: string, params: Params, isOldObject: boolean): object | undefined {
    const called = coreMethod(params) ?? "";
    if (isOldObject && ACTS.includes(called)) return { result: { value: { Err: "Detached" } } };
    if (params.type === "mouseReleased" && this.pressedAt) {
      const wasDragged = this.pressedAt !== pointOf(params);
      this.pressedAt = undefined;
      // Drop the release of a drag. The synthetic script never saw the press, so it would click where the drag ended.
      if (wasDragged) return {};
    }
    if (!this.isAwaitingInput) return undefined;
    if (method.startsWith("Input.")) return {};
    if (called === "disarm" || called === "arm") this.isAwaitingInput = false;
    // `true` from `disarm` tells the engine that the guard blocked the input, so the action was not done.
    return called === "disarm" ? { result: { value: true } } : undefined;
  }
}

function pointOf({ x, y }: Params): string {
  return `${x} ${y}`;
}
