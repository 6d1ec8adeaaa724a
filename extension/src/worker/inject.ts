// Puts the recorder into one document's isolated world, and calls it there.
import type { RecorderOptions } from "../messages";
import type { Viewport } from "../protocol";

export interface Document {
  tabId: number;
  documentId: string;
}

/** Harmless in a document that is already being recorded. */
export async function startRecorder(document: Document, options: RecorderOptions): Promise<Viewport> {
  // A page's Content-Security-Policy can forbid wasm, and then the first core defines nothing.
  for (const files of [["core-wasm.js", "content.js"], ["core-js.js"]]) {
    await chrome.scripting.executeScript({ ...into(document), files });
    const viewport = await call(document, (options) => surefootRecorder.start(options), options);
    if (viewport) return viewport;
  }
  throw new Error("The recorder did not start.");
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
