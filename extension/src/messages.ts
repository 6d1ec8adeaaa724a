// What the extension's own parts say to each other. The worker owns the state and the panel draws it.
import type {
  Card,
  Confirmation,
  Consent,
  Edit,
  Failure,
  Flow,
  Library,
  NewStep,
  Observation,
  PickKind,
  Question,
  Requests,
  RunEnd,
  StepResult,
  TaskEnd,
} from "./protocol";

export const PANEL_PORT = "panel";
export const RECORDER_PORT = "recorder";
/** Where local storage keeps the model that was last chosen. */
export const MODEL_KEY = "model";
/** Where it keeps whether failed jobs are told of. They are, unless it holds false. */
export const NOTIFY_KEY = "notify";
/** With this parameter, the panel's page lists the jobs that have failed since that time. */
export const FAILURES_PARAMETER = "failuresSince";

/** From the panel to the worker, which answers with the whole `State` whenever that changes. */
export type Command =
  | { type: "retry" | "refresh" | "stop" | "pause" | "resume" | "cancelPick" | "dismiss" }
  | { type: "close" | "undo" | "redo" | "keepTask" }
  | { type: "task"; tabId: number; text: string; model: string }
  | { type: "answer"; answer: Consent }
  /** Begins a new flow, or goes on in the open one after a step. */
  | { type: "record"; tabId: number; after: string | null }
  | { type: "recordTab"; tabId: number }
  | { type: "save"; name: string | null; replace: boolean }
  | { type: "open"; file: string }
  | { type: "edit"; edit: Edit }
  | { type: "insert"; tabId: number; after: string | null; what: "url" | "title" | "navigate" | NewStep }
  | { type: "pick"; tabId: number; kind: PickKind; purpose: Purpose }
  | { type: "highlight"; tabId: number; step: string | null }
  /** With `until`, recording goes on from that step. */
  | { type: "replay"; tabId: number; secrets: Record<string, string>; until: string | null };

/** What the user is pointing at an element for. */
export type Purpose =
  | { type: "check" | "looks" | "click" | "hover" | "fill"; after: string | null }
  | { type: "retarget"; step: string; isDrop: boolean }
  | { type: "addDismissal" };

/** What the panel asks the worker, for an answer that is its own and no part of the state. */
export type Queries = Pick<
  Requests,
  | "fields"
  | "models"
  | "history"
  | "run"
  | "shot"
  | "failures"
  | "heals"
  | "decide"
  | "import"
  | "export"
  | "settings"
  | "saveSettings"
> & {
  edit: { fields: { edit: Edit }; result: null };
};
export type Query = { [Type in keyof Queries]: { type: Type; fields: Queries[Type]["fields"] } }[keyof Queries];
export type Answer<Result> = { result: Result } | { failure: Failure };

/** It is stored, so it never holds a secret. */
export interface State {
  library: { type: "loading" } | { type: "ready"; library: Library } | { type: "failed"; failure: Failure };
  activity: { type: "idle" } | Recording | { type: "replaying"; tabId: number };
  picking: Picking | null;
  /** The flow on show. With none, the library is. */
  flow: Flow | null;
  run: Run | null;
  /** The agent's last task. While it is under way, the activity is a replay. */
  task: Task | null;
  /** Oldest first. */
  confirmations: Confirmation[];
  /** A save that is waiting for leave to replace this file. */
  clash: { name: string | null; file: string; why: "taken" | "changed" } | null;
  problem: Failure | null;
}

export interface Recording {
  type: "recording";
  /** The recorded tabs, oldest first. */
  tabIds: number[];
  options: RecorderOptions;
  /** While it is paused, the address that each tab had. */
  pausedAt: Record<number, string> | null;
  /** The dialog that is open in each tab. */
  questions: Record<number, Question | undefined>;
  /** Why dialogs are not being recorded, in the browser's words. */
  dialogTrouble: string | null;
}

export interface Picking {
  tabIds: number[];
  kind: PickKind;
  purpose: Purpose;
  options: RecorderOptions;
  /** Tells this pick from an earlier one that a page never heard the end of. */
  token: string;
}

export interface Run {
  /** Also names the folder of its screenshots. */
  id: string | null;
  /** The id of the step under way. */
  current: string | null;
  steps: StepResult[];
  end: RunEnd | "stopped" | null;
  /** Why its input is made by a script, in the browser's words. */
  synthetic: string | null;
}

export interface Task {
  text: string;
  /** The run whose folder holds its screenshots. */
  run: string | null;
  parts: string[];
  cards: Card[];
  end: TaskEnd | null;
}

export interface RecorderOptions {
  testIdAttributes: string[];
  /** Random, and so also what tells one recording from the next. */
  salt: number;
  /** An uploaded file of more bytes than this is named but not kept. */
  largestFile: number;
}

/** From a recorded document to the worker. */
export type FromRecorder =
  | { type: "observed"; number: number; time: number; observation: Observation }
  /** The user is about to act in this frame. */
  | { type: "entered" };

/** From a document in which the user pointed at an element, or pressed Escape. */
export interface Picked {
  type: "picked";
  token: string;
  observation: Observation | null;
}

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
