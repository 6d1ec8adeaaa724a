import type { Failure } from "../protocol";

/** An error that is fit to show in the panel. */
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

/** A page that shows a dialog, or is stuck, answers nothing. */
export function within<T>(milliseconds: number, work: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error("The page is not responding.")), milliseconds);
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
