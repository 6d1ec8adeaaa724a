// The messages between the parts of the extension. The service worker owns the state, and the panel renders it.

import type {
  AgentAction,
  Answer as Consent,
  DraftView,
  Library,
  PickKind,
  RepairAnswer,
  RepairEnd,
  RepairPrompt,
  RunEnd,
  StepEnd,
  TaskEnd,
} from "./generated";
import type { Confirmation, Edit, Failure, NewStep, Observation, Question, Requests } from "./protocol";

export const PANEL_PORT = "panel";
export const RECORDER_PORT = "recorder";
/** The local storage key of the model that was last chosen. */
export const MODEL_KEY = "model";
/** The local storage key that controls notifications about failed jobs. They are on unless the value is false. */
export const NOTIFY_KEY = "notify";
/** A URL parameter that holds a time. With it, panel.html lists the jobs that have failed since that time. */
export const FAILURES_PARAMETER = "failuresSince";

/** From the panel to the worker, which answers with the whole `State` whenever that changes. */
export type Command =
  | { type: "retry" | "refresh" | "stop" | "pause" | "resume" | "cancelPick" | "dismiss" }
  | { type: "undo" | "redo" | "keepTask" | "deleteFlow" }
  /** Without `discards`, a flow that has unsaved changes stays open. */
  | { type: "close"; discards: boolean }
  /** Opens or deletes a draft that was left unsaved. */
  | { type: "recover" | "abandon"; draft: string }
  | { type: "repair"; tabId: number; secrets: Record<string, string> }
  | { type: "repairAnswer"; answer: RepairAnswer }
  | { type: "task"; tabId: number; text: string; model: string }
  | { type: "answer"; answer: Consent }
  /** Starts recording a new flow, or continues the open flow after the step `after`. */
  | { type: "record"; tabId: number; after: string | null }
  | { type: "recordTab"; tabId: number }
  | { type: "save"; name: string | null; replace: boolean }
  | { type: "open"; file: string }
  | { type: "edit"; edit: Edit }
  | { type: "insert"; tabId: number; after: string | null; what: "url" | "title" | "navigate" | NewStep }
  | { type: "pick"; tabId: number; kind: PickKind; purpose: Purpose }
  | { type: "highlight"; tabId: number; step: string | null }
  /** If `until` is set, the replay stops after that step and recording starts from there. */
  | { type: "replay"; tabId: number; secrets: Record<string, string>; until: string | null };

/** The reason why the user is picking an element. */
export type Purpose =
  | { type: "check" | "looks" | "click" | "hover" | "fill"; after: string | null }
  | { type: "retarget"; step: string; isDrop: boolean }
  | { type: "addDismissal" };

/** Requests from the panel to the worker whose results go to the caller only and are not part of `State`. */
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
  | "rejected"
  | "restore"
  | "import"
  | "export"
  | "settings"
  | "saveSettings"
> & {
  edit: { fields: { edit: Edit }; result: null };
};
export type Query = { [Type in keyof Queries]: { type: Type; fields: Queries[Type]["fields"] } }[keyof Queries];
export type Answer<Result> = { result: Result } | { failure: Failure };

/** The extension's state. It is copied to session storage, so it must never hold a secret. */
export interface State {
  library: { type: "loading" } | { type: "ready"; library: Library } | { type: "failed"; failure: Failure };
  activity: { type: "idle" } | Recording | { type: "replaying"; tabId: number };
  picking: Picking | null;
  /** The open flow. If it is null, the panel shows the library. */
  flow: DraftView | null;
  run: Run | null;
  /** What the repair under way asks. While it runs, `activity.type` is "replaying". */
  repair: RepairPrompt | null;
  /** How the last repair ended. */
  repaired: RepairEnd | null;
  /** The agent's latest task. While it runs, `activity.type` is "replaying". */
  task: Task | null;
  /** The questions that wait for the user's answer, oldest first. */
  confirmations: Confirmation[];
  /** A save that is waiting for the user's permission to overwrite `file`. */
  clash: { name: string | null; file: string; why: "taken" | "changed" } | null;
  problem: Failure | null;
}

export interface Recording {
  type: "recording";
  /** The recorded tabs, oldest first. */
  tabIds: number[];
  options: RecorderOptions;
  /** The URL that each tab had when the recording was paused, or null if it is not paused. */
  pausedAt: Record<number, string> | null;
  /** The dialog that is open in each tab. */
  questions: Record<number, Question | undefined>;
  /** The browser's error message if dialogs cannot be recorded. */
  dialogTrouble: string | null;
}

export interface Picking {
  tabIds: number[];
  kind: PickKind;
  purpose: Purpose;
  options: RecorderOptions;
  /** Distinguishes this pick from an earlier one that a page was never told to stop. */
  token: string;
}

export interface Run {
  /** The run's id, which is also the name of its screenshot folder. */
  id: string | null;
  /** The id of the step under way. */
  current: string | null;
  steps: StepEnd[];
  end: RunEnd | "stopped" | null;
  /** The browser's reason for refusing the debugger, if the run uses synthetic (scripted) input as a result. */
  synthetic: string | null;
}

export interface Task {
  text: string;
  /** The run whose folder holds its screenshots. */
  run: string | null;
  parts: string[];
  cards: AgentAction[];
  end: TaskEnd | null;
}

export interface RecorderOptions {
  testIdAttributes: string[];
  /** A random number, which therefore also identifies the recording. */
  salt: number;
  /** A size in bytes. For a larger uploaded file, only the name is recorded and not the content. */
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

/** What a frame knows about itself. The parent document uses it to find the frame's element. */
export interface FramePlace {
  /** The frame's index in `parent.frames`. Frames inside shadow roots are not in that list and have -1. */
  index: number;
  siblings: number;
  name: string;
  url: string;
  width: number;
  height: number;
}
