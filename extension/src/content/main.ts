// Injected into the documents of a recorded tab, and nowhere else.
import { describeChild, place } from "./frames";
import { start } from "./recorder";

// An own property, because an element with this id also shows up as a global.
if (!Object.hasOwn(globalThis, "surefootRecorder")) globalThis.surefootRecorder = { start, place, describeChild };
