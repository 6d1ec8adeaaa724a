// Injects the page core into one document's isolated world, and calls functions there.

export interface Document {
  tabId: number;
  documentId: string;
}

/** Injects the page core and the content script. They add no event listeners until they are asked to. */
export async function injectCore(document: Document): Promise<void> {
  // A page's Content-Security-Policy can forbid wasm. Then core-wasm.js defines nothing, and core-js.js is used.
  const isInjected = () =>
    call(document, () => ["surefoot", "surefootRecorder"].every((name) => Object.hasOwn(globalThis, name)));
  for (const files of [["core-wasm.js", "content.js"], ["core-js.js"]]) {
    await chrome.scripting.executeScript({ ...into(document), files });
    if (await isInjected()) return;
  }
  throw new Error("The page core did not start.");
}

/** Returns a tab's active documents, each with its frame nesting depth (0 for the top document). */
export async function documentsOf(tabId: number): Promise<(Document & { url: string; depth: number })[]> {
  const frames = (await chrome.webNavigation.getAllFrames({ tabId }).catch(() => null)) ?? [];
  const depthOf = (id: string | undefined): number =>
    id ? 1 + depthOf(frames.find(({ documentId }) => documentId === id)?.parentDocumentId) : 0;
  return frames
    .filter(({ documentLifecycle }) => documentLifecycle === "active")
    .map(({ documentId, url, parentDocumentId }) => ({ tabId, documentId, url, depth: depthOf(parentDocumentId) }));
}

/** Calls `func` in the document. It is sent as source text, so it can use only its arguments and the globals there. */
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
