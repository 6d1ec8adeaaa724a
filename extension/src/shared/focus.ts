import { useLayoutEffect, useRef } from "preact/hooks";

/** Returns a ref whose element takes the focus when it mounts, if the previously focused element was just removed. */
export function useInheritedFocus<Element extends HTMLElement>() {
  const element = useRef<Element>(null);
  useLayoutEffect(() => {
    if (document.hasFocus() && document.activeElement === document.body) element.current?.focus();
  }, []);
  return element;
}
