// Maps an `<iframe>` element to Chrome's frame id. No extension API does this, so the parent and its children are
// asked.
import type { Held } from "../../../synthetic/messages";
import { gone } from "../protocol";
import type { Document, Documents } from "./documents";

const MESSAGE_TIMEOUT_MS = 3000;

export class Frames {
  /** The frame ids found so far, keyed by the parent's document id and the element's number. */
  private readonly known = new Map<string, number>();

  constructor(
    private readonly tabId: number,
    private readonly top: string,
    private readonly documents: Documents,
  ) {}

  /** Returns the engine's id for a Chrome frame id. The top frame keeps the id that it had under the debugger. */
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
    const found = await (index < 0 ? this.byPostMessage(parent, element, children) : this.byIndex(index, children));
    // Check the index again, because a frame may have been added or removed while the children were asked.
    if ((await indexOf()) !== index) throw gone();
    this.known.set(key, found);
    return found;
  }

  private byIndex(index: number, children: number[]): Promise<number> {
    const isAt = (index: number) => index < parent.length && parent[index] === window;
    return this.first(children, (child) => this.documents.run(child, isAt, index));
  }

  /**
   * Identifies a frame in a shadow root, which has no index, by posting it a token. Its page can see the message too.
   */
  private async byPostMessage(parent: Document, frame: Held, children: number[]): Promise<number> {
    const token = JSON.stringify({ surefoot: crypto.randomUUID() });
    const receives = (token: string, milliseconds: number) =>
      new Promise<boolean>((resolve) => {
        const signal = AbortSignal.timeout(milliseconds);
        signal.onabort = () => resolve(false);
        const onMessage = ({ data, source }: MessageEvent) =>
          data === token && source === window.parent && resolve(true);
        addEventListener("message", onMessage, { capture: true, signal });
      });
    // Post repeatedly, because there is no way to know when a child has started listening.
    const postToken = () => this.documents.ask(parent, "knock", { frame, token }).catch(() => {});
    const timer = setInterval(postToken, 100);
    try {
      return await this.first(children, (child) => this.documents.run(child, receives, token, MESSAGE_TIMEOUT_MS));
    } finally {
      clearInterval(timer);
    }
  }

  /** Returns the first child that passes `isIt`, without waiting for the rest, which may be stuck or forbid scripts. */
  private first(children: number[], isIt: (child: Document) => Promise<unknown>): Promise<number> {
    const answers = children.map(async (frameId) => {
      if (await isIt(await this.documents.in(frameId))) return frameId;
      throw gone();
    });
    return Promise.any(answers).catch(() => Promise.reject(gone()));
  }
}
