// What the dashboard knows of the API besides the types in generated.ts.
import type { JobStatus } from "../generated";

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
] as const satisfies JobStatus[];

export interface List<Item> {
  items: Item[];
}

export interface Page<Item> extends List<Item> {
  next: string | null;
}
