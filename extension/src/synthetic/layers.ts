// Closes popovers and modal dialogs, which the browser does only for real input.
import { ancestry, descendants } from "./dom";

const OPEN_POPOVER = ":popover-open:not([popover=manual i])";

/** Closes the topmost popover or modal dialog, as Escape does. */
export function closeTopmost(): void {
  const layers = [...descendants(document.documentElement)].filter((one) => one.matches(`${OPEN_POPOVER}, :modal`));
  const layer = layers.at(-1) as HTMLElement | undefined;
  if (layer?.matches(OPEN_POPOVER)) layer.hidePopover();
  else if (layer instanceof HTMLDialogElement && layer.getAttribute("closedby") !== "none") {
    if (layer.dispatchEvent(new Event("cancel", { cancelable: true }))) layer.close();
  }
}

/** Closes popovers as a click outside them does. A popover whose own button was clicked is left for it to toggle. */
export function dismissPopovers(clicked: Element): void {
  const around = ancestry(clicked) as (HTMLButtonElement & { commandForElement?: Element })[];
  const kept = around.flatMap((element) => [element, element.popoverTargetElement, element.commandForElement]);
  for (const popover of document.querySelectorAll<HTMLElement>(OPEN_POPOVER)) {
    if (!kept.includes(popover) && popover.matches(":popover-open")) popover.hidePopover();
  }
}
