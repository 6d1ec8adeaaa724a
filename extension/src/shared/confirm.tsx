import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";

interface Props {
  action: string;
  onConfirm(): void;
  onCancel(): void;
  children: ComponentChildren;
}

/** Asks the user to confirm a destructive action. Cancel has the focus, and Escape cancels too. */
export function Confirm({ action, onConfirm, onCancel, children }: Props) {
  const question = useId();
  const cancel = useRef<HTMLButtonElement>(null);
  useLayoutEffect(() => {
    const opener = document.activeElement;
    cancel.current?.focus();
    return () => {
      if (opener instanceof HTMLElement) opener.focus();
    };
  }, []);
  return (
    <div
      class="card healed"
      role="alertdialog"
      aria-labelledby={question}
      onKeyDown={(event) => event.key === "Escape" && onCancel()}
    >
      <p id={question}>{children}</p>
      <div class="actions">
        <button type="button" class="danger" onClick={onConfirm}>
          {action}
        </button>
        <button type="button" ref={cancel} onClick={onCancel}>
          Cancel
        </button>
      </div>
    </div>
  );
}
