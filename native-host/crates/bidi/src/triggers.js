// Tells the driver the call stack of each request that a page's script makes. Firefox's own events have none.

/** @param {(text: string) => void} send */
// biome-ignore lint/correctness/noUnusedVariables: the driver calls it in the page.
function reportCallers(send) {
  /** @type {(method: unknown, address: unknown) => void} */
  const report = (method, address) => {
    const url = URL.parse(String(address), document.baseURI)?.href.split("#")[0];
    const isCallback = window.event?.target instanceof XMLHttpRequest;
    send(`${String(method).toUpperCase()} ${url}\n${isCallback}\n${new Error().stack}`);
  };
  /** @type {(owner: any, name: string, before: (self: any, values: any[]) => void) => void} */
  const watch = (owner, name, before) => {
    owner[name] = new Proxy(owner[name], {
      apply(target, self, values) {
        try {
          before(self, values);
        } catch {
          // The browser's own function says what is wrong with the arguments.
        }
        return Reflect.apply(target, self, values);
      },
    });
  };
  const opened = new WeakMap();
  watch(window, "fetch", (_, [input, options]) => report(options?.method ?? input.method ?? "GET", input.url ?? input));
  watch(XMLHttpRequest.prototype, "open", (self, values) => opened.set(self, values));
  watch(XMLHttpRequest.prototype, "send", (self) => report(opened.get(self)[0], opened.get(self)[1]));
}
