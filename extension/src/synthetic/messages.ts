// What the worker asks of a document that is replayed in without the debugger, and what it answers.

/** The number of an object that the document holds for the worker. The page core is 0. */
export type Held = number;
export const CORE: Held = 0;

export interface Point {
  x: number;
  y: number;
}

/** The protocol's `Input.dispatchMouseEvent`, with the point in this document's viewport. */
export interface Mouse extends Point {
  type: "mouseMoved" | "mousePressed" | "mouseReleased" | "mouseWheel";
  button?: string;
  clickCount?: number;
  modifiers?: number;
}

/** The protocol's `Input.dispatchKeyEvent`. */
export interface Key {
  type: "keyDown" | "rawKeyDown" | "keyUp";
  key: string;
  code?: string;
  text?: string;
  windowsVirtualKeyCode?: number;
  modifiers?: number;
}

export type Input =
  | { type: "mouse"; mouse: Mouse }
  | { type: "key"; key: Key }
  | { type: "text"; text: string }
  /** The Tab key's focus arrives from the parent's document, or from a child's. */
  | { type: "tab"; backwards: boolean; from: "parent" | "child" };

export interface Outcome {
  /** The input belongs to another document: that of one of this one's frames, or its parent's. */
  onward?: { to: Held | "parent"; input: Input };
  /** A file field was clicked. */
  chooser?: { input: Held; isMultiple: boolean };
}

export type Value = { value: unknown } | { held: Held };

export interface Requests {
  call: { fields: { method: string; values: Value[]; byValue: boolean }; result: Value | { thrown: string } };
  input: { fields: { input: Input }; result: Outcome };
  /** The pointer has gone to another frame. */
  leave: { fields: object; result: null };
  /** Where a frame's element is in `window.frames`. One in a shadow root is at -1. */
  indexOf: { fields: { frame: Held }; result: number };
  knock: { fields: { frame: Held; token: string }; result: null };
  end: { fields: object; result: null };
}

export type Request = { [Type in keyof Requests]: { type: Type } & Requests[Type]["fields"] }[keyof Requests];

/** `refusal` is a sentence for the user. */
export type Answer = { result: unknown } | { refusal: string };

declare global {
  /** From synthetic.js. Both ways it is JSON text, because Chrome would drop nulls and reorder keys. */
  var surefootSynthetic: ((request: string, expires: number) => Promise<string>) | undefined;
}
