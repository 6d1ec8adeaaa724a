// Forwards input from the top document, frame by frame, to the document that should receive it.
import type { Input, Outcome } from "../../../synthetic/messages";
import { cannot } from "../protocol";
import type { Document, Documents } from "./documents";
import type { Frames } from "./frames";

/** Limits how often input is forwarded. The Tab key can pass through many frames, but must not loop for ever. */
const MOST_HOPS = 100;

export class InputRouter {
  /** The documents that the pointer is in, outermost first. */
  private pointedAt: Document[] = [];

  constructor(
    private readonly documents: Documents,
    private readonly frames: Frames,
    private readonly onChooser: (document: Document, chooser: NonNullable<Outcome["chooser"]>) => void,
  ) {}

  async give(first: Input): Promise<object> {
    const path: Document[] = [];
    for (let [input, frameId] = [first, 0]; path.length < MOST_HOPS; ) {
      const document = await this.documents.in(frameId);
      path.push(document);
      const { onward, chooser } = await this.documents.ask(document, "input", { input });
      if (chooser) this.onChooser(document, chooser);
      if (!onward) {
        if (first.type === "mouse") this.pointAt(path);
        return {};
      }
      input = onward.input;
      const { to } = onward;
      frameId = await this.next(document, to);
    }
    throw cannot("follow the focus through this many frames");
  }

  private next(document: Document, to: number | "parent"): Promise<number> {
    if (to === "parent") return this.frames.parentOf(document);
    // Do not pass on "the document is gone": the engine would assume that the input was delivered, and it was not.
    return this.frames.shownBy(document, to).catch(() => Promise.reject(cannot("give input to this frame")));
  }

  private pointAt(path: Document[]): void {
    const left = this.pointedAt.filter((old) => !path.some(({ documentId }) => documentId === old.documentId));
    this.pointedAt = path;
    for (const document of left) this.documents.ask(document, "leave", {}).catch(() => {});
  }
}
