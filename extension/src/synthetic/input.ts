// Dispatches one input event in this document, or reports which frame it must be forwarded to.
import { focused, isFrame } from "./dom";
import { insertText } from "./editing";
import { announceFocus, moveTabFocus } from "./focus";
import { hold } from "./held";
import { key } from "./keys";
import type { Input, Outcome } from "./messages";
import { mouse } from "./pointer";

export async function giveInput(input: Input): Promise<Outcome> {
  let chooser: Outcome["chooser"];
  const onClick = (event: Event) => {
    const [field] = event.composedPath();
    if (!(field instanceof HTMLInputElement) || field.type !== "file") return;
    event.preventDefault();
    chooser = { input: hold(field), isMultiple: field.multiple };
  };
  addEventListener("click", onClick, true);
  try {
    announceFocus();
    const onward = await dispatch(input);
    announceFocus();
    // A form is submitted in a later task. Wait for it, so that the engine learns of the submission before this reply.
    await nextTask();
    return { onward, chooser };
  } finally {
    removeEventListener("click", onClick, true);
  }
}

async function dispatch(input: Input): Promise<Outcome["onward"]> {
  if (input.type === "mouse") return mouse(input.mouse);
  if (input.type === "tab") return moveTabFocus(input.from === "child" ? focused() : null, input.backwards);
  const target = focused();
  if (isFrame(target)) return { to: hold(target), input };
  if (input.type === "key") return key(input.key);
  insertText(input.text);
}

/** Waits for the next task. It uses a message channel, because timers are throttled in a background tab. */
function nextTask(): Promise<unknown> {
  const { port1, port2 } = new MessageChannel();
  return new Promise((resolve) => {
    port1.onmessage = resolve;
    port2.postMessage(null);
  }).finally(() => port1.close());
}
