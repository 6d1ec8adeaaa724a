import type { CdpCommand } from "../../protocol";

/** Carries the engine's DevTools commands to the user's tabs, and their replies and events back. */
export interface Relay {
  send(command: CdpCommand): void;
  /** Lets go of the tabs, and leaves them open. Nothing is heard afterwards. */
  close(): Promise<void>;
  /** What the browser said when it refused its debugger, which it can do during a replay. Input is synthetic from then on. */
  readonly refusal: string | null;
  /** The tabs that the replay has used, in the order that they opened. Some may have closed since. */
  tabIds(): number[];
}

/** Takes a reply or an event for the engine. */
export type OnMessage = (message: object) => void;

/** The user cancelled, or there is no tab left to replay in. */
export type OnEnd = (why: "stop" | "tabGone") => void;

/** A command's or an event's parameters. The host made the former from the protocol's own types. */
// biome-ignore lint/suspicious/noExplicitAny: each handler names the fields that it reads.
export type Params = any;

/** Tells the engine of an event in one tab, or in the session of one of its frames. */
export type Emit = (method: string, params: object, sessionId?: string) => void;
