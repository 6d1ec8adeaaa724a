// Polls the server to keep the views up to date, and keeps retrying during an outage.
import { useEffect, useRef, useState } from "preact/hooks";
import type { Answer } from "../messages";
import type { Failure } from "../protocol";
import { cell } from "./cell";
import { ask, type Reply } from "./server";

export const OFTEN = 2000;
export const SELDOM = 15_000;
export const ONCE = Number.POSITIVE_INFINITY;
const RETRY_MS = 2000;

/** The polls that are currently failing, each with its error. */
export const outages = cell<{ poll: object; failure: Failure }[]>([]);

/** Polls `path`. Returns the latest answer and a function that refreshes it immediately. */
export function useServer<Result>(path: string, everyMs: number) {
  return usePoll<Result>(
    path,
    () => ask("GET", path),
    () => everyMs,
  );
}

/**
 * Calls `load` repeatedly, waiting `pause(result)` milliseconds between calls, and starts over when `key` changes.
 * During an outage it keeps returning the last result.
 */
export function usePoll<Result>(
  key: string,
  load: (last: Result | undefined) => Promise<Reply<Result>>,
  pause: (result: Result) => number,
): [Answer<Result> | undefined, () => void] {
  const [known, setKnown] = useState<{ key: string; answer: Answer<Result> }>();
  const refresh = useRef(() => {});
  useEffect(() => {
    let [last, timer, turn]: [Result | undefined, number | undefined, number] = [undefined, undefined, 0];
    const report = (failure?: Failure) => {
      const others = outages.get().filter((outage) => outage.poll !== poll);
      if (failure || others.length < outages.get().length)
        outages.set(failure ? [...others, { poll, failure }] : others);
    };
    const poll = async () => {
      clearTimeout(timer);
      const own = ++turn;
      const reply = await load(last);
      if (own !== turn) return;
      const isOutage = "failure" in reply && reply.isTransient;
      report(isOutage ? reply.failure : undefined);
      if (!isOutage) setKnown({ key, answer: reply });
      if ("result" in reply) last = reply.result;
      const wait = "result" in reply ? pause(reply.result) : isOutage ? RETRY_MS : SELDOM;
      if (wait !== ONCE) timer = setTimeout(pollIfVisible, wait);
    };
    // Polling pauses while the tab is hidden, to spare the server.
    const pollIfVisible = () =>
      document.hidden ? document.addEventListener("visibilitychange", poll, { once: true }) : poll();
    refresh.current = poll;
    void poll();
    return () => {
      turn++;
      refresh.current = () => {};
      clearTimeout(timer);
      document.removeEventListener("visibilitychange", poll);
      report();
    };
  }, [key]);
  return [known?.key === key ? known.answer : undefined, () => refresh.current()];
}

/** Returns a list's items, or `[]` while it is loading or has failed. Use it for lists that a view can do without. */
export function itemsOf<Item>(answer: Answer<{ items: Item[] }> | undefined): Item[] {
  return answer && "result" in answer ? answer.result.items : [];
}
