import test from "node:test";
import { scenes } from "./scenes/index.js";
import { roundTrip } from "./support/recorder.js";

for (const [name, scene] of Object.entries(scenes)) test(name, (t) => roundTrip(t, scene));
