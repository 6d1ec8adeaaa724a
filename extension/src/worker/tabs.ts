// Which pages the browser lets an extension work on.
import { messageOf, Problem } from "./problem";

const NEW_TAB = /^(chrome|edge|chrome-search):\/\/(newtab|new-tab-page|new-tab-page-third-party|local-ntp)\//;

/**
 * Returns a tab's top document, or throws if extensions may not access it. An empty tab has no `documentId`: it has
 * nothing to record, but a recording can start there.
 */
export async function topDocument(tabId: number) {
  const frame = await chrome.webNavigation.getFrame({ tabId, frameId: 0 });
  const url = frame?.url || "about:blank";
  const isNewTab = NEW_TAB.test(url);
  const isEmpty = isNewTab || url === "about:blank" || Boolean(frame?.errorOccurred);
  if (!isEmpty && !/^(https?|file):/.test(url)) throw closedPage();
  if (url.startsWith("file:") && !(await chrome.extension.isAllowedFileSchemeAccess())) {
    throw new Problem({
      message: "The browser does not let Surefoot work on local files.",
      remedy: 'Turn on "Allow access to file URLs" in Surefoot\'s details on the Extensions page.',
    });
  }
  return { url, isNewTab, documentId: isEmpty ? undefined : frame?.documentId };
}

export async function urlOf(tabId: number): Promise<string> {
  return (await chrome.webNavigation.getFrame({ tabId, frameId: 0 }).catch(() => null))?.url ?? "";
}

export function refusedScript(error: unknown): Problem {
  return new Problem({
    message: `Surefoot cannot work on this page. ${messageOf(error)}`,
    remedy: "Close any dialog on the page, and check that Surefoot has access to this site on the Extensions page.",
  });
}

function closedPage(): Problem {
  return new Problem({
    message: "The browser does not let extensions work on this page.",
    remedy: "Switch to your application's tab, or to a new tab, and try again.",
  });
}

export function originOf(url: string): string {
  return URL.canParse(url) ? new URL(url).origin : "";
}
