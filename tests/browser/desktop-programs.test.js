// The desktop benchmark's flows on real programs, on the screen of the recording and over RDP.
import assert from "node:assert/strict";
import { desktop, isWrong, report } from "../bench/desktop/index.js";
import { PROGRAMS } from "../bench/desktop/programs.js";
import { longTest } from "./support/extent.js";

for (const { name } of PROGRAMS) {
  longTest(`a recording of ${name} replays, and the program saves the same`, async (t) => {
    const cases = await desktop(t, { only: name, looks: ["same", "rdp"], withPeer: false });
    assert.deepEqual(
      cases.map((it) => [it.code, isWrong(it)]),
      [
        [0, false],
        [0, false],
      ],
      report(cases),
    );
  });
}
