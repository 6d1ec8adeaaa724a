import assert from "node:assert/strict";
import { test } from "node:test";
import { miniwob, report } from "../bench/miniwob.js";
import { agentApi } from "./support/agent.js";

test("MiniWoB++ is scored by its tasks' own reward", async (t) => {
  // It types the wrong text on purpose.
  const executor = (seen) => {
    if (seen.page.includes("episode is over")) return new Promise(() => {});
    const [, name] = seen.text.match(/^Task: .*?"(.*?)"/);
    const field = seen.control("Submit") && seen.controls.find(({ role }) => role === "textbox");
    if (!seen.text.startsWith("Task: Enter")) return [["click", { target: seen.number(name) }]];
    return [
      ["type_text", { target: field.number, text: `${name}?` }],
      ["click", { name: "Submit" }],
    ];
  };
  const api = await agentApi(t, { executor });
  const episodes = await miniwob(t, { seed: 1, share: 1, only: "^(click-button|enter-text)$" }, api.env);
  assert.deepEqual(
    episodes.map(({ reward, replayed }) => [reward, replayed]),
    [
      [1, 1],
      [-1, undefined],
    ],
  );
  assert.match(report(episodes), /\*\*All\*\* \| 2 \| 1 \| 0\.00 \| 1 \|/);
});
