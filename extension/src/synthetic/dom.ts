// DOM helpers that follow the rendered (flat) tree: through slots, and through open and closed shadow roots.
import type { Point } from "./messages";

/** The error for an action that a script cannot simulate, such as using the clipboard. */
export class Refusal extends Error {
  constructor(what: string) {
    super(`Without the debugger, Surefoot cannot ${what}. Replay this flow with \`surefoot run\`.`);
  }
}

/** The event options that most input events share. */
export const BUBBLING = { bubbles: true, cancelable: true, composed: true, view: window };

export function modifierKeys(bits = 0) {
  return { altKey: !!(bits & 1), ctrlKey: !!(bits & 2), metaKey: !!(bits & 4), shiftKey: !!(bits & 8) };
}

export function shadowRoot(element: Element): ShadowRoot | null {
  return element instanceof HTMLElement ? chrome.dom.openOrClosedShadowRoot(element) : null;
}

export function elementAt({ x, y }: Point): Element {
  return innermost((root) => root.elementFromPoint(x, y)) ?? document.documentElement;
}

/** Returns the element that receives key events, looking inside shadow roots. */
export function focused(): Element {
  return innermost((root) => root.activeElement) ?? document.documentElement;
}

function innermost(pick: (root: DocumentOrShadowRoot) => Element | null): Element | null {
  for (let element = pick(document); ; ) {
    const root = element && shadowRoot(element);
    const inner = root && pick(root);
    if (!inner || inner.getRootNode() !== root) return element;
    element = inner;
  }
}

/** Returns the element and its ancestors in the flat tree, innermost first. */
export function ancestry(element: Element | null | undefined): Element[] {
  const found = [];
  for (let next = element; next; next = parentOf(next)) found.push(next);
  return found;
}

function parentOf(element: Element): Element | null {
  const parent = element.parentNode;
  if (parent instanceof ShadowRoot) return parent.host;
  // Search the slots directly, because `assignedSlot` is null for a slot in a closed shadow root.
  const slots = (parent instanceof Element && shadowRoot(parent)?.querySelectorAll("slot")) || [];
  return [...slots].find((slot) => slot.assignedElements().includes(element)) ?? element.parentElement;
}

export function* descendants(parent: Element): Generator<Element> {
  const assigned = parent instanceof HTMLSlotElement ? parent.assignedElements() : [];
  for (const child of assigned.length > 0 ? assigned : (shadowRoot(parent) ?? parent).children) {
    yield child;
    yield* descendants(child);
  }
}

export function isFrame(element: Element): element is HTMLIFrameElement {
  return element.matches("iframe, frame");
}

export function isTextField(element: Element): element is HTMLInputElement | HTMLTextAreaElement {
  const types = ["text", "search", "url", "tel", "email", "password", "number"];
  return (
    element instanceof HTMLTextAreaElement || (element instanceof HTMLInputElement && types.includes(element.type))
  );
}

export function isEditor(element: Element): boolean {
  return element instanceof HTMLElement && element.isContentEditable;
}

export function announceChange(field: Element): void {
  field.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  field.dispatchEvent(new Event("change", { bubbles: true }));
}
