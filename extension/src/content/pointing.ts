// Lets the user point at an element, and points one out to them.
import type { Picked, RecorderOptions } from "../messages";
import type { PickKind } from "../protocol";

/** The worker removes an outline, unless it has stopped meanwhile. */
const LONGEST_OUTLINE_MS = 10_000;

let expiry: ReturnType<typeof setTimeout> | undefined;

export function pick(options: RecorderOptions, kind: PickKind, token: string): void {
  surefoot.startPicking(options, kind, (observation) => {
    const message: Picked = { type: "picked", token, observation };
    if (chrome.runtime?.id) chrome.runtime.sendMessage(message).catch(() => {});
  });
}

/** With no selectors it removes the outline. */
export function outline(selectors: object[]): boolean {
  clearTimeout(expiry);
  if (!surefoot.highlight(selectors)) return false;
  const box = document.querySelector("surefoot-outline")?.getBoundingClientRect();
  if (box && (box.bottom < 0 || box.top > innerHeight)) {
    scrollBy({ top: box.top - innerHeight / 2, behavior: "instant" });
    surefoot.highlight(selectors);
  }
  expiry = setTimeout(() => surefoot.highlight([]), LONGEST_OUTLINE_MS);
  return true;
}
