// The view and its filters are in the address's fragment, so that Back, reload and bookmarks work.
import { cell } from "./cell";
import { signIn, tokenIn } from "./session";

export type Query = Record<string, string | undefined>;
type Parameters = Record<string, string | number | null | undefined>;

export const address = cell({ view: "", id: "", query: {} as Query });

export function followAddress(): void {
  const read = () => {
    const token = tokenIn(location.hash);
    if (token !== null) {
      // When a sign-in link is pasted into an open dashboard, stay on the current view.
      const { view, id, query } = address.get();
      history.replaceState(null, "", link(id ? `${view}/${id}` : view, query));
      signIn(token);
    }
    const [, view = "", id = "", search = ""] = location.hash.match(/^#\/(\w*)\/?([\w-]*)\??(.*)/) ?? [];
    address.set({ view, id, query: Object.fromEntries(new URLSearchParams(search)) });
  };
  addEventListener("hashchange", read);
  read();
}

export function link(path: string, parameters: Parameters = {}): string {
  return withQuery(`#/${path}`, parameters);
}

export function go(path: string, parameters: Parameters = {}): void {
  location.hash = link(path, parameters);
}

/** Appends a query string to `path`, omitting empty parameters. */
export function withQuery(path: string, parameters: Parameters): string {
  const given = Object.entries(parameters).flatMap(([name, value]) => (value ? [[name, String(value)]] : []));
  return given.length > 0 ? `${path}?${new URLSearchParams(given)}` : path;
}
