// What the server answers, as far as the dashboard reads it. native-host/src/server is the other end.
import type { Card, Confirmation, Consent, Failure, PendingHeal, RunSummary, StepResult, TaskEnd } from "../protocol";

export const DEFAULT_POOL = "default";
export const JOB_STATUSES = [
  "queued",
  "running",
  "passed",
  "healed",
  "failed",
  "cancelled",
  "missed",
  "skipped",
] as const;
export type JobStatus = (typeof JOB_STATUSES)[number];

export interface List<Item> {
  items: Item[];
}

export interface Page<Item> extends List<Item> {
  next: string | null;
}

export interface Token {
  name: string;
  isAdmin: boolean;
  tiers: string[] | null;
  credit: number | null;
  spent: number;
}

export interface Run extends RunSummary {
  file: string | null;
  reason: string | null;
  job: string | null;
  worker: string | null;
  schedule: string | null;
  cost: number;
  /** Its job was tried again or cancelled, so it does not count in trends. */
  isVoid: boolean;
}

export interface Job {
  id: string;
  kind: "flow" | "task";
  name: string;
  pool: string;
  lane: "browser" | "desktop";
  status: JobStatus;
  attempt: number;
  isStopping: boolean;
  createdMs: number;
  startedMs: number | null;
  endedMs: number | null;
  worker: string | null;
  schedule: string | null;
  firedMs: number | null;
  token: string | null;
  run: string | null;
  failure: Failure | null;
  spent: number;
  question: (Confirmation & { number: number }) | null;
  webhook: string | null;
}

export type JobEvent = { number: number; atMs: number } & (
  | { type: "queued" | "ended" }
  | { type: "started"; attempt: number; worker: string }
  | { type: "run"; run: string }
  | { type: "step"; step: StepResult | null }
  | { type: "plan"; parts: { task: string }[] }
  | { type: "action"; action: Card }
  | { type: "question"; question: Confirmation }
  | { type: "answered"; answer: Consent; isUnanswered: boolean }
  | { type: "retrying"; failure: Failure | null; delayMs: number }
);

export interface JobProgress {
  job: Job;
  events: JobEvent[];
  result: TaskEnd | null;
}

export interface Queued {
  jobs: Job[];
}

export interface Flows extends List<ListedFlow> {
  folder: string;
  truncated: boolean;
}

export interface ListedFlow {
  path: string;
  file: string;
  name: string;
  tags: string[];
  steps: number;
  safeToRepeat: boolean;
  failure: Failure | null;
  lastRun: Run | null;
}

export interface Heal extends PendingHeal {
  step: string;
  /** False if its flow is not on the server's disk. */
  canAccept: boolean;
}

export interface Schedule {
  name: string;
  cron: string;
  description: string;
  timezone: string;
  catchUp: boolean;
  isPaused: boolean;
  flows: { paths: string[]; tags: string[]; pool: string };
  nextMs: number | null;
  lastMs: number | null;
  last: Partial<Record<JobStatus, number>>;
}

export interface Machine {
  id: string;
  name: string;
  host: string;
  version: string;
  pools: string[];
  concurrency: number;
  hasDesktop: boolean;
  schedules: boolean;
  state: "alive" | "stopped" | "lost";
  seenMs: number;
  jobs: string[];
}

export interface Day {
  /** Such as 2026-03-01. */
  day: string;
  passed: number;
  healed: number;
  failed: number;
  cost: number;
}

/** A step that healed in more than one run. */
export interface Healer {
  flow: string;
  file: string;
  step: string;
  title: string;
  heals: number;
  runs: number;
  days: string[];
  lastRun: string;
}

export interface Trend {
  days: Day[];
  healers: Healer[];
}

export interface Spend {
  name: string | null;
  runs: number;
  cost: number;
}

export interface Spending {
  total: number;
  days: Day[];
  byToken: Spend[];
  byFlow: Spend[];
}
