// Asking the host for what is no part of the state, and showing the wait and the failure.
import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Answer, Queries } from "../messages";
import { Alert } from "./failure";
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

interface Props<Result> {
  answer: Answer<Result> | undefined;
  children(result: Result): ComponentChildren;
}

export function Awaited<Result>({ answer, children }: Props<Result>) {
  if (!answer) return <Loading>Loading…</Loading>;
  return "failure" in answer ? <Alert failure={answer.failure} /> : children(answer.result);
}

export function Loading({ children }: { children: string }) {
  return (
    <p class="loading" role="status">
      <span class="spinner" /> {children}
    </p>
  );
}
