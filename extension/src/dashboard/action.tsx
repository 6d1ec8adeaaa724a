import { useRef, useState } from "preact/hooks";
import type { Answer } from "../messages";
import type { Failure } from "../protocol";
import { Alert } from "../shared/failure";

/**
 * Runs the requests that buttons trigger. `act` allows one at a time, so a double click does not queue a job twice.
 * `errorAlert` is an element that shows why the last request failed.
 */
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
  // The alert sticks to the bottom of the window, because the button may be far down a long list.
  const errorAlert = failure && (
    <div class="refusal">
      <Alert failure={failure}>
        <button type="button" onClick={() => setFailure(undefined)}>
          Dismiss
        </button>
      </Alert>
    </div>
  );
  return { act, errorAlert };
}
