// Queries the host for data that is not part of the worker's state.
import { useEffect, useState } from "preact/hooks";
import type { Answer, Queries } from "../messages";
import { ask } from "./worker";

/**
 * Returns the answer to a query, or undefined while it is pending. Asks again whenever `fields` change, and
 * whenever `version` does, in which case the last answer stays until the new one comes.
 */
export function useAnswer<Type extends keyof Queries>(type: Type, fields: Queries[Type]["fields"], version?: unknown) {
  const key = JSON.stringify([type, fields]);
  const [known, setKnown] = useState<{ key: string; answer: Answer<Queries[Type]["result"]> }>();
  useEffect(() => {
    let isWanted = true;
    void ask(type, fields).then((answer) => isWanted && setKnown({ key, answer }));
    return () => {
      isWanted = false;
    };
  }, [key, version]);
  return known?.key === key ? known.answer : undefined;
}
