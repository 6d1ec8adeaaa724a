// Runs scripts in a tab's documents. A call fails instead of hanging if its document is gone or blocked by a dialog.
import type { Answer, Requests } from "../../../synthetic/messages";
import { messageOf } from "../../problem";
import type { Listeners } from "../listeners";
import { cannot, gone, RelayError } from "../protocol";

/** Shorter than the engine's own timeout, so that the user sees this module's more specific error. */
const TIMEOUT_MS = 12_000;
const GONE = /^(No (frame|document|tab) with|Frame with ID \d+ (was removed|is not ready)|The (frame|tab) was)/;

export interface Document {
  frameId: number;
  documentId: string;
}

interface Entry extends Document {
  loading?: Promise<void>;
  /** The `reject` functions of the calls that are pending in this document. */
  waiting: Set<(error: Error) => void>;
  /** The number of pending calls that have timed out. */
  overdue: number;
}

export class Documents {
  private readonly live = new Map<string, Entry>();

  constructor(
    private readonly tabId: number,
    listeners: Listeners,
  ) {
    // Drop replaced documents on navigation. One in the back-forward cache still exists, but never replies.
    listeners.add(chrome.webNavigation.onCommitted, ({ tabId: own, frameId, documentId }) => {
      if (own !== tabId) return;
      for (const entry of this.live.values()) {
        if (entry.documentId !== documentId && (frameId === 0 || frameId === entry.frameId)) this.drop(entry);
      }
    });
  }

  /** The document that a frame shows now. */
  async in(frameId: number): Promise<Document> {
    const frame = await chrome.webNavigation.getFrame({ tabId: this.tabId, frameId }).catch(() => null);
    if (!frame?.documentId) throw gone();
    const { documentId } = frame;
    if (!this.live.has(documentId)) this.live.set(documentId, { frameId, documentId, waiting: new Set(), overdue: 0 });
    return { frameId, documentId };
  }

  named(documentId: string): Document {
    return this.entry(documentId);
  }

  /** Puts the page core and synthetic.js into the document, unless they are there. */
  async load(document: Document): Promise<void> {
    const entry = this.entry(document.documentId);
    entry.loading ??= this.inject(entry).catch((error) => {
      entry.loading = undefined;
      throw error;
    });
    await entry.loading;
  }

  async ask<Type extends keyof Requests>(
    document: Document,
    type: Type,
    fields: Requests[Type]["fields"],
  ): Promise<Requests[Type]["result"]> {
    await this.load(document);
    const request = JSON.stringify({ type, ...fields });
    const relay = (request: string, expires: number) => globalThis.surefootSynthetic?.(request, expires);
    const text = await this.run(document, relay, request, Date.now() + TIMEOUT_MS);
    if (!text) throw gone();
    const answer: Answer = JSON.parse(text);
    if ("unsupported" in answer) throw new RelayError("unsupported", answer.unsupported);
    if ("refusal" in answer) throw new Error(answer.refusal);
    return answer.result as Requests[Type]["result"];
  }

  /**
   * Calls `func` in the document. It is sent as source text, so it can use only its arguments and the globals there.
   */
  async run<Args extends unknown[], Result>(document: Document, func: (...args: Args) => Result, ...args: Args) {
    const [injection] = await this.attempt(document, (into) => chrome.scripting.executeScript({ ...into, func, args }));
    return injection?.result;
  }

  close(): void {
    for (const entry of this.live.values()) {
      const target = { tabId: this.tabId, documentIds: [entry.documentId] };
      const func = () => void globalThis.surefootSynthetic?.('{"type":"end"}', 0);
      if (entry.loading) chrome.scripting.executeScript({ target, func }).catch(() => {});
      this.drop(entry);
    }
  }

  private async inject(document: Document): Promise<void> {
    // A page's Content-Security-Policy can forbid wasm. Then core-wasm.js defines nothing, and core-js.js is used.
    for (const files of [["core-wasm.js", "synthetic.js"], ["core-js.js"]]) {
      await this.attempt(document, (into) => chrome.scripting.executeScript({ ...into, files }));
      if (await this.run(document, () => Object.hasOwn(globalThis, "surefoot"))) return;
    }
    throw gone();
  }

  private attempt<T>(
    { documentId }: Document,
    script: (into: { target: chrome.scripting.InjectionTarget; injectImmediately: true }) => Promise<T>,
  ): Promise<T> {
    return new Promise((resolve, reject) => {
      const entry = this.entry(documentId);
      if (entry.overdue > 0) throw stuck();
      let isOverdue = false;
      const timer = setTimeout(() => {
        isOverdue = true;
        entry.overdue++;
        reject(stuck());
      }, TIMEOUT_MS);
      entry.waiting.add(reject);
      script({ target: { tabId: this.tabId, documentIds: [documentId] }, injectImmediately: true })
        .then(resolve, async (error) => reject(await this.explain(error)))
        .finally(() => {
          clearTimeout(timer);
          entry.waiting.delete(reject);
          if (isOverdue) entry.overdue--;
        });
    });
  }

  private async explain(error: unknown): Promise<Error> {
    const message = messageOf(error);
    const tab = await chrome.tabs.get(this.tabId).catch(() => undefined);
    // Scripts cannot run in a blank page, but a tab that is still loading may be about to show another page.
    if (GONE.test(message) || !tab || tab.status === "loading") return gone();
    return cannot(`work on this page. The browser says: ${message.replace(/\.$/, "")}`);
  }

  private entry(documentId: string): Entry {
    const entry = this.live.get(documentId);
    if (!entry) throw gone();
    return entry;
  }

  private drop(entry: Entry): void {
    this.live.delete(entry.documentId);
    for (const reject of entry.waiting) reject(gone());
  }
}

function stuck(): Error {
  return cannot(
    "answer the browser's own dialogs, and the page has stopped answering as it does while one is open. " +
      "Close the dialog, and replay this flow with `surefoot run`",
  );
}
