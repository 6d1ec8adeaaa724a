// Puts the page core into one document's isolated world, and calls it there.

export interface Document {
  tabId: number;
  documentId: string;
}

/** It listens to nothing until it is told to. */
export async function enter(document: Document): Promise<void> {
  // A page's Content-Security-Policy can forbid wasm, and then the first core defines nothing.
  const isEntered = () =>
    call(document, () => ["surefoot", "surefootRecorder"].every((name) => Object.hasOwn(globalThis, name)));
  for (const files of [["core-wasm.js", "content.js"], ["core-js.js"]]) {
    await chrome.scripting.executeScript({ ...into(document), files });
    if (await isEntered()) return;
  }
  throw new Error("The page core did not start.");
}

/** The documents that a tab shows, each with how many frames deep it is. */
export async function documentsOf(tabId: number): Promise<(Document & { url: string; depth: number })[]> {
  const frames = (await chrome.webNavigation.getAllFrames({ tabId }).catch(() => null)) ?? [];
  const depthOf = (id: string | undefined): number =>
    id ? 1 + depthOf(frames.find(({ documentId }) => documentId === id)?.parentDocumentId) : 0;
  return frames
    .filter(({ documentLifecycle }) => documentLifecycle === "active")
    .map(({ documentId, url, parentDocumentId }) => ({ tabId, documentId, url, depth: depthOf(parentDocumentId) }));
}

/** `func` is sent as source text, so it can use only its arguments and that world's globals. */
export async function call<Args extends unknown[], Result>(
  document: Document,
  func: (...args: Args) => Result,
  ...args: Args
) {
  const [injection] = await chrome.scripting.executeScript({ ...into(document), func, args });
  return injection?.result;
}

function into({ tabId, documentId }: Document) {
  return { target: { tabId, documentIds: [documentId] }, injectImmediately: true };
}
