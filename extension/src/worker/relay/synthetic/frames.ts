// Which frame an `<iframe>` shows. No extension API says, so the parent and its children compare notes.
import type { Held } from "../../../synthetic/messages";
import { gone } from "../protocol";
import type { Document, Documents } from "./documents";

const KNOCK_MS = 3000;

export class Frames {
  /** By the parent's document and the element. */
  private readonly known = new Map<string, number>();

  constructor(
    private readonly tabId: number,
    private readonly top: string,
    private readonly documents: Documents,
  ) {}

  /** What the engine calls one of Chrome's frames. The top one keeps the name that it had under the debugger. */
  name(frameId: number): string {
    return frameId === 0 ? this.top : `frame:${frameId}`;
  }

  numberOf(name: string): number {
    if (name === this.top) return 0;
    if (!name.startsWith("frame:")) throw gone();
    return Number(name.slice("frame:".length));
  }

  async parentOf({ frameId }: Document): Promise<number> {
    const frame = await chrome.webNavigation.getFrame({ tabId: this.tabId, frameId });
    if (!frame) throw gone();
    return frame.parentFrameId;
  }

  async shownBy(parent: Document, element: Held): Promise<number> {
    const all = (await chrome.webNavigation.getAllFrames({ tabId: this.tabId })) ?? [];
    const children = all.filter((frame) => frame.parentDocumentId === parent.documentId).map(({ frameId }) => frameId);
    const key = `${parent.documentId} ${element}`;
    const known = this.known.get(key);
    if (known !== undefined && children.includes(known)) return known;

    const indexOf = () => this.documents.ask(parent, "indexOf", { frame: element });
    const index = await indexOf();
    const found = await (index < 0 ? this.byKnocking(parent, element, children) : this.byIndex(index, children));
    // A frame may have come or gone while the children counted.
    if ((await indexOf()) !== index) throw gone();
    this.known.set(key, found);
    return found;
  }

  private byIndex(index: number, children: number[]): Promise<number> {
    const isAt = (index: number) => index < parent.length && parent[index] === window;
    return this.first(children, (child) => this.documents.run(child, isAt, index));
  }

  /** A frame in a shadow root has no index. It is sent a message, which its page can see too. */
  private async byKnocking(parent: Document, frame: Held, children: number[]): Promise<number> {
    const token = JSON.stringify({ surefoot: crypto.randomUUID() });
    const hears = (token: string, milliseconds: number) =>
      new Promise<boolean>((resolve) => {
        const signal = AbortSignal.timeout(milliseconds);
        signal.onabort = () => resolve(false);
        const onMessage = ({ data, source }: MessageEvent) =>
          data === token && source === window.parent && resolve(true);
        addEventListener("message", onMessage, { capture: true, signal });
      });
    // There is no telling when a child has begun to listen.
    const knock = () => this.documents.ask(parent, "knock", { frame, token }).catch(() => {});
    const knocking = setInterval(knock, 100);
    try {
      return await this.first(children, (child) => this.documents.run(child, hears, token, KNOCK_MS));
    } finally {
      clearInterval(knocking);
    }
  }

  /** Does not wait for the others, which may be stuck or closed to scripts. */
  private first(children: number[], isIt: (child: Document) => Promise<unknown>): Promise<number> {
    const answers = children.map(async (frameId) => {
      if (await isIt(await this.documents.in(frameId))) return frameId;
      throw gone();
    });
    return Promise.any(answers).catch(() => Promise.reject(gone()));
  }
}
