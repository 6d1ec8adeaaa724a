// Replaces the debugger in one document when the browser refuses it. This script runs in the extension's isolated
// world, and has no event listeners between requests.
import { callCore } from "./core";
import { Refusal } from "./dom";
import { announceFocus } from "./focus";
import { held, release } from "./held";
import { giveInput } from "./input";
import type { Answer, Request } from "./messages";
import { leave, resetPointer } from "./pointer";

// Test for an own property, because an element with this id would also appear as a global.
if (!Object.hasOwn(globalThis, "surefootSynthetic")) {
  globalThis.surefootSynthetic = async (request, expires) => JSON.stringify(await answer(JSON.parse(request), expires));
}

async function answer(request: Request, expires: number): Promise<Answer> {
  // A request that was blocked by an open dialog must not run after its step has already failed.
  if (Date.now() > expires && request.type !== "end") return { refusal: "The page answered too late." };
  try {
    return { result: (await carryOut(request)) ?? null };
  } catch (error) {
    if (error instanceof Refusal) return { unsupported: error.message };
    return { refusal: `Surefoot's script in the page failed: ${error}` };
  }
}

async function carryOut(request: Request): Promise<unknown> {
  const frameWindow = (frame: number) => (held(frame) as HTMLIFrameElement | undefined)?.contentWindow;
  switch (request.type) {
    case "call":
      return callCore(request).finally(announceFocus);
    case "input":
      return giveInput(request.input);
    case "leave":
      return leave();
    case "indexOf": {
      const sought = frameWindow(request.frame);
      return Array.from({ length: window.length }, (_, index) => window[index] === sought).indexOf(true);
    }
    case "knock":
      return frameWindow(request.frame)?.postMessage(request.token, "*");
    case "end":
      await callCore({ method: "disarm", values: [], byValue: true });
      resetPointer();
      return release();
  }
}
