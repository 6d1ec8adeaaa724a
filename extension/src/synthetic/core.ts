// Calls methods of the page core by name, so that no string is ever evaluated as code.
import { shadowRoot } from "./dom";
import { held, hold } from "./held";
import type { Requests } from "./messages";

type Call = Requests["call"];

const SEARCHING_METHODS = ["search", "count", "masks"];

export async function callCore({ method, values, byValue }: Call["fields"]): Promise<Call["result"]> {
  const work = Object.hasOwn(core(), method) ? core()[method] : undefined;
  if (!work) return { thrown: `it has no ${method}. Reload the page.` };
  try {
    if (SEARCHING_METHODS.includes(method)) openClosedRoots();
    const result = await work(...values.map((value) => ("held" in value ? held(value.held) : value.value)));
    return !byValue && typeof result === "object" && result !== null ? { held: hold(result) } : { value: result };
  } catch (error) {
    return { thrown: String(error) };
  }
}

/**
 * Gives the page core access to closed shadow roots. The core reports each possible shadow host only once, and a root
 * can contain more hosts, so this repeats until no new root is found.
 */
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
