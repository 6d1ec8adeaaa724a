// The requests and replies between the service worker and a document during a replay without the debugger.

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
  /** The Tab key moves the focus into this document from its parent or from a child frame. */
  | { type: "tab"; backwards: boolean; from: "parent" | "child" };

export interface Outcome {
  /** Set if the input must be forwarded to another document: a child frame's or the parent's. */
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
  /** Returns the index of a frame element's window in `window.frames`, or -1 if it is inside a shadow root. */
  indexOf: { fields: { frame: Held }; result: number };
  knock: { fields: { frame: Held; token: string }; result: null };
  end: { fields: object; result: null };
}

export type Request = { [Type in keyof Requests]: { type: Type } & Requests[Type]["fields"] }[keyof Requests];

/** `unsupported` says what only the debugger could do, and `refusal` is any other error. The user sees both. */
export type Answer = { result: unknown } | { unsupported: string } | { refusal: string };

declare global {
  /** Defined by synthetic.js. Both request and reply are JSON text, as Chrome would drop nulls and reorder keys. */
  var surefootSynthetic: ((request: string, expires: number) => Promise<string>) | undefined;
}
