// Generated from the host's Rust types by scripts/generate. Do not edit.

/**
 * The result of each request, under the request's own name.
 */
export type Reply =
  | {
      type: "list";
      result: Library;
    }
  | {
      type: "read";
      result: OpenedFlow;
    }
  | {
      type: "draft";
      result: DraftView;
    }
  | {
      type: "recover";
      result: {
        [k: string]: unknown;
      };
    }
  | {
      type: "abandon";
      result: null;
    }
  | {
      type: "delete";
      result: null;
    }
  | {
      type: "check";
      result: null;
    }
  | {
      type: "fields";
      result: Field[];
    }
  | {
      type: "target";
      result: TargetLocation | null;
    }
  | {
      type: "scrubUrl";
      result: string;
    }
  | {
      type: "scrubAnswer";
      result: string;
    }
  | {
      type: "readTraffic";
      result: {
        [k: string]: unknown;
      } | null;
    }
  | {
      type: "keep";
      result: string[];
    }
  | {
      type: "canvas";
      result: {
        observation: {
          [k: string]: unknown;
        };
        kept: string[];
      };
    }
  | {
      type: "picture";
      result: {
        [k: string]: unknown;
      } | null;
    }
  | {
      type: "captureDesktop";
      result: null;
    }
  | {
      type: "captureViewport";
      result: {
        data: string;
      };
    }
  | {
      type: "save";
      result: {
        outcome: SaveOutcome;
        file: string;
      };
    }
  | {
      type: "discard";
      result: null;
    }
  | {
      type: "replay";
      result: RunEnd | null;
    }
  | {
      type: "repair";
      result: RepairEnd;
    }
  | {
      type: "models";
      result: {
        models: ModelChoice[];
        spendCap: number;
      };
    }
  | {
      type: "agent";
      result: TaskEnd;
    }
  | {
      type: "history";
      result: RunSummary[];
    }
  | {
      type: "run";
      result: RunEnd;
    }
  | {
      type: "shot";
      result: string;
    }
  | {
      type: "failures";
      result: {
        until: number;
        jobs: UnsuccessfulJob[];
      };
    }
  | {
      type: "heals";
      result: HealSummary[];
    }
  | {
      type: "decide";
      result: null;
    }
  | {
      type: "rejected";
      result: HealSummary[];
    }
  | {
      type: "restore";
      result: Restored;
    }
  | {
      type: "import";
      result: ImportOutcome;
    }
  | {
      type: "export";
      result: {
        name: string;
        text: string;
        notices: string[];
      };
    }
  | {
      type: "settings";
      result: EditableSettings;
    }
  | {
      type: "saveSettings";
      result: null;
    };
export type Status = ("passed" | "failed") | "healed" | "skipped";
/**
 * The first entry of a draft's journal.
 */
export type OpenedFlow = {
  type: "opened";
  file: string;
  flow: {
    [k: string]: unknown;
  };
  stamp: string;
};
/**
 * Why the user is asked to point at an element.
 */
export type PickKind =
  ("text" | "value" | "checked" | "visible" | "absent" | "count" | "store") | "control" | "calendar";
export type OfferKind = "unique" | "relative";
export type FieldKind = ("text" | "flag") | "long" | "lines";
export type SaveOutcome = "saved" | "taken" | "changed";
/**
 * Where a candidate came from, in the order that they are tried.
 */
export type Rung =
  | ("selectors" | "remembered" | "fingerprint" | "embeddings" | "text" | "vision")
  | "trial"
  | "pixels"
  | "baseline"
  | "outcome";
/**
 * Who has to act on a failure. Each has its own exit code.
 */
export type FailureKind = "test" | "usage" | "environment";
export type FailureCode = "unreachable" | "rowGone";
export type Ending = "completed" | "failed" | "aborted" | "max_steps_reached";
export type JobStatus = ("queued" | "running" | "passed" | "healed" | "failed" | "cancelled") | "missed" | "skipped";
export type ImportOutcome =
  | {
      flows: number;
      notices: string[];
    }
  | {
      taken: string;
    };
/**
 * What the host says during a replay or a task.
 */
