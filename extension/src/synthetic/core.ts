// Calls the page core by a method's name, so that no text is ever run as code.
import { shadowRoot } from "./dom";
import { held, hold } from "./held";
import type { Requests } from "./messages";

type Call = Requests["call"];

const LOOKS_EVERYWHERE = ["search", "count", "masks"];

export async function callCore({ method, values, byValue }: Call["fields"]): Promise<Call["result"]> {
  const work = Object.hasOwn(core(), method) ? core()[method] : undefined;
  if (!work) return { thrown: `it has no ${method}. Reload the page.` };
  try {
    if (LOOKS_EVERYWHERE.includes(method)) openClosedRoots();
    const result = await work(...values.map((value) => ("held" in value ? held(value.held) : value.value)));
    return !byValue && typeof result === "object" && result !== null ? { held: hold(result) } : { value: result };
  } catch (error) {
    return { thrown: String(error) };
  }
}

/** The core names each possible host once, and a root can hold further hosts. */
function openClosedRoots(): void {
  for (;;) {
    const roots = ((core().suspects?.(true) ?? []) as Element[]).flatMap((host) => shadowRoot(host) ?? []);
    if (roots.length === 0) return;
    for (const root of roots) core().adoptRoot?.(root);
  }
}

function core() {
  return surefoot as unknown as Record<string, (...values: unknown[]) => unknown>;
}
