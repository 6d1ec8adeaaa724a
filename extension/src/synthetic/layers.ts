// Popovers and modal dialogs, which the browser closes only for real input.
import { descendants, lineage } from "./dom";

const OPEN_POPOVER = ":popover-open:not([popover=manual i])";

/** What Escape does. */
export function closeTopmost(): void {
  const layers = [...descendants(document.documentElement)].filter((one) => one.matches(`${OPEN_POPOVER}, :modal`));
  const layer = layers.at(-1) as HTMLElement | undefined;
  if (layer?.matches(OPEN_POPOVER)) layer.hidePopover();
  else if (layer instanceof HTMLDialogElement && layer.getAttribute("closedby") !== "none") {
    if (layer.dispatchEvent(new Event("cancel", { cancelable: true }))) layer.close();
  }
}

/** What a click outside a popover does. Its own button is left to toggle it. */
export function dismissPopovers(clicked: Element): void {
  const around = lineage(clicked) as (HTMLButtonElement & { commandForElement?: Element })[];
  const kept = around.flatMap((element) => [element, element.popoverTargetElement, element.commandForElement]);
  for (const popover of document.querySelectorAll<HTMLElement>(OPEN_POPOVER)) {
    if (!kept.includes(popover) && popover.matches(":popover-open")) popover.hidePopover();
  }
}