export type Notice =
  | {
      type: "cdp";
      message: {
        [k: string]: unknown;
      };
    }
  | {
      type: "runBegan";
      run: string;
    }
  | {
      type: "stepStarted";
      step: string;
    }
  | {
      type: "stepFinished";
      step: StepEnd;
    }
  | {
      type: "planned";
      parts: Part[];
    }
  | {
      type: "acted";
      card: AgentAction;
    }
  | {
      type: "performed";
      edit: {
        [k: string]: unknown;
      };
    }
  | {
      type: "question";
      about: About;
      text: string;
    }
  | {
      type: "repair";
      prompt: RepairPrompt;
    };
export type About = "origin" | "handOver" | "trial" | Class;
/**
 * What needs a confirmation. Of several that apply, the greatest counts.
 */
export type Class = "submit" | "delete" | "pay";
export type RepairPrompt =
  | {
      type: "running";
    }
  | (Pause & {
      type: "paused";
    })
  | {
      type: "pointing";
    }
  | {
      type: "recording";
      steps: string[];
      /**
       * Whether the failed step has given its input. If it is kept, the new steps then go after it, and otherwise
       * before it.
       */
      hasActed: boolean;
      /**
       * The key that ends the recording, if it is of the desktop, where no window of ours may be used meanwhile.
       */
      stopKey: string | null;
    }
  | {
      type: "later";
      question: string;
      steps: string[];
    }
  | {
      type: "confirm";
      changes: Difference[];
      remarks: string[];
    };
export type RepairAnswer =
  | {
      type: "choose";
      number: number;
    }
  | {
      type: "point";
    }
  | {
      type: "pointAt";
      x: number;
      y: number;
    }
  | {
      type: "record";
    }
  | {
      type: "done";
    }
  | {
      type: "keep";
    }
  | {
      type: "cancel";
    }
  | {
      type: "accept";
    }
  | {
      type: "retry";
    }
  | {
      type: "skip";
    }
  | {
      type: "delete";
    }
  | {
      type: "stop";
    }
  | {
      type: "yes";
    }
  | {
      type: "no";
    };
export type JobKind = "flow" | "task";
/**
 * A desktop has one pointer, so its jobs wait in a line of their own.
 */
export type Lane = "browser" | "desktop";
export type JobEvent = {
  number: number;
  atMs: number;
} & JobEvent1;
export type JobEvent1 =
  | {
      type: "queued";
    }
  | {
      type: "started";
      attempt: number;
      worker: string;
    }
  | {
      type: "run";
      run: string;
    }
  | {
      type: "step";
      step: StepEnd | null;
    }
  | {
      type: "plan";
      parts: Part[];
    }
  | {
      type: "action";
      action: AgentAction;
    }
  | {
      type: "question";
      question: Question;
    }
  | {
      type: "answered";
      answer: Answer;
      isUnanswered: boolean;
    }
  | {
      type: "retrying";
      failure: Failure | null;
      delayMs: number;
    }
  | {
      type: "ended";
    };
export type Answer = ("no" | "once") | "always";
export type Screenshots = "all" | "failures" | "off";
/**
 * What goes into a field.
 */
export type Input =
  | string
  | {
      secret: string;
    };
export type ColorScheme = "light" | "dark";

