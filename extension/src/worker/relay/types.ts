import type { CdpCommand } from "../../protocol";

/** Carries the engine's DevTools commands to the user's tabs, and their replies and events back. */
export interface Relay {
  send(command: CdpCommand): void;
  /** Detaches from the tabs and leaves them open. No more messages are delivered afterwards. */
  close(): Promise<void>;
  /** The browser's error message if it refused the debugger, even mid-replay. Input is synthetic from then on. */
  readonly refusal: string | null;
  /** The tabs that the replay has used, in the order that they opened. Some may have closed since. */
  tabIds(): number[];
}

/** Receives a reply or an event that must be forwarded to the engine. */
export type OnMessage = (message: object) => void;

/** Called when the user cancels, or when no tab is left to replay in. */
export type OnEnd = (why: "stop" | "tabGone") => void;

/** The parameters of a command or an event. The host builds a command's parameters from the protocol's own types. */
// biome-ignore lint/suspicious/noExplicitAny: each handler names the fields that it reads.
export type Params = any;

/** Tells the engine of an event in one tab, or in the session of one of its frames. */
export type Emit = (method: string, params: object, sessionId?: string) => void;
