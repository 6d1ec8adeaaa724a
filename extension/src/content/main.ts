// The content script. It is injected only into tabs in which Surefoot records, picks or highlights an element.
import { describeChild, place } from "./frames";
import { outline, pick } from "./pointing";
import { start } from "./recorder";

// Test for an own property, because an element with this id would also appear as a global.
if (!Object.hasOwn(globalThis, "surefootRecorder")) {
  globalThis.surefootRecorder = { start, pick, outline, place, describeChild };
}