export interface Library {
  folder: string;
  flows: LibraryFlow[];
  /**
   * Whether the folder holds more flows than are listed.
   */
  truncated: boolean;
  testIdAttributes: string[];
  unsaved: UnsavedSummary[];
}
export interface LibraryFlow {
  file: string;
  /**
   * The file's path from the flows folder.
   */
  place: string;
  name: string;
  /**
   * How many steps it has. A file that cannot be read has no count.
   */
  steps: number | null;
  lastRun: RunSummary | null;
  /**
   * Whether the file was written after that run.
   */
  isChangedSince: boolean;
}
export interface RunSummary {
  id: string;
  flow: string;
  file: string | null;
  startedMs: number;
  durationMs: number;
  status: Status;
  /**
   * Why it failed, cut to 300 characters.
   */
  reason: string | null;
  /**
   * These three are null for a run that did not come from the queue.
   */
  job: string | null;
  worker: string | null;
  schedule: string | null;
  /**
   * What models cost, in US dollars.
   */
  cost: number;
  /**
   * Its job was tried again or cancelled, so it does not count in trends.
   */
  isVoid: boolean;
  /**
   * It is the last attempt of a job that was cancelled.
   */
  isCancelled: boolean;
}
export interface UnsavedSummary {
  id: string;
  /**
   * The name of the flow that was being edited. A new recording has none.
   */
  name: string | null;
  steps: number;
  changedMs: number;
}
export interface DraftView {
  name: string;
  /**
   * A recording has none until it is saved.
   */
  file: string | null;
  /**
   * The hash of that file as it was read.
   */
  stamp: string | null;
  steps: StepView[];
  variables: [string, string][];
  /**
   * The controls that its dismissal rules click.
   */
  dismiss: string[];
  /**
   * The secrets that it needs and that the host cannot supply.
   */
  missingSecrets: string[];
  /**
   * Whether it has anything to save.
   */
  isChanged: boolean;
  safeToRepeat: boolean;
  offers: Offer[];
  canUndo: boolean;
  canRedo: boolean;
  /**
   * During a recording, how many steps come before the next one.
   */
  cursor: number | null;
  /**
   * The id of a step that was just inserted, and still needs its value.
   */
  unfinished: string | null;
}
export interface StepView {
  id: string;
  /**
   * How many conditions and loops it is inside.
   */
  depth: number;
  title: string;
  note: string | null;
  isOptional: boolean;
  isCall: boolean;
  isDrag: boolean;
  /**
   * How the user picks another target for it, if it has one.
   */
  pick: PickKind | null;
  rowKey: string[];
  warnings: string[];
}
export interface Offer {
  /**
   * The id of the step that types the name or picks the date.
   */
  step: string;
  kind: OfferKind;
  /**
   * The name or the date.
   */
  text: string;
  /**
   * What it would become, with a generated value.
   */
  instead: string;
}
export interface Field {
  /**
   * The label is also the field's key in the `values` of an `Edit::Change`.
   */
  label: string;
  kind: FieldKind;
  /**
   * For a flag, this is "true" or "false".
   */
  value: string;
  hint: string;
}
/**
 * What the extension needs to find a step's target on a page and highlight it.
 */
export interface TargetLocation {
  selectors: {
    [k: string]: unknown;
  }[];
  /**
   * How many frames deep it is, and the address of the innermost one.
   */
  depth: number;
  frameLink: string;
  /**
   * The origins that the flow visits.
   */
  sites: string[];
}
export interface RunEnd {
  id: string;
  status: Status;
  durationMs: number;
  steps: StepEnd[];
  failure: Failure | null;
  /**
   * What hosted models cost, in words.
   */
  usage: string | null;
  report: string | null;
}
export interface StepEnd {
  /**
   * A called flow's step has the call's id and a slash before its own id.
   */
  id: string;
  number: number;
  title: string;
  status: Status;
  durationMs: number;
  warnings: string[];
  heal: StepHeal | null;
  failure: Failure | null;
  /**
   * What hosted models cost, in words.
   */
  usage: string | null;
  fromPixels: boolean;
  before: Shot | null;
  after: Shot | null;
  consoleErrors: string[];
  failedRequests: string[];
  /**
   * For a visual check that failed.
   */
  comparison: Comparison | null;
}
export interface StepHeal {
  /**
   * It has one if it waits for a review.
   */
  id: string | null;
  rung: Rung;
  confidence: number;
  reasons: string[];
  proof: string | null;
  /**
   * Whether the step then had its recorded outcome.
   */
  confirmed: boolean;
  oldSelector: string;
  newSelector: string;
  point: Point;
  /**
   * Set if the step succeeded in another way than at recording.
   */
  outcome: NewOutcome | null;
}
/**
 * A position in CSS pixels.
 */
export interface Point {
  x: number;
  y: number;
}
/**
 * What a step caused at recording, and what it caused now.
 */
