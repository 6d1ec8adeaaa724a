import { fields } from "./fields.js";
import { pointer } from "./pointer.js";
import { thirdParty } from "./third-party.js";
import { windows } from "./windows.js";

/**
 * What a tester does on each kind of page, the steps that this should become, and what the page sees.
 * `use` is given `check`, which adds a check, and `entered`, which waits for the recorder in a new document.
 */
export const scenes = { ...windows, ...pointer, ...fields, ...thirdParty };
