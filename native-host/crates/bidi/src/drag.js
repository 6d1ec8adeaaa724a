// Finishes an HTML5 drag in one frame. Firefox begins and moves such a drag with the protocol's mouse, but sends no
// `drop` and no `dragend` when the button is released.

/**
 * `watch` is called before the button is pressed. `read` gives the drag's data, if it began in this frame.
 * @param {"watch" | "read" | "finish"} phase
 * @param {[string, string][]} items
 */
// biome-ignore lint/correctness/noUnusedVariables: the driver calls it in the page.
function drag(phase, items) {
  /** @type {{ watched?: { stop: AbortController, source?: EventTarget, items?: string[][], over?: DragEvent, under?: EventTarget } }} */
  const holder = /** @type {any} */ (globalThis);
  if (phase === "watch") {
    holder.watched?.stop.abort();
    holder.watched = { stop: new AbortController() };
    const { watched } = holder;
    const options = { capture: true, signal: watched.stop.signal };
    /** @param {DragEvent} event */
    const copy = ({ dataTransfer: data }) => {
      watched.items = [...(data?.types ?? [])].map((type) => [type, data?.getData(type) ?? ""]);
    };
    /** @param {DragEvent} event */
    const begin = (event) => {
      [watched.source] = event.composedPath();
      // The data can be read only during this event, and any of the page's handlers may add to it or stop the event.
      for (const node of event.composedPath())
        node.addEventListener("dragstart", () => copy(event), { signal: watched.stop.signal });
    };
    /** @param {DragEvent} event */
    const move = (event) => Object.assign(watched, { over: event, under: event.composedPath()[0] });
    addEventListener("dragstart", begin, options);
    addEventListener("dragover", move, options);
    addEventListener("dragleave", () => Object.assign(watched, { under: undefined }), options);
    return null;
  }
  const { stop, source, over, under, items: own } = holder.watched ?? {};
  if (phase === "read") return own;
  stop?.abort();
  holder.watched = undefined;
  const dataTransfer = new DataTransfer();
  for (const [type, text] of items) dataTransfer.setData(type, text);
  const { clientX, clientY, screenX, screenY } = over ?? {};
  const details = { dataTransfer, clientX, clientY, screenX, screenY, bubbles: true, cancelable: true, composed: true };
  // As with a real drop, a place takes it only if it has cancelled the last `dragover`.
  const isTaken = over?.defaultPrevented && under;
  if (isTaken || !under) dataTransfer.dropEffect = "move";
  under?.dispatchEvent(new DragEvent(isTaken ? "drop" : "dragleave", details));
  source?.dispatchEvent(new DragEvent("dragend", details));
  return null;
}
