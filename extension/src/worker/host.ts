// The port to the native host. Each connection is one `surefoot` process.

import type { Failure } from "../protocol";
import { type FromHost, HOST_NAME, type Notice, PROTOCOL, type Requests, type Signal } from "../protocol";
import { joinChunks, split } from "./chunks";
import { Problem } from "./problem";

const HELLO_MS = 30_000;
const RUN_DOCTOR = "Try again. If it keeps happening, run `surefoot doctor` in a terminal.";
const CLOSED = { message: "The Surefoot host was closed." };

let current: Host | undefined;

/** The running host, started if there is none. */
export function host(): Host {
  if (!current?.isOpen) current = new Host();
  return current;
}

/** Runs `work` with the host, and again with a new host if the first one dies. `work` must be safe to repeat. */
export function withHost<Result>(work: (host: Host) => Promise<Result>): Promise<Result> {
  return work(host()).catch((error) => (error instanceof HostGone ? work(host()) : Promise.reject(error)));
}

/** Runs `work` with the running host or, if there is none, with a temporary host that is closed afterwards. */
export async function borrowHost<Result>(work: (host: Host) => Promise<Result>): Promise<Result> {
  if (current?.isOpen) return work(current);
  const own = new Host();
  return work(own).finally(() => own.close(CLOSED));
}

export function closeHost(): void {
  current?.close(CLOSED);
}

/** The error for a host that exited or disconnected. A retry with a new host may succeed. */
class HostGone extends Problem {}

interface Pending {
  resolve(result: unknown): void;
  reject(problem: Problem): void;
  onNotice?(notice: Notice): void;
}

export class Host {
  isOpen = true;
  readonly #port = chrome.runtime.connectNative(HOST_NAME);
  readonly #pending = new Map<number, Pending>();
  readonly #helloTimer = setTimeout(
    () => this.close({ message: "The Surefoot host does not answer.", remedy: RUN_DOCTOR }),
    HELLO_MS,
  );
  #lastId = 0;

  constructor() {
    this.#port.onMessage.addListener(joinChunks<FromHost>((message) => this.#receive(message)));
    this.#port.onDisconnect.addListener(() => this.close(explainDisconnect(chrome.runtime.lastError?.message ?? "")));
    // Requests need not wait for the reply to `hello`, because a host with another protocol version refuses them too.
    this.#send({ type: "hello", protocol: PROTOCOL, version: chrome.runtime.getManifest().version });
  }

  request<Type extends keyof Requests>(type: Type, fields: Requests[Type]["fields"]) {
    return this.begin(type, fields).result;
  }

  /** Starts a long-running request. Until it ends, the host can send notices and the caller can send signals. */
  begin<Type extends keyof Requests>(
    type: Type,
    fields: Requests[Type]["fields"],
    onNotice?: Pending["onNotice"],
  ): { result: Promise<Requests[Type]["result"]>; signal(signal: Signal): void } {
    const id = ++this.#lastId;
    const result = new Promise<Requests[Type]["result"]>((resolve, reject) => {
      if (!this.isOpen) throw new HostGone(explainDisconnect(""));
      this.#send({ type, id, ...fields });
      this.#pending.set(id, { resolve, reject, onNotice });
    });
    const signal = (signal: Signal) => {
      if (this.#pending.has(id)) this.#send({ ...signal, id });
    };
    return { result, signal };
  }

  close(failure: Failure): void {
    this.isOpen = false;
    clearTimeout(this.#helloTimer);
    this.#port.disconnect();
    for (const { reject } of this.#pending.values()) reject(new HostGone(failure));
    this.#pending.clear();
  }

  #send(message: object): void {
    const frames = split(message);
    try {
      for (const frame of frames) this.#port.postMessage(frame);
    } catch {
      // The port has just closed, and `onDisconnect` is about to say why.
    }
  }

  #receive(message: FromHost): void {
    if (message.type === "hello") {
      clearTimeout(this.#helloTimer);
      if (message.protocol !== PROTOCOL) this.close(mismatch(message.version));
    } else if (message.type !== "reply" && message.type !== "error") {
      this.#pending.get(message.id)?.onNotice?.(message);
    } else if (message.id !== undefined) {
      const pending = this.#pending.get(message.id);
      this.#pending.delete(message.id);
      if (message.type === "reply") pending?.resolve(message.result);
      else pending?.reject(new Problem(message.failure));
    } else if (message.type === "error") {
      // An error without an id means that the host refused `hello`, or lost a message whose reply would never come.
      this.close(message.failure);
    }
  }
}

function mismatch(hostVersion: string): Failure {
  const ours = chrome.runtime.getManifest().version;
  return {
    message: `The extension (${ours}) and the host (${hostVersion}) do not speak the same protocol.`,
    remedy: "Run `surefoot install` in a terminal, then reload Surefoot on the browser's Extensions page.",
  };
}

/** Turns Chrome's reason for a disconnect into a failure. Chrome provides only English text, so this matches on it. */
function explainDisconnect(reason: string): Failure {
  if (reason.includes("administrator")) {
    return {
      message: "This browser's policy does not let Surefoot start its host.",
      remedy: `Ask your administrator to allow the native messaging host \`${HOST_NAME}\`.`,
    };
  }
  if (/not found|forbidden|Failed to start/.test(reason)) {
    return {
      message: "The Surefoot host is not set up for this browser.",
      remedy: "Run `surefoot install` in a terminal, then try again.",
    };
  }
  return { message: "The Surefoot host stopped unexpectedly.", remedy: RUN_DOCTOR };
}
