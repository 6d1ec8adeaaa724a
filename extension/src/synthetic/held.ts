// Objects that the worker refers to by number, as the protocol's remote objects are.
import { CORE, type Held } from "./messages";

const objects = new Map<Held, object>();
const numbers = new WeakMap<object, Held>();
let last = CORE;

/** An object keeps its number for life. */
export function hold(object: object): Held {
  const number = numbers.get(object) ?? ++last;
  numbers.set(object, number);
  objects.set(number, object);
  return number;
}

export function held(number: Held): object | undefined {
  return objects.get(number);
}

export function release(): void {
  objects.clear();
}
