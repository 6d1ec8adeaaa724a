// The window in which `surefoot record` shows a VNC server. The host calls `exchange` many times a second.

interface Point {
  x: number;
  y: number;
}

const BUTTONS = ["left", "middle", "right"];
const MODIFIERS = ["Control", "Alt", "Meta", "Shift"];
const SILENT = [...MODIFIERS, "AltGraph", "CapsLock", "NumLock", "Dead", "Unidentified", "Process"];

const canvas = document.createElement("canvas");
const pendingInput: { at: Point; touch?: object }[] = [];
let at: Point = { x: 0, y: 0 };

document.title = "Surefoot is recording";
document.body.style.cssText = "margin: 0; height: 100vh; display: grid; place-items: center; background: #1c1d20";
canvas.style.cssText = "max-width: 100vw; max-height: 100vh";
document.body.append(canvas);

function queueInput(event: Event, touch?: object): void {
  event.preventDefault();
  if (event instanceof MouseEvent) {
    const { left, top, width, height } = canvas.getBoundingClientRect();
    const within = (share: number, pixels: number) => Math.min(Math.max(Math.floor(share * pixels), 0), pixels - 1);
    at = {
      x: within((event.clientX - left) / width, canvas.width),
      y: within((event.clientY - top) / height, canvas.height),
    };
  }
  pendingInput.push(touch ? { at, touch: { ...touch, at } } : { at });
}

/** Returns the modifier keys that are held. AltGr only types a character, though Windows reports it as Control+Alt. */
function modifiers(event: MouseEvent | KeyboardEvent): string[] {
  return event.getModifierState("AltGraph") ? [] : MODIFIERS.filter((name) => event.getModifierState(name));
}

canvas.onmousedown = (event) =>
  queueInput(event, { type: "down", button: BUTTONS[event.button] ?? "left", modifiers: modifiers(event) });
addEventListener("mousemove", (event) => queueInput(event));
addEventListener("mouseup", (event) => queueInput(event, { type: "up" }));
addEventListener("contextmenu", (event) => event.preventDefault());
canvas.onwheel = (event) => {
  const isAcross = Math.abs(event.deltaX) > Math.abs(event.deltaY);
  queueInput(event, {
    type: "wheel",
    right: isAcross ? Math.sign(event.deltaX) : 0,
    down: isAcross ? 0 : Math.sign(event.deltaY),
  });
};
addEventListener("keydown", (event) => {
  if (!SILENT.includes(event.key)) queueInput(event, { type: "key", key: event.key, modifiers: modifiers(event) });
});

async function exchange(picture: string | null): Promise<typeof pendingInput> {
  if (picture) {
    const image = Object.assign(new Image(), { src: picture });
    await image.decode();
    Object.assign(canvas, { width: image.width, height: image.height }).getContext("2d")?.drawImage(image, 0, 0);
  }
  return pendingInput.splice(0);
}

Object.assign(globalThis, { exchange });

export {};
