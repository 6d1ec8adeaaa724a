// The engine's own dialect of the DevTools protocol.
import { messageOf } from "../problem";
import type { Params } from "./types";

/** The engine knows these by their wording, and looks again. */
export const gone = () => new Error("Could not find object: its document is gone");
export const noSession = () => new Error("Session with given id not found");

/** The engine shows a message that starts this way as it is. */
export function cannot(what: string): Error {
  return new Error(`Without the debugger, Surefoot cannot ${what}.`);
}

/** The method of the page core that a `Runtime.callFunctionOn` calls. */
export function coreMethod({ functionDeclaration = "" }: Params): string | undefined {
  return /^function \(\.\.\.values\) \{ return this\.(\w+)\(\.\.\.values\); \}$/.exec(functionDeclaration)?.[1];
}

/** Chrome passes on the protocol's own errors as JSON text. */
export function protocolError(error: unknown): object {
  const message = messageOf(error);
  try {
    return { message, ...JSON.parse(message) };
  } catch {
    return { message };
  }
}
