// Simulates HTML drag and drop, which the browser starts only for a real mouse.
import { ancestry, BUBBLING, isFrame, Refusal } from "./dom";

export interface Drag {
  over(target: Element, init: MouseEventInit): void;
  drop(target: Element, init: MouseEventInit): void;
}

/** Starts a drag. Returns undefined if the element is not draggable or the page cancels `dragstart`. */
export function startDrag(pressed: Element, init: MouseEventInit): Drag | undefined {
  const source = ancestry(pressed).find((element) => element instanceof HTMLElement && element.draggable);
  if (!source) return undefined;
  const dataTransfer = new DataTransfer();
  const address = source instanceof HTMLAnchorElement ? source.href : source instanceof HTMLImageElement && source.src;
  if (address) for (const type of ["text/uri-list", "text/plain"]) dataTransfer.setData(type, address);

  /** Returns whether the page cancelled the event, which is how it accepts a drop. */
  const fire = (target: Element, type: string, init: MouseEventInit) =>
    !target.dispatchEvent(new DragEvent(type, { ...BUBBLING, ...init, dataTransfer }));
  if (fire(source, "dragstart", init)) return undefined;

  let current: Element | undefined;
  const over = (target: Element, init: MouseEventInit) => {
    fire(source, "drag", init);
    if (target !== current) {
      fire(target, "dragenter", { ...init, relatedTarget: current });
      if (current) fire(current, "dragleave", { ...init, relatedTarget: target, cancelable: false });
      current = target;
    }
    return fire(target, "dragover", init);
  };
  return {
    over,
    drop(target, init) {
      const { clientX: x = 0, clientY: y = 0 } = init;
      const isElsewhere = isFrame(target) || x < 0 || y < 0 || x > innerWidth || y > innerHeight;
      if (!isElsewhere) fire(target, over(target, init) ? "drop" : "dragleave", init);
      fire(source, "dragend", { ...init, cancelable: false });
      if (isElsewhere) throw new Refusal("drag from one frame into another");
    },
  };
}
