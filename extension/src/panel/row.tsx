import type { ComponentChildren } from "preact";
import type { RunSummary, Status } from "../generated";
import { Icon } from "../shared/icon";
import { ago } from "../shared/text";

interface Props {
  name: string;
  title?: string;
  status: Status | undefined;
  onOpen(): void;
  children: ComponentChildren;
}

/** A run that was cancelled or tried again says nothing about its flow. */
export function toneOf({ status, isVoid }: RunSummary): Status | undefined {
  return isVoid ? undefined : status;
}

export function resultOf({ status, isCancelled, isVoid, startedMs }: RunSummary): string {
  return `${isCancelled ? "cancelled" : isVoid ? "retried" : status} ${ago(startedMs)}`;
}

/** A flow or a run in a list. */
export function Row({ name, title, status, onOpen, children }: Props) {
  return (
    <li class={status}>
      <button type="button" title={title} onClick={onOpen}>
        <span class="mark">
          <Icon name={status ?? "skipped"} />
        </span>
        <span class="name">
          {name} <small>{children}</small>
        </span>
        <Icon name="next" />
      </button>
    </li>
  );
}
