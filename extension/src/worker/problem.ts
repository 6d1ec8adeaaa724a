import type { Failure } from "../protocol";

/** An error whose message is written for the user and can be shown in the panel. */
export class Problem extends Error {
  readonly failure: Failure;

  constructor(failure: Failure) {
    super(failure.message);
    this.failure = failure;
  }
}

export function failureOf(error: unknown): Failure {
  return error instanceof Problem ? error.failure : { message: `Something went wrong: ${messageOf(error)}` };
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Rejects if `work` takes too long. Calls into a page need this: one that is stuck or shows a dialog never replies. */
export function withTimeout<T>(milliseconds: number, work: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error("The page is not responding.")), milliseconds);
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
