import { useLayoutEffect, useRef } from "preact/hooks";

/** Gives an element the focus when it appears, if whatever had the focus has just gone. */
export function useInheritedFocus<Element extends HTMLElement>() {
  const element = useRef<Element>(null);
  useLayoutEffect(() => {
    if (document.hasFocus() && document.activeElement === document.body) element.current?.focus();
  }, []);
  return element;
}
