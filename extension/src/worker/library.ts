// Keeps the list of flows in the state.
import type { Library } from "../generated";
import { withHost } from "./host";
import { showFlow } from "./journal";
import { failureOf } from "./problem";
import { update } from "./state";

export function listFlows(): Promise<Library> {
  return withHost((host) => host.request("list", {}));
}

export async function refresh(): Promise<void> {
  try {
    update({ library: { type: "ready", library: await listFlows() } });
    await showFlow();
  } catch (error) {
    update({ library: { type: "failed", failure: failureOf(error) } });
  }
}
