// Lets the user pick an element in the page, and highlights an element for the user.

import type { PickKind } from "../generated";
import type { Picked, RecorderOptions } from "../messages";

/** The service worker normally removes an outline. This timeout covers the case where Chrome has stopped it. */
const LONGEST_OUTLINE_MS = 10_000;

let expiry: ReturnType<typeof setTimeout> | undefined;

export function pick(options: RecorderOptions, kind: PickKind, token: string): void {
  surefoot.startPicking(options, kind, (observation) => {
    const message: Picked = { type: "picked", token, observation };
    if (chrome.runtime?.id) chrome.runtime.sendMessage(message).catch(() => {});
  });
}

/** Outlines the element that the selectors match, and returns whether there is one. `[]` removes the outline. */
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
