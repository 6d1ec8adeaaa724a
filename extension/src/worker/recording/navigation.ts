// Reads the browser's navigation events.
import type { Cause } from "../../protocol";

export type NavigationDetails = chrome.webNavigation.WebNavigationTransitionCallbackDetails;

const BY_THE_USER = ["typed", "auto_bookmark", "generated", "keyword", "keyword_generated", "start_page"];

/** Returns whether the event is for the top frame of a page that is not being prerendered. */
export function isTop({
  frameType,
  documentLifecycle,
}: Pick<NavigationDetails, "frameType" | "documentLifecycle">): boolean {
  return frameType === "outermost_frame" && documentLifecycle !== "prerender";
}

export function causeOf({ transitionType, transitionQualifiers }: NavigationDetails): Cause {
  // Test this first, because Back and Forward report the transition type with which the page was first reached.
  if (transitionQualifiers.includes("forward_back")) return "history";
  if (transitionQualifiers.includes("client_redirect")) return "page";
  if (transitionType === "reload") return "reload";
  return transitionQualifiers.includes("from_address_bar") || BY_THE_USER.includes(transitionType) ? "address" : "page";
}
