// Keeps track of what has been typed into the flow's forms and is not applied yet, so that no command overtakes it.
import { useEffect, useState } from "preact/hooks";

/** Each function applies what one form holds, and returns whether the host took it. */
const forms = new Set<() => Promise<boolean>>();
const watchers = new Set<() => void>();

/** Notes a form with typed text, until the returned function is called. */
export function noteTyped(apply: () => Promise<boolean>): () => void {
  const notify = () => {
    for (const watcher of watchers) watcher();
  };
  forms.add(apply);
  notify();
  return () => {
    forms.delete(apply);
    notify();
  };
}

/** Returns false if a form was refused, which that form then shows. */
export async function applyTyped(): Promise<boolean> {
  return (await Promise.all([...forms].map((apply) => apply()))).every(Boolean);
}

export function useHasTyped(): boolean {
  const [hasTyped, setHasTyped] = useState(forms.size > 0);
  useEffect(() => {
    const watcher = () => setHasTyped(forms.size > 0);
    watchers.add(watcher);
    return () => void watchers.delete(watcher);
  }, []);
  return hasTyped;
}
