// What the worker says to the native host. native-host/src/messaging/protocol.rs is the other end.
// The host's replies are in generated.ts.
import type { Answer, Failure as HostFailure, Notice as HostNotice, Offer, RepairAnswer, Reply } from "./generated";

export const HOST_NAME = "dev.surefoot.host";
export const PROTOCOL = 1;
/** The most jobs that `failures` gives. */
export const MAX_UNSUCCESSFUL_JOBS = 100;

/** A failure from the host, or one of the extension's own, which has only a message and perhaps a remedy. */
export type Failure = Pick<HostFailure, "message"> & Partial<HostFailure>;

type Nothing = Record<never, never>;

/** The fields of each request. */
interface Fields {
  list: Nothing;
  read: { file: string };
  draft: { journal: string; restart: boolean; entries: JournalEntry[] };
  recover: { draft: string };
  abandon: { draft: string };
  delete: { file: string };
  check: { edit: Edit };
  fields: { step: string };
  target: { step: string };
  scrubUrl: { url: string };
  readTraffic: { top: string; events: DebuggerEvent[] };
  scrubAnswer: { question: string; answer: string };
  keep: { observation: Observation };
  canvas: { observation: Observation };
  picture: { observation: Observation };
  captureDesktop: Nothing;
  captureViewport: { page: object };
  save: { name: string | null; replace: boolean };
  discard: Nothing;
  replay: { until: string | null; secrets: Record<string, string>; model: string | null };
  repair: { secrets: Record<string, string> };
  models: Nothing;
  agent: { task: string; model: string; url: string; viewport: Viewport | null };
  history: { file: string | null };
  run: { run: string };
  shot: { run: string; file: string };
  /** Without `since`, it gives no jobs but the time to ask from next. */
  failures: { since: number | null };
  heals: { file: string | null };
  decide: { heal: string; file: string; accept: boolean };
  rejected: { file: string | null };
  restore: { heal: string; file: string };
  /** `content` is the file in base64. */
  import: { name: string; content: string; replace: boolean };
  export: { file: string; to: string; browser: string | null };
  settings: Nothing;
  saveSettings: { values: Record<string, string> };
}

/** Each request's fields and its result. */
export type Requests = { [Type in Reply["type"]]: { fields: Fields[Type]; result: Result<Type> } };
type Result<Type> = Extract<Reply, { type: Type }>["result"];

/** What the worker says about a replay under way. */
export type Signal =
  | { type: "cdp"; message: object }
  | { type: "tabGone" }
  | { type: "stop" }
  | { type: "answer"; answer: Answer }
  | { type: "repairAnswer"; answer: RepairAnswer };

/** What the host says about a replay under way. The extension reads two fields that are plain JSON to the host. */
export type Notice =
  | Exclude<HostNotice, { type: "cdp" | "performed" }>
  | { type: "cdp"; message: CdpCommand }
  | { type: "performed"; edit: Edit };

/** What the agent asks before it goes on. */
export type Confirmation = Omit<Extract<HostNotice, { type: "question" }>, "type">;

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
  /** Identifies the element in its document. */
  element: number;
  time: number;
}
export type Target = object;

export type JournalEntry =
  | { type: "opened" | "saved" | "recovered" }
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
  | { type: "move"; step: string; by: number }
  | { type: "safeToRepeat"; isSafe: boolean }
  | { type: "accept"; offer: Offer }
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

export interface Pointed {
  frames: Target[];
  observation: Observation;
}

export type Cause = "page" | "address" | "reload" | "history";

export interface Viewport {
  width: number;
  height: number;
}
