// Finds the chain of frames that contains a recorded document, by asking each parent to describe its child's element.
import type { RecorderOptions } from "../messages";
import type { Target } from "../protocol";
import { call, type Document, injectCore } from "./inject";
import { withTimeout } from "./problem";

const FIRST_LOOKUP_MS = 15_000;
const LATER_LOOKUP_MS = 2000;

/** A lookup fails if the parent gains or loses a frame meanwhile, or if our scripts are not injected there yet. */
const TRIES = 3;

/**
 * Tracks the frames that contain a document. It looks them up immediately, because a click may remove the frame, and
 * again on `refresh`, because a frame is often hidden when it loads. `current` resolves to null if the frames cannot be
 * identified.
 */
export function trackFrames(document: Document, options: RecorderOptions) {
  let latest = withTimeout(FIRST_LOOKUP_MS, ancestorFrames(document, options)).catch(() => null);
  return {
    current: () => latest,
    refresh() {
      const earlier = latest;
      latest = withTimeout(LATER_LOOKUP_MS, ancestorFrames(document, options)).catch(() => earlier);
    },
  };
}

export async function ancestorFrames(document: Document, options: RecorderOptions): Promise<Target[]> {
  const frames = await chrome.webNavigation.getAllFrames({ tabId: document.tabId });
  const links: Promise<Target>[] = [];
  for (let child = document; ; ) {
    const frame = frames?.find(({ documentId }) => documentId === child.documentId);
    if (!frame) throw new Error("The frame is gone.");
    if (!frame.parentDocumentId) return Promise.all(links);
    const parent = { tabId: document.tabId, documentId: frame.parentDocumentId };
    links.unshift(describe(parent, child, frame.frameId, options));
    child = parent;
  }
}

async function describe(parent: Document, child: Document, frameId: number, options: RecorderOptions) {
  for (let tries = 0; tries < TRIES; tries++) {
    if (tries > 0) await Promise.all([injectCore(parent), injectCore(child)]);
    const place = await call(child, () => globalThis.surefootRecorder?.place());
    if (!place) continue;
    const target = await call(
      parent,
      (frameId, place, names) => globalThis.surefootRecorder?.describeChild(frameId, place, names),
      frameId,
      place,
      options.testIdAttributes,
    );
    if (target) return target;
  }
  throw new Error("The frame's element was not found.");
}
