// Small pieces that several views use.
import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect } from "preact/hooks";
import type { JobStatus, RunSummary } from "../generated";
import { Icon } from "../shared/icon";
import { Prose } from "../shared/text";
import { link, type Query } from "./address";

export type WorkerState = "alive" | "stopped" | "lost";
type BadgeStatus = JobStatus | WorkerState | "paused" | "waiting" | "retried";

const BADGE_STYLES: Record<BadgeStatus, [tone: string, icon: Parameters<typeof Icon>[0]["name"] | null]> = {
  passed: ["passed", "passed"],
  healed: ["healed", "healed"],
  failed: ["failed", "failed"],
  running: ["running", null],
  waiting: ["healed", "pause"],
  queued: ["", "next"],
  cancelled: ["", "stop"],
  retried: ["", "next"],
  missed: ["failed", "skipped"],
  skipped: ["failed", "skipped"],
  paused: ["", "pause"],
  alive: ["passed", "passed"],
  stopped: ["", "stop"],
  lost: ["failed", "failed"],
};

export function Badge({ status, number }: { status: BadgeStatus; number?: number }) {
  const [tone, icon] = BADGE_STYLES[status];
  return (
    <span class={`badge ${tone}`}>
      {icon ? <Icon name={icon} /> : <span class="spinner" />}
      {number === undefined ? status : `${number} ${status}`}
    </span>
  );
}

/** An attempt that was cancelled or retried is stored as failed, but says nothing of its flow. */
export function RunBadge({ run: { status, isVoid, isCancelled } }: { run: RunSummary }) {
  return <Badge status={isCancelled ? "cancelled" : isVoid ? "retried" : status} />;
}

/** A view's heading, with `children` beside it. It also sets the tab's title. */
export function Heading({ title, children }: { title: string; children?: ComponentChildren }) {
  useLayoutEffect(() => {
    document.title = `${title} · Surefoot`;
  }, [title]);
  return (
    <div class="heading">
      <h1>{title}</h1>
      {children}
    </div>
  );
}

export function Section({
  title,
  more,
  children,
}: {
  title: string;
  more?: ComponentChildren;
  children: ComponentChildren;
}) {
  const id = useId();
  return (
    <section aria-labelledby={id}>
      <div class="heading">
        <h2 id={id}>{title}</h2>
        {more}
      </div>
      {children}
    </section>
  );
}

export function Empty({ title, children }: { title: string; children: string }) {
  return (
    <div class="empty">
      <h2>{title}</h2>
      <p>
        <Prose text={children} />
      </p>
    </div>
  );
}

/**
 * Links to the newest page and to the next older one. Cursors only lead to older items, so the previous page is reached
 * with the browser's Back button.
 */
export function Pager({ view, query, next }: { view: string; query: Query; next: string | null }) {
  return query.cursor || next ? (
    <nav class="pager" aria-label="Pages">
      {query.cursor && <a href={link(view, { ...query, cursor: null })}>Newest</a>}
      {next && <a href={link(view, { ...query, cursor: next })}>Older</a>}
    </nav>
  ) : null;
}

/** A link to the runs of one worker or schedule. */
export function RunsOf({ filter, name }: { filter: "worker" | "schedule"; name: string }) {
  return <a href={link("runs", { [filter]: name })}>{name}</a>;
}
