// The conventions that the engine adds to the DevTools protocol.
import { messageOf } from "../problem";
import type { Params } from "./types";

/** The engine recognises these two errors by their text, and searches for the element again. */
export const gone = () => new Error("Could not find object: its document is gone");
export const noSession = () => new Error("Session with given id not found");

/** Creates the error for an unsupported action. The engine shows a message with this prefix to the user unchanged. */
export function cannot(what: string): Error {
  return new Error(`Without the debugger, Surefoot cannot ${what}.`);
}

/** Returns the name of the page core method that a `Runtime.callFunctionOn` command calls, if any. */
export function coreMethod({ functionDeclaration = "" }: Params): string | undefined {
  return /^function \(\.\.\.values\) \{ return this\.(\w+)\(\.\.\.values\); \}$/.exec(functionDeclaration)?.[1];
}

/** Converts an exception to a protocol error. Chrome puts the protocol's own errors in the message, as JSON. */
export function protocolError(error: unknown): object {
  const message = messageOf(error);
  try {
    return { message, ...JSON.parse(message) };
  } catch {
    return { message };
  }
}
