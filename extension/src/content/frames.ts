// A cross-origin frame cannot see its own element. It says where it is, the worker passes that on, and
// its parent finds the element. `postMessage` would be simpler, but the page could read and forge it.
import type { FramePlace } from "../messages";
import type { Target } from "../protocol";

type FrameElement = HTMLIFrameElement;

/** By Chrome's frame id, which lasts as long as the element does. */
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
  // A frame has come or gone since the child counted, so the index may be another's.
  if (siblings !== window.length) return undefined;
  const elements = document.querySelectorAll<FrameElement>("iframe, frame, object");
  return [...elements].find((element) => element.contentWindow === window[index]);
}

/** Gives up rather than guess between two that look the same. */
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