export interface NewOutcome {
  expected: string;
  actual: string;
  /**
   * What `surefoot heals` knows it by. It is reviewed apart from a change of the step's control.
   */
  id: string | null;
}
/**
 * Why a step or a run stopped.
 */
export interface Failure {
  kind: FailureKind;
  /**
   * Set for the causes that a program may need to tell apart.
   */
  code?: FailureCode | null;
  message: string;
  /**
   * The control that was looked for.
   */
  sought: string | null;
  expected: string | null;
  actual: string | null;
  /**
   * What each rung proposed, and why it was refused.
   */
  attempts: Attempt[];
  /**
   * What to do next.
   */
  remedy: string | null;
}
export interface Attempt {
  rung: Rung;
  /**
   * The selector or the candidate. Empty where the rung proposed nothing.
   */
  proposal: string;
  refusal: string;
}
/**
 * A screenshot of the viewport.
 */
export interface Shot {
  /**
   * A JPEG or PNG file in the run's folder. Steps may share one.
   */
  file: string;
  /**
   * The viewport's size in CSS pixels.
   */
  width: number;
  height: number;
  /**
   * The target's box in the viewport.
   */
  outline: Rect | null;
}
/**
 * A box in CSS pixels.
 */
export interface Rect {
  x: number;
  y: number;
  width: number;
  height: number;
}
export interface Comparison {
  /**
   * Both are missing until there is a baseline.
   */
  baseline: Shot | null;
  difference: Shot | null;
  actual: Shot;
  /**
   * What `surefoot heals` knows the new picture by, if it is kept for review.
   */
  id: string | null;
}
export interface RepairEnd {
  /**
   * Whether the run reached the flow's end with no step skipped, and all changes were saved.
   */
  isRepaired: boolean;
  summary: string;
}
export interface ModelChoice {
  id: string;
  /**
   * US dollars for a million input tokens, and for a million output tokens.
   *
   * @minItems 2
   * @maxItems 2
   */
  prices: [number, number] | null;
  /**
   * The name of the key that it needs and that the host lacks.
   */
  missingKey: string | null;
}
export interface TaskEnd {
  status: Ending;
  summary: string;
  failure: Failure | null;
  assertion: string | null;
  warnings: string[];
  usage: Usage;
  durationMs: number;
  /**
   * The flow that repeats the task, if the agent did anything.
   */
  flow: {
    [k: string]: unknown;
  } | null;
  /**
   * The page that it ended on.
   */
  url: string | null;
  /**
   * How many tool calls it made.
   */
  steps: number;
}
/**
 * What hosted models were paid for.
 */
export interface Usage {
  calls: number;
  inputTokens: number;
  outputTokens: number;
  /**
   * In US dollars. `None` if a call's price is not known.
   */
  cost: number | null;
}
/**
 * An unattended job that failed, or a time at which a schedule did not run.
 */
export interface UnsuccessfulJob {
  id: string;
  name: string;
  status: JobStatus;
  run: string | null;
  worker: string | null;
  reason: string | null;
}
/**
 * What `heals list --json` prints and the side panel shows, so its form is a promise.
 */
export interface HealSummary {
  id: string;
  status: string;
  file: string;
  /**
   * The step's id, and the step in a tester's words.
   */
  step: string;
  title: string;
  rung: Rung;
  confidence: number;
  reasons: string[];
  /**
   * What the step did that shows it to be the same control.
   */
  proof: string | null;
  old: Side;
  new: Side;
  changes: Change[];
  successes: number;
  lastUsed: string;
  usage: Usage | null;
  /**
   * The run that made it, and its report if that is still there.
   */
  run: string;
  report: string | null;
}
export interface Side {
  description: string;
  selector: string;
  /**
   * The path of the picture, if it is still there, and what it shows.
   */
  picture: string | null;
  shot: Shot | null;
}
export interface Change {
  field: string;
  old: string;
  new: string;
}
export interface Restored {
  /**
   * False if the rejection was only forgotten, because the step has another pending heal or has been edited.
   */
  isPending: boolean;
}
export interface EditableSettings {
  file: string;
  values: {
    [k: string]: Setting;
  };
}
export interface Setting {
  /**
   * The value as it is written in the file, or empty if the file does not set it.
   */
  value: string;
  /**
   * The environment variable or project file that overrides the value.
   */
  overriddenBy: string | null;
}
/**
 * A sub-task.
 */
