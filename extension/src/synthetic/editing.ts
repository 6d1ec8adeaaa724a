// Simulates text editing. `execCommand` is the only way for a script to edit as typing does: it obeys `maxlength`,
// keeps the undo history, and makes the browser fire `input`, and `change` when the field loses the focus.
import { BUBBLING, focused, isEditor, isTextField } from "./dom";
import type { Point } from "./messages";

const COMMANDS = {
  insertText: "insertText",
  insertLineBreak: "insertLineBreak",
  insertParagraph: "insertParagraph",
  deleteContentBackward: "delete",
  deleteContentForward: "forwardDelete",
  historyUndo: "undo",
  historyRedo: "redo",
  formatBold: "bold",
  formatItalic: "italic",
  formatUnderline: "underline",
};

export type Edit = keyof typeof COMMANDS;

/** One-line fields that were edited since they last fired `change`. */
const edited = new WeakSet<Element>();

export function isEditable(element: Element): boolean {
  return isTextField(element) ? !element.readOnly : isEditor(element);
}

export function insertText(text: string): void {
  edit("insertText", text);
}

export function edit(inputType: Edit, data: string | null = null): void {
  const target = focused();
  if (!isEditable(target)) return;
  // Rich-text editors cancel this event and make the change themselves.
  const targetRanges = isTextField(target) ? [] : selectedRanges(target);
  if (!target.dispatchEvent(new InputEvent("beforeinput", { ...BUBBLING, inputType, data, targetRanges }))) return;
  if (!document.execCommand(COMMANDS[inputType], false, data ?? undefined) || edited.has(target)) return;
  edited.add(target);
  target.addEventListener("change", () => edited.delete(target), { once: true });
}

/** Fires `change` as pressing Enter would, and suppresses the duplicate that the browser fires later on blur. */
export function commit(field: HTMLInputElement): void {
  if (!edited.has(field)) return;
  field.dispatchEvent(new Event("change", { bubbles: true }));
  const { value } = field;
  const done = new AbortController();
  const holdBack = (event: Event) => {
    if (event.target !== field) return;
    if (event.isTrusted && field.value === value) event.stopImmediatePropagation();
    done.abort();
  };
  field.getRootNode().addEventListener("change", holdBack, { capture: true, signal: done.signal });
}

/** Updates the caret or the selection as a mouse press would. */
export function placeCaret(pressed: Element, { x, y }: Point, clicks: number): void {
  if (isTextField(pressed)) {
    if (clicks > 1) pressed.select();
    else getSelection()?.modify("move", "forward", "documentboundary");
  } else if (isEditor(pressed)) {
    const range = document.caretRangeFromPoint(x, y);
    if (!range || !pressed.contains(range.startContainer)) return;
    getSelection()?.collapse(range.startContainer, range.startOffset);
    if (clicks < 2) return;
    getSelection()?.modify("move", "backward", "word");
    getSelection()?.modify("extend", "forward", "word");
  }
}

function selectedRanges(editor: Element): StaticRange[] {
  // In Chromium a shadow root has a selection of its own.
  const selection = (editor.getRootNode() as Document).getSelection();
  return selection?.rangeCount ? [new StaticRange(selection.getRangeAt(0))] : [];
}
