// Outlines a step's target in the tab beside the panel.
import { call, type Document, documentsOf, enter } from "./inject";
import { withDraft } from "./journal";
import { within } from "./problem";
import { state } from "./state";
import { originOf } from "./tabs";

const ANSWER_MS = 3000;

let outlined: Document | undefined;
let latest = 0;
let queue = Promise.resolve();

/** With no step it removes the outline. The pointer passes over many steps, and only the last one counts. */
export function highlight(tabId: number, step: string | null): Promise<void> {
  const turn = ++latest;
  // An outline is a courtesy, so a page that refuses it is not worth an alert.
  queue = queue.then(() => (turn === latest ? within(ANSWER_MS, move(tabId, step)) : undefined)).catch(() => {});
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
  // A tab that has nothing to do with the flow is left alone.
  if (!target || !documents.some(({ depth, url }) => depth === 0 && target.sites.includes(originOf(url)))) return;
  const atDepth = documents.filter(({ depth }) => depth === target.depth);
  const atAddress = atDepth.filter(({ url }) => url.includes(target.frameLink));
  for (const document of atAddress.length > 0 ? atAddress : atDepth) {
    // It is mostly entered already, and the page core is large.
    const isFound =
      (await outline(document, target.selectors)) ??
      (await enter(document).then(() => outline(document, target.selectors)));
    if (isFound) {
      outlined = document;
      return;
    }
  }
}

function outline(document: Document, selectors: object[]) {
  return call(document, (selectors) => globalThis.surefootRecorder?.outline?.(selectors), selectors);
}
