// A cross-origin frame cannot see its own `<iframe>` element. It reports its position, the service worker passes that
// to the parent document, and the parent finds the element. `postMessage` would be simpler, but the page could read and
// forge the message.
import type { FramePlace } from "../messages";
import type { Target } from "../protocol";

type FrameElement = HTMLIFrameElement;

/** The frame elements found so far, keyed by Chrome's frame id, which is stable for the element's lifetime. */
const children = new Map<number, FrameElement>();

export function place(): FramePlace {
  const siblings = Array.from({ length: parent.length }, (_, index) => parent[index]);
  return {
    index: siblings.indexOf(window),
    siblings: siblings.length,
    name: window.name,
    url: location.href,
    width: innerWidth,
    height: innerHeight,
  };
}

export function describeChild(frameId: number, child: FramePlace, testIdAttributes: string[]): Target | null {
  const element = children.get(frameId) ?? (child.index < 0 ? findInShadowRoots(child) : findByIndex(child));
  if (!element?.isConnected) return null;
  children.set(frameId, element);
  return surefoot.describeFrame(element, testIdAttributes);
}

function findByIndex({ index, siblings }: FramePlace): FrameElement | undefined {
  // A frame was added or removed since the child computed its index, so the index may now belong to another frame.
  if (siblings !== window.length) return undefined;
  const elements = document.querySelectorAll<FrameElement>("iframe, frame, object");
  return [...elements].find((element) => element.contentWindow === window[index]);
}

/** Finds a frame inside a shadow root by name, size and URL. Returns undefined if several match equally well. */
function findInShadowRoots({ name, url, width, height }: FramePlace): FrameElement | undefined {
  const known = new Set(children.values());
  let candidates = [...shadowFrames(document)].filter((element) => !known.has(element));
  const clues: ((element: FrameElement) => boolean)[] = [
    (element) => element.name === name,
    (element) => element.clientWidth === width && element.clientHeight === height,
    (element) => element.src === url,
  ];
  for (const clue of clues) {
    if (candidates.some(clue)) candidates = candidates.filter(clue);
  }
  return candidates.length === 1 ? candidates[0] : undefined;
}

function* shadowFrames(root: Document | ShadowRoot): Generator<FrameElement> {
  for (const element of root.querySelectorAll("*")) {
    if (root !== document && element instanceof HTMLIFrameElement) yield element;
    const shadow = element instanceof HTMLElement && chrome.dom.openOrClosedShadowRoot(element);
    if (shadow) yield* shadowFrames(shadow);
  }
}
