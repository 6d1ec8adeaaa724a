// The conventions that the engine adds to the DevTools protocol.
import { messageOf } from "../problem";
import type { Params } from "./types";

/**
 * An error that the host handles by its `kind`. After "gone" it searches for the element again, and it shows the
 * message of an "unsupported" error to the user unchanged.
 */
export class RelayError extends Error {
  constructor(
    readonly kind: "gone" | "unsupported",
    message: string,
  ) {
    super(message);
  }
}

export const gone = () => new RelayError("gone", "The document is gone");
export const noSession = () => new RelayError("gone", "The session has ended");
export const cannot = (what: string) => new RelayError("unsupported", `Without the debugger, Surefoot cannot ${what}.`);

/** Returns the name of the page core method that a `Runtime.callFunctionOn` command calls, if any. */
export function coreMethod({ functionDeclaration = "" }: Params): string | undefined {
  return /^function \(\.\.\.values\) \{ return this\.(\w+)\(\.\.\.values\); \}$/.exec(functionDeclaration)?.[1];
}

/** Converts an exception to a protocol error. Chrome puts the protocol's own errors in the message, as JSON. */
export function protocolError(error: unknown): object {
  const message = messageOf(error);
  if (error instanceof RelayError) return { message, kind: error.kind };
  try {
    return { message, ...JSON.parse(message) };
  } catch {
    return { message };
  }
}
