// What the worker and the native host say to each other. native-host/src/messaging/protocol.rs is the other end.

export const HOST_NAME = "dev.surefoot.host";
export const PROTOCOL = 1;
/** The most jobs that `failures` gives. */
export const MOST_BAD_ENDS = 100;

type Nothing = Record<never, never>;

/** Each request's fields and its result. */
export interface Requests {
  list: { fields: Nothing; result: Library };
  read: { fields: { file: string }; result: JournalEntry };
  draft: { fields: { restart: boolean; entries: JournalEntry[] }; result: Flow };
  check: { fields: { edit: Edit }; result: null };
  fields: { fields: { step: string }; result: Field[] };
  target: { fields: { step: string }; result: Outline | null };
  scrubUrl: { fields: { url: string }; result: string };
  readTraffic: { fields: { top: string; events: DebuggerEvent[] }; result: object | null };
  scrubAnswer: { fields: { question: string; answer: string }; result: string };
  keep: { fields: { observation: Observation }; result: string[] };
  canvas: { fields: { observation: Observation }; result: { observation: Observation; kept: string[] } };
  captureDesktop: { fields: Nothing; result: null };
  captureViewport: { fields: { page: object }; result: { data: string } };
  save: {
    fields: { name: string | null; replace: boolean };
    result: { outcome: "saved" | "taken" | "changed"; file: string };
  };
  discard: { fields: Nothing; result: null };
  /** No result means that it was stopped. */
  replay: {
    fields: { until: string | null; secrets: Record<string, string>; model: string | null };
    result: RunEnd | null;
  };
  /** The one that the settings name comes first. */
  models: { fields: Nothing; result: { models: Model[]; spendCap: number } };
  agent: { fields: { task: string; model: string; url: string; viewport: Viewport | null }; result: TaskEnd };
  history: { fields: { file: string | null }; result: RunSummary[] };
  run: { fields: { run: string }; result: RunEnd };
  shot: { fields: { run: string; file: string }; result: string };
  /** The latest first, and none without `since`. `until` is the time to ask from next. */
  failures: { fields: { since: number | null }; result: { until: number; jobs: BadEnd[] } };
  heals: { fields: { file: string | null }; result: PendingHeal[] };
  decide: { fields: { heal: string; file: string; accept: boolean }; result: null };
  /** `content` is the file in base64. Nothing is written while another file is in the way. */
  import: {
    fields: { name: string; content: string; replace: boolean };
    result: { flows: number; notices: string[] } | { taken: string };
  };
  export: {
    fields: { file: string; to: string; browser: string | null };
    result: { name: string; text: string; notices: string[] };
  };
  settings: { fields: Nothing; result: Settings };
  saveSettings: { fields: { values: Record<string, string> }; result: null };
}

/** What the worker says about a replay under way. */
export type Signal =
  { type: "cdp"; message: object } | { type: "tabGone" } | { type: "stop" } | { type: "answer"; answer: Consent };

/** What the host says about a replay under way. */
export type Notice =
  | { type: "cdp"; message: CdpCommand }
  | { type: "runBegan"; run: string }
  | { type: "stepStarted"; step: string }
  | { type: "stepFinished"; step: StepResult }
  | { type: "planned"; parts: { task: string }[] }
  | { type: "acted"; card: Card }
  | { type: "performed"; edit: Edit }
  | ({ type: "question" } & Confirmation);

export type FromHost =
  | { type: "hello"; protocol: number; version: string }
  | { type: "reply"; id: number; result: unknown }
  | { type: "error"; id?: number; failure: Failure }
  | (Notice & { id: number });

export interface CdpCommand {
  id: number;
  method: string;
  params?: Record<string, unknown>;
  sessionId?: string;
}

/** The page core makes these and the host reads them. The extension only carries them. */
export interface Observation {
  gesture: string | object;
}
export type Target = object;

export type JournalEntry =
  | { type: "opened" }
  | { type: "made"; flow: object }
  | { type: "began"; after: string | null; tabs: { tab: number; url: string }[] }
  | { type: "happened"; event: RecordedEvent }
  | { type: "edited"; edit: Edit }
  | { type: "kept"; path: string }
  | { type: "ended" | "undone" | "redone" };

export type RecordedEvent =
  | { type: "started"; tab: number; url: string; viewport: Viewport; locale: string; timezone: string; status?: number }
  | { type: "observed"; tab: number; frames: Target[]; observation: Observation }
  | { type: "navigated"; tab: number; url: string; cause: Cause; status?: number; time: number }
  | { type: "requested"; request: object }
  | { type: "tabOpened"; tab: number; byUser: boolean; time: number }
  | { type: "tabClosed"; tab: number; time: number }
  | ({ type: "answered"; tab: number; accept: boolean; text: string; closed: number } & Question)
  | { type: "download"; name: string; time: number }
  | { type: "downloadWasEmpty" };

/** One of the debugger's events: its method, its parameters, and when it came. */
export type DebuggerEvent = [string, object, number];

/** One of the browser's own dialogs. */
export interface Question {
  kind: string;
  message: string;
  opened: number;
}

export type Edit =
  | { type: "rename"; name: string }
  | { type: "change"; step: string; values: Record<string, string> }
  | { type: "move"; step: string; to: number }
  | { type: "delete"; step: string }
  | { type: "perform" }
  | { type: "insert"; after: string | null; what: NewStep; tab: number; time: number }
  | { type: "retarget"; step: string; isDrop: boolean; pointed: Pointed }
  | { type: "varies"; step: string; text: string }
  | { type: "variables"; variables: [string, string][] }
  | { type: "addDismissal"; pointed: Pointed }
  | { type: "removeDismissal"; index: number };

