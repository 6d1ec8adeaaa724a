// Asking the host for what is no part of the state.
import { useEffect, useState } from "preact/hooks";
import type { Answer, Queries } from "../messages";
import { ask } from "./worker";

/** Nothing until the answer has come. It asks again whenever the fields change. */
export function useAnswer<Type extends keyof Queries>(type: Type, fields: Queries[Type]["fields"]) {
  const key = JSON.stringify([type, fields]);
  const [known, setKnown] = useState<{ key: string; answer: Answer<Queries[Type]["result"]> }>();
  useEffect(() => {
    let isWanted = true;
    void ask(type, fields).then((answer) => isWanted && setKnown({ key, answer }));
    return () => {
      isWanted = false;
    };
  }, [key]);
  return known?.key === key ? known.answer : undefined;
}
