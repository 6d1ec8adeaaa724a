import type { ComponentChildren } from "preact";
import type { Status } from "../generated";
import { Icon } from "../shared/icon";

interface Props {
  name: string;
  title?: string;
  status: Status | undefined;
  onOpen(): void;
  children: ComponentChildren;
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
