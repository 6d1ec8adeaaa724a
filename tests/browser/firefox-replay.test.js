// What was recorded or learnt in Chromium, replayed unedited in Firefox.

import test from "node:test";
import { casesOf, groups } from "./cases/index.js";
import { scenes } from "./scenes/index.js";
import { checkRedesigns } from "./support/cases.js";
import { longTest, sample } from "./support/extent.js";
import { roundTrip } from "./support/recorder.js";

const IN_FIREFOX = { SUREFOOT_BROWSER: "firefox" };

for (const [name, scene] of sample(Object.entries(scenes), 7)) test(name, (t) => roundTrip(t, scene, IN_FIREFOX));

test("some healing cases", (t) => {
  const firstOfEach = Object.values(groups).map((group) => Object.entries(casesOf(group, false))[0]);
  return checkRedesigns(t, Object.fromEntries(firstOfEach), IN_FIREFOX);
});

for (const [name, group] of Object.entries(groups)) {
  longTest(`all healing cases: ${name}`, (t) => checkRedesigns(t, group, IN_FIREFOX));
}
