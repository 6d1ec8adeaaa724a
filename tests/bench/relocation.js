// The relocation benchmark at several thresholds, with and without embeddings.
import { execFile } from "node:child_process";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { binary, pulledModels } from "../browser/support/surefoot.js";
import { table } from "./table.js";

const THRESHOLDS = [0, 0.3, 0.5, 0.7, 0.9, 0.99];
const FIGURES = ["top1", "healed", "wrong", "removed_wrong", "removed_any"];

export async function relocation(scorer) {
  async function score(threshold, ...model) {
    const env = { ...process.env, SUREFOOT_HEAL_THRESHOLD: String(threshold) };
    const command = ["--", join(dirname(binary), "examples/relocation"), ...model];
    return JSON.parse((await promisify(execFile)(scorer, command, { env })).stdout);
  }
  const model = join(pulledModels(), "all-MiniLM-L6-v2");
  const [withModel, ...plain] = await Promise.all([
    score(0.7, model),
    ...THRESHOLDS.map((threshold) => score(threshold)),
  ]);
  const row = (name, scores) => [name, ...FIGURES.map((figure) => scores[figure].toFixed(1))];

  // A match that one threshold accepts and the next rejects has a confidence between the two.
  const bands = plain.map((scores, at) => {
    const between = (figure) => Math.round(((scores[figure] - (plain[at + 1]?.[figure] ?? 0)) * scores.pairs) / 100);
    const [right, wrong] = [between("healed"), between("wrong") + between("removed_wrong")];
    const share = right + wrong > 0 ? `${Math.round((100 * right) / (right + wrong))}%` : "";
    return [`${THRESHOLDS[at]} to ${THRESHOLDS[at + 1] ?? 1}`, right, wrong, share];
  });
  return [
    table(
      ["Threshold", ...FIGURES],
      [...plain.map((scores, at) => row(THRESHOLDS[at], scores)), row("0.7, with embeddings", withModel)],
    ),
    table(["Confidence", "Right", "Wrong", "Share right"], bands),
  ].join("\n\n");
}