export interface Part {
  id: number;
  task: string;
  /**
   * The ids of the sub-tasks that must be achieved first.
   */
  after: number[];
}
/**
 * One tool call of the agent, without the tool's result, which can be long.
 */
export interface AgentAction {
  number: number;
  title: string;
  reason: string;
  error: string | null;
  shot: Shot | null;
  usage: Usage | null;
  tool: string;
}
export interface Pause {
  /**
   * The step's number in its own file, from 1.
   */
  number: number;
  title: string;
  failure: Failure;
  /**
   * The target as it was recorded, and the page or the screen now. Each is a data URL.
   */
  recorded: string | null;
  now: string | null;
  candidates: RepairCandidate[];
  /**
   * The step as it would be if what happened were accepted.
   */
  accepts: string | null;
  canPoint: boolean;
  /**
   * Whether a target is pointed at in the picture `now`, and not in the page.
   */
  isOnPixels: boolean;
  /**
   * A condition or a loop can only be tried again.
   */
  canEdit: boolean;
  /**
   * Whether the step has given its input, which trying it again would repeat.
   */
  hasActed: boolean;
  /**
   * Why the last answer could not be used.
   */
  notice: string | null;
}
export interface RepairCandidate {
  description: string;
  /**
   * Its box, in shares of the width and the height of the picture `now`.
   */
  area: Rect;
}
/**
 * A step that is changed, added or removed.
 */
export interface Difference {
  /**
   * The name of the flow's file.
   */
  file: string;
  number: number;
  old: string | null;
  new: string | null;
}
export interface RunPage {
  summary: RunSummary;
  run: RunEnd;
}
export interface JobProgress {
  job: Job;
  events: JobEvent[];
  result: TaskEnd | null;
}
export interface Job {
  id: string;
  kind: JobKind;
  name: string;
  /**
   * The flow's file, on the machine that queued it.
   */
  file: string | null;
  pool: string;
  lane: Lane;
  status: JobStatus;
  /**
   * From 1.
   */
  attempt: number;
  isSafeToRepeat: boolean;
  /**
   * It has begun a step that may change something in the application.
   */
  hasActed: boolean;
  /**
   * Someone has cancelled it, and its worker has yet to stop.
   */
  isStopping: boolean;
  createdMs: number;
  startedMs: number | null;
  endedMs: number | null;
  worker: string | null;
  schedule: string | null;
  /**
   * The time that its schedule was due.
   */
  firedMs: number | null;
  /**
   * The name of the token that started it.
   */
  token: string | null;
  /**
   * The run of its latest attempt.
   */
  run: string | null;
  /**
   * Why it, or its latest attempt, failed.
   */
  failure: Failure | null;
  /**
   * What models have cost, in US dollars.
   */
  spent: number;
  /**
   * What the agent is waiting to hear.
   */
  question: Question | null;
  /**
   * `pending`, `delivered`, or why it was not delivered. Null if none is due.
   */
  webhook: string | null;
}
export interface Question {
  /**
   * Counts from 1 in each attempt.
   */
  number: number;
  /**
   * `origin`, `handOver`, or a kind of action such as `delete`.
   */
  about: string;
  text: string;
}
export interface Queued {
  jobs: Job[];
  notices: string[];
  /**
   * What the callback's requests are signed with.
   */
  callbackSecret: string | null;
}
/**
 * What `heals list --json` prints and the side panel shows, so its form is a promise.
 */
