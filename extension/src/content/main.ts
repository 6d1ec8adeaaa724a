// Injected into the documents of a tab that is being recorded or pointed at, and nowhere else.
import { describeChild, place } from "./frames";
import { outline, pick } from "./pointing";
import { start } from "./recorder";

// An own property, because an element with this id also shows up as a global.
if (!Object.hasOwn(globalThis, "surefootRecorder")) {
  globalThis.surefootRecorder = { start, pick, outline, place, describeChild };
}
