import { useLayoutEffect, useState } from "preact/hooks";

/** Creates an observable value outside any component. Components that call `use` re-render when it changes. */
export function cell<Value>(value: Value) {
  const watchers = new Set<(value: Value) => void>();
  return {
    get: () => value,
    set(next: Value): void {
      value = next;
      for (const watcher of watchers) watcher(value);
    },
    use(): Value {
      const [, watcher] = useState(value);
      useLayoutEffect(() => {
        watchers.add(watcher);
        return () => void watchers.delete(watcher);
      }, []);
      return value;
    },
  };
}
