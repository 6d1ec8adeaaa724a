import { lookAlikes } from "./look-alikes.js";
import { meanings } from "./meanings.js";
import { rows } from "./rows.js";
import { sameControl } from "./same-control.js";

/** The matcher's cases, by the name of the file that scripts/capture-cases writes for each group. */
export const groups = { "same-control": sameControl, "look-alikes": lookAlikes, rows, meanings };

/** Returns the cases of a group that only a browser can show, or with `false` those that can be captured. */
export function casesOf(group, needsBrowser) {
  return Object.fromEntries(Object.entries(group).filter(([, one]) => Boolean(one.needsBrowser) === needsBrowser));
}
