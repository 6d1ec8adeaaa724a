import { useRef, useState } from "preact/hooks";
import type { Answer } from "../messages";
import type { Failure } from "../protocol";
import { Alert } from "../shared/failure";

/** `act` makes one request at a time, so that a double click queues nothing twice. `refusal` shows why it failed. */
export function useAction() {
  const isBusy = useRef(false);
  const [failure, setFailure] = useState<Failure>();
  async function act<Result>(request: () => Promise<Answer<Result>>, onDone?: (result: Result) => void) {
    if (isBusy.current) return;
    isBusy.current = true;
    const answer = await request();
    isBusy.current = false;
    setFailure("failure" in answer ? answer.failure : undefined);
    if ("result" in answer) onDone?.(answer.result);
  }
  // The button may be far down a long list.
  const refusal = failure && (
    <div class="refusal">
      <Alert failure={failure}>
        <button type="button" onClick={() => setFailure(undefined)}>
          Dismiss
        </button>
      </Alert>
    </div>
  );
  return { act, refusal };
}
