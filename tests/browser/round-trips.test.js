import test from "node:test";
import { scenes } from "./scenes/index.js";
import { sample } from "./support/extent.js";
import { roundTrip } from "./support/recorder.js";

// Outside a full run, the other scenes go through the side panel.
for (const [name, scene] of sample(Object.entries(scenes), 2)) test(name, (t) => roundTrip(t, scene));
