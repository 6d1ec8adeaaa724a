// A table of objects that the worker refers to by number, like remote objects in the DevTools protocol.
import { CORE, type Held } from "./messages";

const objects = new Map<Held, object>();
const numbers = new WeakMap<object, Held>();
let last = CORE;

/** Registers an object and returns its number. The same object always gets the same number. */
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
