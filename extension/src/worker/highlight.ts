// Outlines a step's target in the tab beside the panel.
import { call, type Document, documentsOf, injectCore } from "./inject";
import { withDraft } from "./journal";
import { withTimeout } from "./problem";
import { state } from "./state";
import { originOf } from "./tabs";

const ANSWER_MS = 3000;

let outlined: Document | undefined;
let latest = 0;
let queue = Promise.resolve();

/**
 * Outlines a step's target, or removes the outline if `step` is null. The pointer passes over many steps quickly, so a
 * queued call is skipped if a newer one has arrived.
 */
export function highlight(tabId: number, step: string | null): Promise<void> {
  const turn = ++latest;
  // Errors are ignored, because a missing outline is not worth an alert.
  queue = queue.then(() => (turn === latest ? withTimeout(ANSWER_MS, move(tabId, step)) : undefined)).catch(() => {});
  return queue;
}

export function removeHighlight(): Promise<void> {
  return highlight(chrome.tabs.TAB_ID_NONE, null);
}

async function move(tabId: number, step: string | null): Promise<void> {
  const old = outlined;
  outlined = undefined;
  if (old) await outline(old, []).catch(() => {});
  if (step === null || state.picking || state.activity.type === "replaying") return;

  const target = await withDraft((host) => host.request("target", { step }));
  const documents = await documentsOf(tabId);
  // Do not inject scripts into a tab whose site the flow does not use.
  if (!target || !documents.some(({ depth, url }) => depth === 0 && target.sites.includes(originOf(url)))) return;
  const atDepth = documents.filter(({ depth }) => depth === target.depth);
  const atAddress = atDepth.filter(({ url }) => url.includes(target.frameLink));
  for (const document of atAddress.length > 0 ? atAddress : atDepth) {
    // Try without injecting first, because the page core is large and is usually there already.
    const isFound =
      (await outline(document, target.selectors)) ??
      (await injectCore(document).then(() => outline(document, target.selectors)));
    if (isFound) {
      outlined = document;
      return;
    }
  }
}

function outline(document: Document, selectors: object[]) {
  return call(document, (selectors) => globalThis.surefootRecorder?.outline?.(selectors), selectors);
}