export interface PendingHeal {
  id: string;
  status: string;
  file: string;
  /**
   * The step's id, and the step in a tester's words.
   */
  step: string;
  title: string;
  rung: Rung;
  confidence: number;
  reasons: string[];
  /**
   * What the step did that shows it to be the same control.
   */
  proof: string | null;
  old: Side;
  new: Side;
  changes: Change[];
  successes: number;
  lastUsed: string;
  usage: Usage | null;
  /**
   * The run that made it, and its report if that is still there.
   */
  run: string;
  report: string | null;
  /**
   * False if its flow is not on this server's disk. `surefoot heals accept` takes it where the flow is.
   */
  canAccept: boolean;
}
export interface FlowsFolder {
  /**
   * Its path as schedules have it, and with links resolved, as runs and heals have it.
   *
   * @minItems 2
   * @maxItems 2
   */
  paths: [string, string];
}
export interface Flows {
  folder: string;
  items: Flow[];
  /**
   * The folder holds more than 500.
   */
  truncated: boolean;
}
export interface Flow {
  /**
   * From the flows folder, as `flows.paths` takes it.
   */
  path: string;
  /**
   * As its runs give it.
   */
  file: string;
  name: string;
  tags: string[];
  steps: number;
  safeToRepeat: boolean;
  /**
   * Why it cannot be read.
   */
  failure: Failure | null;
  /**
   * For a flow with data, the worst of the rows that ran last.
   */
  lastRun: RunSummary | null;
}
export interface Trend {
  days: Day[];
  healers: Healer[];
}
export interface Day {
  /**
   * Such as 2026-03-01.
   */
  day: string;
  passed: number;
  healed: number;
  failed: number;
  /**
   * What models cost, in US dollars.
   */
  cost: number;
}
/**
 * A step that healed in more than one run.
 */
export interface Healer {
  flow: string;
  file: string;
  step: string;
  title: string;
  /**
   * The runs in which it healed, of all the runs of its flow.
   */
  heals: number;
  runs: number;
  days: string[];
  lastRun: string;
}
export interface Spending {
  /**
   * In US dollars.
   */
  total: number;
  days: Day[];
  byToken: Spend[];
  byFlow: Spend[];
}
export interface Spend {
  /**
   * Null for runs that no named token started.
   */
  name: string | null;
  runs: number;
  cost: number;
}
export interface Schedule {
  name: string;
  cron: string;
  /**
   * The same in English.
   */
  description: string;
  timezone: string;
  catchUp: boolean;
  isPaused: boolean;
  /**
   * The machine that has its files.
   */
  host: string;
  flows: Selection;
  nextMs: number | null;
  lastMs: number | null;
  /**
   * How many jobs of its last time, due or asked for, have each status.
   */
  last: {
    [k: string]: number;
  };
}
/**
 * Which flows to run, where and how.
 */
export interface Selection {
  /**
   * Flows, or folders of them. In a request they count from the server's flows folder, which is ".".
   */
  paths: string[];
  /**
   * Only the flows that have one of these tags.
   */
  tags: string[];
  excludeTags: string[];
  /**
   * Only the flows whose name holds one of these texts.
   */
  names: string[];
  /**
   * A CSV file. Each of its rows is a job.
   */
  data: string | null;
  variables: {
    [k: string]: string;
  };
  pool: string;
  /**
   * Counts each flow as safe to repeat, whatever it says itself.
   */
  safeToRepeat: boolean;
  options: Options;
  /**
   * The project folder, whose files the flows may use. A request cannot set it.
   */
  root: string | null;
}
/**
 * How a flow is run. What is left out comes from the settings where it is queued, and then from the worker's.
 */
export interface Options {
  /**
   * Run against this address instead of the one in the flow
   */
  baseUrl: string | null;
  /**
   * The browsers to run each flow in: chrome, chromium, edge, firefox or firefox-esr
   */
  browser?: string[];
  /**
   * How long each step may wait [default: 15s]
   */
  timeout: string | null;
  /**
   * The page's size instead of the flow's, such as 1920x1080
   */
  viewport: string | null;
  /**
   * The language and region instead of the flow's, such as de-CH
   */
  locale: string | null;
  /**
   * The time zone that pages see instead of the flow's, such as Europe/Zurich
   */
  timezone: string | null;
  /**
   * Where pixel targets are, instead of the flow's: desktop, rdp://USER@HOST, vnc://HOST:PORT, or a web client's URL
   */
  screen: string | null;
  /**
   * The confidence that a heal needs, from 0 to 1 [default: 0.7]
   */
  threshold: number | null;
  /**
   * Which steps get a screenshot [default: all]
   */
  screenshots: Screenshots | null;
  /**
   * CSS selectors of controls that close a banner
   */
  dismiss: string[] | null;
  testIdAttributes: string[] | null;
  /**
   * Fail the run if a step heals
   */
  strict: boolean;
  /**
   * Use recorded selectors only
   */
  noHeal: boolean;
  /**
   * Keep the requests too, as HAR without credentials
   */
  trace: boolean;
  /**
   * Show the browser
   */
  headed: boolean;
  /**
   * How the browser gets into the application, as in a flow's `use`
   */
  use?: BrowserOptions | null;
}
/**
 * How the browser gets into the application, and what it tells it.
 */
