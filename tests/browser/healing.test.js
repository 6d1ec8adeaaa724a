import test from "node:test";
import { lookAlikes } from "./cases/look-alikes.js";
import { sameControl } from "./cases/same-control.js";
import { checkRedesigns } from "./support/cases.js";

test("the same control is found again", (t) => checkRedesigns(t, sameControl));

test("a look-alike is refused, with the reason", (t) => checkRedesigns(t, lookAlikes));
