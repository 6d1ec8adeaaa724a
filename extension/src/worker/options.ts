import type { RecorderOptions } from "../messages";
import { listFlows } from "./library";
import { state } from "./state";

/** The size limit for an uploaded file. As base64, it must fit in one message to the worker and one to the host. */
const LARGEST_FILE = 16 * 2 ** 20;

/** Creates the options for a new recording, or for picking an element while not recording. */
export async function newOptions(): Promise<RecorderOptions> {
  const { testIdAttributes } = state.library.type === "ready" ? state.library.library : await listFlows();
  const [salt = 0] = crypto.getRandomValues(new Uint32Array(1));
  return { testIdAttributes, salt, largestFile: LARGEST_FILE };
}