export interface BrowserOptions {
  /**
   * Accepts every server's certificate unchecked.
   */
  ignoreHTTPSErrors?: boolean | null;
  /**
   * Certificates to trust beside the system's, each as the base64 of a PEM file.
   */
  caCertificates?: string[];
  clientCertificates?: ClientCertificate[];
  httpCredentials?: HttpCredentials[];
  /**
   * The hosts that get the user's Windows or Kerberos sign-in, such as `*.corp.example`.
   */
  authServerAllowlist?: string[];
  proxy?: Proxy | null;
  extraHTTPHeaders?: Header[];
  /**
   * What pages may use without asking, such as `notifications`.
   */
  permissions?: string[];
  geolocation?: Geolocation | null;
  colorScheme?: ColorScheme | null;
  userAgent?: string | null;
}
/**
 * The certificate that the browser shows to one origin. Without a file, it comes from the system's store.
 */
export interface ClientCertificate {
  origin: string;
  /**
   * A PEM file. It may hold the key too.
   */
  certPath?: string | null;
  keyPath?: string | null;
  /**
   * A PKCS #12 file. Its password is the secret `CERTIFICATE_PASSWORD_HOST`.
   */
  pfxPath?: string | null;
  /**
   * The common name of the certificate in the system's store. Without it, the first that the server accepts.
   */
  subject?: string | null;
}
/**
 * The answer to a server or a proxy that asks for a name and a password, as with HTTP Basic.
 */
export interface HttpCredentials {
  /**
   * The only origin that gets them. `/` is the base URL's.
   */
  origin: string;
  username: string;
  /**
   * The secret `HTTP_PASSWORD_HOST` if left out.
   */
  password?: Input | null;
}
export interface Proxy {
  /**
   * Such as `http://proxy.example:8080`.
   */
  server: string;
  /**
   * The hosts that are reached without it, separated by commas.
   */
  bypass?: string | null;
  username?: string | null;
  /**
   * The secret `PROXY_PASSWORD_HOST` if left out.
   */
  password?: Input | null;
}
export interface Header {
  /**
   * The only origin that gets it. `/` is the base URL's.
   */
  origin: string;
  name: string;
  /**
   * The secret `NAME_HOST` if left out.
   */
  value?: Input | null;
}
export interface Geolocation {
  latitude: number;
  longitude: number;
}
export interface Worker {
  /**
   * New with each start of the process.
   */
  id: string;
  name: string;
  host: string;
  version: string;
  pools: string[];
  /**
   * How many browser jobs it runs at once. A server that takes none has 0.
   */
  concurrency: number;
  /**
   * It takes desktop jobs too, one at a time.
   */
  hasDesktop: boolean;
  /**
   * It is a server, and fires schedules.
   */
  schedules: boolean;
  /**
   * It has a webhook to send.
   */
  notifies: boolean;
  /**
   * `alive`, `stopped`, or `lost` for one that went silent.
   */
  state: string;
  startedMs: number;
  seenMs: number;
  /**
   * The ids of the jobs that it is running.
   */
  jobs: string[];
}
export interface Token {
  name: string;
  isAdmin: boolean;
  /**
   * The tiers of the models that it may use. Null for all.
   */
  tiers: string[] | null;
  /**
   * What it has left, in US dollars. Null for no limit.
   */
  credit: number | null;
  spent: number;
}
