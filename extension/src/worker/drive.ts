// The connection to the host while it controls the user's tab, during a replay or an agent task.

import type { Answer, RepairAnswer } from "../generated";
import type { Notice, Requests, Signal } from "../protocol";
import type { Host } from "./host";
import { openRelay, type Relay } from "./relay";
import { report, state, update } from "./state";

let signal: ((signal: Signal) => void) | undefined;

export function relayFor(tabId: number): Promise<Relay> {
  return openRelay(
    tabId,
    (message) => signal?.({ type: "cdp", message }),
    (type) => signal?.({ type }),
  );
}

/** Runs a replay, a repair or an agent task to its end. If the host fails, sets `state.problem` and returns undefined. */
export async function drive<Type extends "replay" | "repair" | "agent">(
  [host, relay]: [Host, Relay],
  type: Type,
  fields: Requests[Type]["fields"],
  onNotice: (notice: Notice) => void,
): Promise<Requests[Type]["result"] | undefined> {
  const request = host.begin(type, fields, (notice) => {
    if (notice.type === "cdp") relay.send(notice.message);
    else if (notice.type === "question") update({ confirmations: [...state.confirmations, notice] });
    else onNotice(notice);
  });
  signal = request.signal;
  const end = await request.result.catch((error) => void report(error));
  signal = undefined;
  update({ confirmations: [] });
  return end;
}

export function stopDriving(): void {
  signal?.({ type: "stop" });
}

export function answerRepair(answer: RepairAnswer): void {
  signal?.({ type: "repairAnswer", answer });
}

export function confirm(answer: Answer): void {
  if (state.confirmations.length === 0) return;
  signal?.({ type: "answer", answer });
  update({ confirmations: state.confirmations.slice(1) });
}
