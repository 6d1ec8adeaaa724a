// What the extension's own parts say to each other. The worker owns the state and the panel draws it.
import type { Failure, Flow, Library, Observation, RunEnd, StepResult } from "./protocol";

export const PANEL_PORT = "panel";
export const RECORDER_PORT = "recorder";

/** From the panel to the worker, which answers with the whole `State` whenever that changes. */
export type Command =
  | { type: "retry" }
  | { type: "record"; tabId: number }
  | { type: "stop" }
  | { type: "save"; name: string; replace: boolean }
  | { type: "open"; file: string }
  | { type: "close" }
  | { type: "replay"; tabId: number; secrets: Record<string, string> }
  | { type: "dismiss" };

/** It is stored, so it never holds a secret. */
export interface State {
  library: { type: "loading" } | { type: "ready"; library: Library } | { type: "failed"; failure: Failure };
  activity:
    | { type: "idle" }
    | { type: "recording"; tabId: number; options: RecorderOptions }
    | { type: "replaying"; tabId: number };
  /** The flow on show. With none, the library is. */
  flow: Flow | null;
  run: Run | null;
  /** A save that is waiting for leave to replace this file. */
  clash: { name: string; file: string } | null;
  problem: Failure | null;
}

export interface Run {
  /** The number of the step under way. */
  current: number | null;
  steps: StepResult[];
  end: RunEnd | "stopped" | null;
}

export interface RecorderOptions {
  testIdAttributes: string[];
  /** Random, and so also what tells one recording from the next. */
  salt: number;
}

/** From a recorded document to the worker. */
export type FromRecorder =
  | { type: "observed"; number: number; time: number; observation: Observation }
  /** The user is about to act in this frame. */
  | { type: "entered" };

export type ToRecorder = { type: "kept"; number: number } | { type: "stop" };

/** What a frame knows about itself, from which its parent finds its element. */
export interface FramePlace {
  /** In `parent.frames`, which leaves out the frames inside shadow roots: those have -1. */
  index: number;
  siblings: number;
  name: string;
  url: string;
  width: number;
  height: number;
}
