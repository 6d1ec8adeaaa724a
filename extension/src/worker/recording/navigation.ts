// Reads the browser's navigation events.
import type { Cause } from "../../protocol";

export type Arrival = chrome.webNavigation.WebNavigationTransitionCallbackDetails;

const BY_THE_USER = ["typed", "auto_bookmark", "generated", "keyword", "keyword_generated", "start_page"];

/** Not a frame, and not a page that is only being prerendered. */
export function isTop({ frameType, documentLifecycle }: Pick<Arrival, "frameType" | "documentLifecycle">): boolean {
  return frameType === "outermost_frame" && documentLifecycle !== "prerender";
}

export function causeOf({ transitionType, transitionQualifiers }: Arrival): Cause {
  // Going back repeats the type with which the page was first reached, so this comes first.
  if (transitionQualifiers.includes("forward_back")) return "history";
  if (transitionQualifiers.includes("client_redirect")) return "page";
  if (transitionType === "reload") return "reload";
  return transitionQualifiers.includes("from_address_bar") || BY_THE_USER.includes(transitionType) ? "address" : "page";
}
