// Fires key events, and then performs the browser's default action for the key unless the page cancelled it.
import { announceChange, BUBBLING, focused, isEditor, isTextField, modifierKeys, Refusal } from "./dom";
import { commit, type Edit, edit, insertText, isEditable } from "./editing";
import { moveTabFocus, radioGroup } from "./focus";
import { closeTopmost } from "./layers";
import type { Key, Outcome } from "./messages";

const BUTTONS =
  "button, summary, input:is([type=button i], [type=submit i], [type=reset i], [type=image i], [type=file i])";
const TOGGLES = "input:is([type=checkbox i], [type=radio i])";
const SHORTCUTS: Record<string, Edit> = { z: "historyUndo", y: "historyRedo" };
const FORMATS: Record<string, Edit> = { b: "formatBold", i: "formatItalic", u: "formatUnderline" };
const MOVES: Record<string, [direction: "backward" | "forward", unit: string]> = {
  ArrowLeft: ["backward", "character"],
  ArrowRight: ["forward", "character"],
  ArrowUp: ["backward", "line"],
  ArrowDown: ["forward", "line"],
  Home: ["backward", "lineboundary"],
  End: ["forward", "lineboundary"],
};

/** The button that the space bar is holding down. */
let heldBySpace: Element | undefined;

export async function key(key: Key): Promise<Outcome["onward"]> {
  const target = focused();
  if (key.type === "keyUp") {
    if (fire("keyup", key) && key.key === " " && heldBySpace === target) (target as HTMLElement).click();
    heldBySpace = undefined;
    return;
  }
  if (!fire("keydown", key)) return;
  // Let the page's microtasks run before the default action, as they do after a real event.
  await Promise.resolve();
  const { ctrlKey, metaKey, altKey, shiftKey } = modifierKeys(key.modifiers);
  if (key.text) type(key, key.text);
  else if (key.key === "Tab" && !ctrlKey && !metaKey && !altKey) return moveTabFocus(focused(), shiftKey);
  else if (key.key === "Escape") closeTopmost();
  else if (key.key === "Backspace" || key.key === "Delete") erase(key.key === "Delete", ctrlKey);
  else if (key.key in MOVES) move(focused(), key);
  else if (ctrlKey || metaKey) shortcut(key.key.toLowerCase(), shiftKey);
}

function fire(type: string, { key, code, modifiers, windowsVirtualKeyCode }: Key, charCode = 0): boolean {
  const keyCode = charCode || windowsVirtualKeyCode;
  const init = { ...BUBBLING, ...modifierKeys(modifiers), key, code, keyCode, which: keyCode, charCode };
  return focused().dispatchEvent(new KeyboardEvent(type, init));
}

function type(key: Key, text: string): void {
  if (!fire("keypress", key, text.codePointAt(0))) return;
  const target = focused();
  if (key.key === "Enter") enter(target, modifierKeys(key.modifiers).shiftKey);
  else if (text === " " && target.matches(`${BUTTONS}, ${TOGGLES}`)) heldBySpace = target;
  else if (target.matches("select, input") && !isTextField(target) && !target.matches(`${BUTTONS}, ${TOGGLES}`)) {
    throw new Refusal("type into a list, date or slider key by key");
  } else insertText(text);
}

function enter(target: Element, isShifted: boolean): void {
  if (target instanceof HTMLTextAreaElement) edit("insertLineBreak");
  else if (isEditor(target)) edit(isShifted ? "insertLineBreak" : "insertParagraph");
  else if (target.matches(`${BUTTONS}, :any-link`)) (target as HTMLElement).click();
  else if (target instanceof HTMLInputElement) {
    commit(target);
    if (target.form) submitImplicitly(target.form);
  }
}

/** https://html.spec.whatwg.org/multipage/form-control-infrastructure.html#implicit-submission */
function submitImplicitly(form: HTMLFormElement): void {
  // A field's name can shadow any of the form's own properties.
  const root = Node.prototype.getRootNode.call(form) as ParentNode;
  const controls = [...root.querySelectorAll<HTMLInputElement>("input, button")].filter((one) => one.form === form);
  const button = controls.find(({ type }) => type === "submit" || type === "image");
  if (button) button.click();
  else if (controls.filter(isTextField).length === 1) HTMLFormElement.prototype.requestSubmit.call(form);
}

function erase(forwards: boolean, byWord: boolean): void {
  if (byWord && isEditable(focused()) && !String(getSelection())) {
    getSelection()?.modify("extend", forwards ? "forward" : "backward", "word");
  }
  edit(forwards ? "deleteContentForward" : "deleteContentBackward");
}

function shortcut(letter: string, isShifted: boolean): void {
  if (["c", "x", "v"].includes(letter)) throw new Refusal("use the clipboard");
  const command = SHORTCUTS[letter] ?? (isEditor(focused()) ? FORMATS[letter] : undefined);
  if (letter === "a") document.execCommand("selectAll");
  else if (command) edit(isShifted && command === "historyUndo" ? "historyRedo" : command);
}

function move(target: Element, { key, modifiers }: Key): void {
  const [direction, unit] = MOVES[key] ?? [];
  const [by, toTheEnd] = [direction === "forward" ? 1 : -1, unit === "lineboundary"];
  const input = target instanceof HTMLInputElement ? target : undefined;
  if (target instanceof HTMLSelectElement) {
    const options = [...target.options].filter((option) => option.selected || !option.matches(":disabled"));
    const now = options.findIndex((option) => option.selected);
    const next = toTheEnd ? options.at(by > 0 ? -1 : 0) : options[now + by];
    if (next) change(target, () => Object.assign(target, { selectedIndex: next.index }));
  } else if (input?.type === "radio" && !toTheEnd) {
    const group = radioGroup(input);
    const next = group.at((group.indexOf(input) + by) % group.length);
    next?.focus();
    next?.click();
  } else if (input?.type === "range" && toTheEnd) {
    change(input, () => Object.assign(input, { value: by > 0 ? input.max || "100" : input.min || "0" }));
  } else if (input?.type === "range" || (input?.type === "number" && unit === "line" && !input.readOnly)) {
    change(input, () => input.stepUp(unit === "line" ? -by : by));
  } else if (isTextField(target) || isEditor(target)) {
    const { ctrlKey, shiftKey } = modifierKeys(modifiers);
    const wider = toTheEnd ? "documentboundary" : "word";
    getSelection()?.modify(shiftKey ? "extend" : "move", direction, ctrlKey ? wider : unit);
  }
}

function change(field: HTMLInputElement | HTMLSelectElement, work: () => void): void {
  const before = field.value;
  work();
  if (field.value !== before) announceChange(field);
}
