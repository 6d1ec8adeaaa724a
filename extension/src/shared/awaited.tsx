// Shows a spinner while an answer is pending, and an alert if the request failed.
import type { ComponentChildren } from "preact";
import type { Answer } from "../messages";
import { Alert } from "./failure";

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
