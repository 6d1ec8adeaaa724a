// Moves the focus, which synthetic mouse and key events do not do by themselves.
import { ancestry, descendants, focused, isEditor, isFrame, isTextField, shadowRoot } from "./dom";
import { hold } from "./held";
import type { Outcome } from "./messages";

const FOCUSABLE =
  "a[href], area[href], button, input, select, textarea, summary, iframe, frame, [controls], [tabindex]";

let announced = focused();

/** Fires the focus events that the browser omits while the side panel or another window has the real focus. */
export function announceFocus(): void {
  const [before, now] = [announced, focused()];
  announced = now;
  if (before === now || document.hasFocus()) return;
  const [from, to] = [before, now].map((element) => (element.isConnected && canFocus(element) ? element : null));
  const fire = (type: string, bubbles: boolean, target?: Element | null, relatedTarget?: Element | null) =>
    target?.dispatchEvent(new FocusEvent(type, { bubbles, composed: true, view: window, relatedTarget }));
  fire("blur", false, from, to);
  fire("focusout", true, from, to);
  fire("focus", false, to, from);
  fire("focusin", true, to, from);
}

/** Moves the focus as a mouse press would: to the nearest focusable element at or above `pressed`. */
export function focusNearest(pressed: Element): void {
  const takes = (element: Element) => canFocus(element) || shadowRoot(element)?.delegatesFocus;
  const target = ancestry(pressed).find(takes) as HTMLElement | undefined;
  if (target) target.focus({ preventScroll: true });
  else {
    (focused() as HTMLElement).blur();
    // Focus this frame, so that later keys go to the frame that was last clicked.
    if (window !== top) window.focus();
  }
  announceFocus();
}

/**
 * Moves the focus as Tab does, starting at `from` or, if that is null, at the document's start or end. If the focus
 * leaves this document, returns the frame that must continue.
 */
export function moveTabFocus(from: Element | null, backwards: boolean): Outcome["onward"] {
  const stops = tabStops(from);
  if (backwards) stops.reverse();
  const next = stops[stops.indexOf(from as HTMLElement) + 1];
  if (next && isFrame(next)) {
    next.focus();
    return { to: hold(next), input: { type: "tab", backwards, from: "parent" } };
  }
  if (next) {
    next.focus();
    if (next instanceof HTMLInputElement && isTextField(next)) next.select();
    return;
  }
  (focused() as HTMLElement).blur();
  if (window !== top) return { to: "parent", input: { type: "tab", backwards, from: "child" } };
}

function tabStops(current: Element | null): HTMLElement[] {
  const all = [...descendants(document.documentElement)] as HTMLElement[];
  const modal = all.findLast((element) => element.matches("dialog:modal"));
  const isStop = (element: HTMLElement) =>
    canFocus(element) &&
    !(element.hasAttribute("tabindex") && element.tabIndex < 0) &&
    !isSkippedRadio(element, current) &&
    element.checkVisibility({ visibilityProperty: true }) &&
    !ancestry(element).some((outer) => outer.hasAttribute("inert")) &&
    (!modal || ancestry(element).includes(modal));
  const rank = ({ tabIndex }: HTMLElement) => (tabIndex > 0 ? tabIndex : Number.MAX_SAFE_INTEGER);
  const stops = all.filter((element) => (element === current && element !== document.body) || isStop(element));
  return stops.sort((a, b) => rank(a) - rank(b));
}

/** Returns whether Tab skips this radio button. A group of radio buttons is a single tab stop. */
function isSkippedRadio(element: Element, current: Element | null): boolean {
  if (!(element instanceof HTMLInputElement) || element.type !== "radio") return false;
  return radioGroup(element).some((other) => other !== element && (other.checked || other === current));
}

export function radioGroup(radio: HTMLInputElement): HTMLInputElement[] {
  const all = (radio.getRootNode() as ParentNode).querySelectorAll<HTMLInputElement>("input[type=radio i]:enabled");
  return radio.name ? [...all].filter((other) => other.name === radio.name && other.form === radio.form) : [radio];
}

function canFocus(element: Element): boolean {
  const isEditingHost = isEditor(element) && !(element.parentElement && isEditor(element.parentElement));
  return isEditingHost || (element.matches(FOCUSABLE) && !element.matches(":disabled"));
}
