import http from "node:http";
import https from "node:https";

/**
 * Serves `pages` (path to HTML, or to a request handler) on loopback until the test ends.
 * Tests redesign a site by assigning to `site.pages`. `site.guard` sees each request first, and returns true if it has
 * answered. `tls` holds the options of an HTTPS server.
 *
 * Every HTML page loads /log.js, which defines `log(text)` and also logs the `data-log` of whatever is
 * clicked. `site.log` holds the entries, so the page says what happened and not our own report.
 */
export async function serve(t, pages, headers = {}, tls = undefined) {
  const site = { pages, headers, log: [] };
  const server = (tls ? https : http).createServer(tls ?? {}, async (request, response) => {
    if (site.guard?.(request, response)) return;
    const url = new URL(request.url, site.url);
    if (url.pathname === "/log") {
      site.log.push(url.searchParams.get("entry"));
      return response.end();
    }
    const page = url.pathname === "/log.js" ? LOGGER : site.pages[url.pathname];
    if (typeof page === "function") return page(request, response, url);
    if (page === undefined) return response.writeHead(404, { "content-type": "text/plain" }).end("Not found");
    const type = { js: "text/javascript", css: "text/css" }[url.pathname.split(".").pop()];
    response.writeHead(200, { "content-type": `${type ?? "text/html"}; charset=utf-8`, ...site.headers });
    response.end(type ? page : html(page));
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  t.after(() => server.close().closeAllConnections());
  site.url = `${tls ? "https" : "http"}://127.0.0.1:${server.address().port}`;
  // The browser treats this as a different site, so a frame from it runs in a process of its own.
  site.otherUrl = site.url.replace("127.0.0.1", "localhost");
  return site;
}

export function html(body) {
  return `<!doctype html><script src="/log.js"></script>${body}`;
}

// The request is synchronous so that entries keep their order and outlive a navigation.
const LOGGER = `
  function log(entry) {
    const request = new XMLHttpRequest();
    request.open("GET", "/log?entry=" + encodeURIComponent(entry), false);
    request.send();
  }
  addEventListener("click", (event) => {
    const marked = event.composedPath().find((node) => node.dataset?.log);
    if (marked) log(marked.dataset.log + (event.isTrusted ? "" : " (synthetic)"));
  });`;

/** Waits until `check` returns something truthy, and returns that. */
export async function until(what, check, timeout = 60_000) {
  const deadline = Date.now() + timeout;
  for (;;) {
    const result = await check();
    if (result) return result;
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${what}`);
    await new Promise((resolve) => setTimeout(resolve, 25));
  }
}
