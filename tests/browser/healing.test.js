import test from "node:test";
import { lookAlikes } from "./cases/look-alikes.js";
import { meanings } from "./cases/meanings.js";
import { rows } from "./cases/rows.js";
import { sameControl } from "./cases/same-control.js";
import { checkRedesigns } from "./support/cases.js";

test("it finds the same control", (t) => checkRedesigns(t, sameControl));
test("it refuses a look-alike, and says why", (t) => checkRedesigns(t, lookAlikes));
test("it knows a record in any layout", (t) => checkRedesigns(t, rows));
test("it tells a rewording from another meaning", (t) => checkRedesigns(t, meanings));