export type NewStep =
  | { type: "check" | "looks" | "click" | "hover" | "fill"; pointed: Pointed }
  | { type: "url" | "navigate"; url: string }
  | { type: "title"; title: string }
  | { type: "press" | "reload" | "sentence" }
  | { type: "call"; file: string; library: string };

export type PickKind = "text" | "value" | "checked" | "visible" | "absent" | "count" | "store" | "control";

export interface Pointed {
  frames: Target[];
  observation: Observation;
}

export type Cause = "page" | "address" | "reload" | "history";

export interface Viewport {
  width: number;
  height: number;
}

export interface Library {
  folder: string;
  /** A file that cannot be read has no count of steps. */
  flows: { file: string; name: string; steps: number | null; lastRun: RunSummary | null }[];
  /** Whether the folder holds more flows than are listed. */
  truncated: boolean;
  testIdAttributes: string[];
}

export interface Flow {
  name: string;
  /** A recording has none until it is saved. */
  file: string | null;
  steps: Step[];
  variables: [string, string][];
  /** The controls that its dismissal rules click. */
  dismiss: string[];
  /** The secrets that it needs and the host's environment lacks. */
  missingSecrets: string[];
  /** Whether it has anything to save. */
  isChanged: boolean;
  canUndo: boolean;
  canRedo: boolean;
  /** In a recording, how many steps come before the next one. */
  cursor: number | null;
  /** A step that was just inserted, and needs its value. */
  unfinished: string | null;
}

export interface Step {
  id: string;
  /** How many conditions and loops it is in. */
  depth: number;
  title: string;
  note: string | null;
  isOptional: boolean;
  isCall: boolean;
  isDrag: boolean;
  /** How to point at another target, if it has one. */
  pick: PickKind | null;
  rowKey: string[];
  warnings: string[];
}

export interface Field {
  label: string;
  kind: "text" | "lines" | "flag";
  value: string;
  hint: string;
}

/** Where to look for a step's target: on which sites, how many frames deep, and in a frame from which address. */
interface Outline {
  selectors: object[];
  sites: string[];
  depth: number;
  frameLink: string;
}

export interface Settings {
  file: string;
  values: Record<string, { value: string; overriddenBy: string | null }>;
}

export type Status = "passed" | "healed" | "failed" | "skipped";
export type Rung =
  "selectors" | "remembered" | "fingerprint" | "embeddings" | "pixels" | "text" | "vision" | "baseline" | "outcome";

export interface StepResult {
  fromPixels: boolean;
  /** A called flow's step has the call's id and a slash before its own. */
  id: string;
  number: number;
  title: string;
  status: Status;
  durationMs: number;
  warnings: string[];
  heal: Heal | null;
  failure: Failure | null;
  isRowRefused: boolean;
  /** What hosted models cost, in words. */
  usage: string | null;
  before: Shot | null;
  after: Shot | null;
  consoleErrors: string[];
  failedRequests: string[];
  /** For a visual check that failed. It has an id if its picture waits for a review. */
  comparison: { id: string | null; baseline: Shot | null; actual: Shot; difference: Shot | null } | null;
}

export interface Shot extends Viewport {
  file: string;
  outline: { x: number; y: number; width: number; height: number } | null;
}

export interface Heal {
  /** It has one if it waits for a review. */
  id: string | null;
  rung: Rung;
  confidence: number;
  reasons: string[];
  oldSelector: string;
  newSelector: string;
  point: { x: number; y: number };
  /** If the step succeeded in another way than at recording. */
  outcome: { expected: string; actual: string } | null;
}

export interface PendingHeal {
  id: string;
  file: string;
  title: string;
  rung: Rung;
  confidence: number;
  reasons: string[];
  successes: number;
  /** The run whose folder holds both pictures. */
  run: string;
  old: HealSide;
  new: HealSide;
}

export interface HealSide {
  description: string;
  selector: string;
  shot: Shot | null;
}

export interface RunSummary {
  id: string;
  flow: string;
  startedMs: number;
  durationMs: number;
  status: Status;
}

export interface RunEnd {
  id: string;
  status: Status;
  durationMs: number;
  steps: StepResult[];
  failure: Failure | null;
  usage: string | null;
  report: string | null;
}

/** An unattended job that failed, or a time at which a schedule did not run. */
export interface BadEnd {
  id: string;
  name: string;
  status: "failed" | "missed" | "skipped";
  run: string | null;
  worker: string | null;
  reason: string | null;
}

export interface Model {
  id: string;
  /** US dollars for a million tokens, in and out. */
  prices: [number, number] | null;
  /** The key that it needs and the host lacks. */
  missingKey: string | null;
}

export interface Usage {
  calls: number;
  inputTokens: number;
  outputTokens: number;
  cost: number | null;
}

/** One step of the agent. */
export interface Card {
  number: number;
  title: string;
  reason: string;
  error: string | null;
  shot: Shot | null;
  usage: Usage | null;
}

/** What the agent asks before it goes on. */
export interface Confirmation {
  about: "submit" | "delete" | "pay" | "origin" | "handOver";
  text: string;
}

export type Consent = "no" | "once" | "always";

export interface TaskEnd {
  status: "completed" | "failed" | "aborted" | "max_steps_reached";
  summary: string;
  failure: Failure | null;
  assertion: string | null;
  warnings: string[];
  usage: Usage;
  durationMs: number;
  /** What it did, if it did anything. */
  flow: object | null;
}

export interface Failure {
  message: string;
  sought?: string | null;
  expected?: string | null;
  actual?: string | null;
  attempts?: { rung: Rung; proposal: string; refusal: string }[];
  remedy?: string | null;
}
