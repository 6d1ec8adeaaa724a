// What the worker and the native host say to each other. native-host/src/messaging/protocol.rs is the other end.

export const HOST_NAME = "dev.surefoot.host";
export const PROTOCOL = 1;

/** Each request's fields and its result. */
export interface Requests {
  list: { fields: Record<never, never>; result: Library };
  open: { fields: { file: string }; result: Flow };
  record: { fields: { restart: boolean; events: RecordedEvent[] }; result: Flow };
  save: { fields: { name: string; replace: boolean }; result: { saved: Flow } | { taken: string } };
  /** No file means the recording. No result means that it was stopped. */
  replay: { fields: { file: string | null; secrets: Record<string, string> }; result: RunEnd | null };
}

/** What the worker says about a replay under way. */
export type Signal = { type: "cdp"; message: object } | { type: "tabGone" } | { type: "stop" };

/** What the host says about a replay under way. */
export type Notice =
  | { type: "cdp"; message: CdpCommand }
  | { type: "stepStarted"; number: number }
  | { type: "stepFinished"; step: StepResult };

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
export type Observation = object;
export type Target = object;

export type RecordedEvent =
  | { type: "started"; url: string; viewport: Viewport }
  | { type: "observed"; frames: Target[]; observation: Observation }
  | { type: "navigated"; url: string; cause: Cause; time: number };

export type Cause = "page" | "address" | "reload" | "history";

export interface Viewport {
  width: number;
  height: number;
}

export interface Library {
  folder: string;
  /** A file that cannot be read has no count of steps. */
  flows: { file: string; name: string; steps: number | null }[];
  /** Whether the folder holds more flows than are listed. */
  truncated: boolean;
  testIdAttributes: string[];
}

export interface Flow {
  name: string;
  /** A recording has none until it is saved. */
  file: string | null;
  steps: { id: string; title: string }[];
  /** The secrets that it needs and the host's environment lacks. */
  missingSecrets: string[];
}

export type Status = "passed" | "healed" | "failed" | "skipped";
export type Rung = "selectors" | "fingerprint" | "vision";

export interface StepResult {
  number: number;
  status: Status;
  durationMs: number;
  warnings: string[];
  heal: Heal | null;
  failure: Failure | null;
}

export interface Heal {
  rung: Rung;
  confidence: number;
  reasons: string[];
  oldSelector: string;
  newSelector: string;
  point: { x: number; y: number };
}

export interface RunEnd {
  status: Status;
  durationMs: number;
  steps: StepResult[];
  failure: Failure | null;
  report: string | null;
}

export interface Failure {
  message: string;
  sought?: string | null;
  expected?: string | null;
  actual?: string | null;
  attempts?: { rung: Rung; proposal: string; refusal: string }[];
  remedy?: string | null;
}
