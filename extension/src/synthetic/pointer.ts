// Pointer and mouse events, in the order that the browser fires them for a real mouse.
import { ancestry, BUBBLING, elementAt, isFrame, modifierKeys, Refusal } from "./dom";
import { type Drag, startDrag } from "./drag";
import { placeCaret } from "./editing";
import { focusNearest } from "./focus";
import { hold } from "./held";
import { dismissPopovers } from "./layers";
import type { Mouse, Outcome, Point } from "./messages";

/** The values of `MouseEvent.button` and `MouseEvent.buttons` for each mouse button. */
const BUTTONS: Record<string, [number, number]> = { left: [0, 1], middle: [1, 4], right: [2, 2] };
const MOUSE = { pointerId: 1, pointerType: "mouse", isPrimary: true };
const DRAG_THRESHOLD = 4;

interface Press {
  target: Element;
  at: Point;
  buttons: number;
  /** Whether the page cancelled `pointerdown`, which suppresses mouse events until the button is released. */
  isSilent: boolean;
  mayDrag: boolean;
  hasMoved: boolean;
  drag?: Drag;
}

/** The elements under the pointer, innermost first. */
let hovered: Element[] = [];
let press: Press | undefined;
let last: Point = { x: 0, y: 0 };

export async function mouse(mouse: Mouse): Promise<Outcome["onward"]> {
  if (mouse.type === "mouseWheel") throw new Refusal("turn the wheel");
  if (mouse.button && !BUTTONS[mouse.button]) throw new Refusal(`press the mouse's ${mouse.button} button`);
  const hit = elementAt(mouse);
  if (mouse.type === "mousePressed") press = undefined;
  const [button, buttons] = BUTTONS[mouse.button ?? ""] ?? [0, 0];
  const init = { ...position(mouse), ...modifierKeys(mouse.modifiers), buttons: press?.buttons ?? 0 };
  const movement = { movementX: mouse.x - last.x, movementY: mouse.y - last.y };
  last = mouse;
  if (!press?.drag) hover(hit, init);

  // While a button is held, events go to the frame in which it was pressed.
  const owner = press?.target ?? hit;
  if (isFrame(owner)) {
    if (mouse.type === "mousePressed") press = newPress(owner, mouse, buttons);
    if (mouse.type === "mouseReleased") press = undefined;
    return { to: hold(owner), input: { type: "mouse", mouse: { ...mouse, ...inside(owner, mouse) } } };
  }
  const detail = mouse.clickCount ?? 1;
  if (mouse.type === "mouseMoved") move(hit, mouse, { ...init, ...movement });
  else if (mouse.type === "mousePressed") await down(hit, mouse, { ...init, button, buttons, detail });
  else await up(hit, mouse, { ...init, button, buttons: 0, detail });
}

export function leave(): void {
  hover(null, position(last));
}

export function resetPointer(): void {
  hovered = [];
  press = undefined;
}

function hover(target: Element | null, init: MouseEventInit): void {
  if ((hovered[0] ?? null) === target) return;
  const [before, now] = [hovered.filter((element) => element.isConnected), ancestry(target)];
  hovered = now;
  const left = before.filter((element) => !now.includes(element));
  const entered = now.filter((element) => !before.includes(element)).reverse();
  const [going, coming] = [
    { ...init, relatedTarget: target },
    { ...init, relatedTarget: before[0] },
  ];
  const own = { bubbles: false, cancelable: false, composed: false };
  for (const kind of ["pointer", "mouse"]) {
    if (before[0]) fire(before[0], `${kind}out`, going);
    for (const element of left) fire(element, `${kind}leave`, { ...going, ...own });
    if (target) fire(target, `${kind}over`, coming);
    for (const element of entered) fire(element, `${kind}enter`, { ...coming, ...own });
  }
}

function move(hit: Element, at: Point, init: MouseEventInit): void {
  if (press && !press.hasMoved && Math.hypot(at.x - press.at.x, at.y - press.at.y) >= DRAG_THRESHOLD) {
    press.hasMoved = true;
    if (press.mayDrag) press.drag = startDrag(press.target, { ...init, ...position(press.at) });
    if (press.drag) fire(press.target, "pointercancel", { ...init, cancelable: false });
  }
  if (press?.drag) {
    press.drag.over(hit, init);
    return;
  }
  fire(pointerTarget(press, hit), "pointermove", { ...init, button: -1 });
  if (!press?.isSilent) fire(hit, "mousemove", init);
}

async function down(hit: Element, at: Point, init: MouseEventInit): Promise<void> {
  press = newPress(hit, at, init.buttons ?? 0);
  press.isSilent = !fire(hit, "pointerdown", { ...init, detail: 0 });
  // Let the page's microtasks run before the next event, as they do after a real event.
  await Promise.resolve();
  const target = hit.isConnected ? hit : elementAt(at);
  if (!press.isSilent && fire(target, "mousedown", init)) {
    await Promise.resolve();
    focusNearest(target);
    if (init.button === 0) placeCaret(target, at, init.detail ?? 1);
    press.mayDrag = init.button === 0;
  }
  if (init.button === 2) fire(target, "contextmenu", init);
}

async function up(hit: Element, at: Point, init: MouseEventInit): Promise<void> {
  // There may be no stored press, if the debugger sent a real one just before it was detached.
  const ended = press ?? newPress(hit, at, 0);
  press = undefined;
  if (ended.drag) return ended.drag.drop(hit, init);
  // Fire `pointerup` before closing popovers, so that the page core's input guard sees the page unchanged.
  if (fire(pointerTarget(ended, hit), "pointerup", { ...init, detail: 0 })) dismissPopovers(hit);
  await Promise.resolve();
  if (!ended.isSilent) fire(hit, "mouseup", init);
  await Promise.resolve();
  const pressed = ancestry(ended.target);
  const clicked = ancestry(hit).find((element) => pressed.includes(element));
  if (!clicked?.isConnected) return;
  fire(clicked, init.button === 0 ? "click" : "auxclick", init);
  await Promise.resolve();
  if (init.button === 0 && init.detail === 2) fire(clicked, "dblclick", init);
}

function newPress(target: Element, at: Point, buttons: number): Press {
  return { target, at, buttons, isSilent: false, mayDrag: false, hasMoved: false };
}

/**
 * Returns the target for pointer events. `setPointerCapture` has no effect on a synthetic pointer, so a drag is always
 * captured by the pressed element, as it is for touch input.
 */
function pointerTarget(press: Press | undefined, hit: Element): Element {
  return press?.hasMoved && press.target.isConnected ? press.target : hit;
}

/** Returns false if the page cancelled the event. */
function fire(target: Element, type: string, init: MouseEventInit): boolean {
  const isPlain = type.startsWith("mouse") || type === "dblclick";
  const all = { ...BUBBLING, ...MOUSE, pressure: init.buttons ? 0.5 : 0, ...init };
  return target.dispatchEvent(isPlain ? new MouseEvent(type, all) : new PointerEvent(type, all));
}

function position({ x, y }: Point): MouseEventInit {
  return { clientX: x, clientY: y, screenX: screenX + x, screenY: screenY + y };
}

/** Converts a point in this viewport to a frame's viewport, allowing for the frame's border, padding and scale. */
function inside(frame: HTMLElement, { x, y }: Point): Point {
  const [rect, style] = [frame.getBoundingClientRect(), getComputedStyle(frame)];
  // Layout sizes are whole numbers, so less than a pixel's difference is rounding.
  const scale = (drawn: number, laidOut: number) => (laidOut && Math.abs(drawn - laidOut) >= 1 ? drawn / laidOut : 1);
  return {
    x: (x - rect.x) / scale(rect.width, frame.offsetWidth) - frame.clientLeft - Number.parseFloat(style.paddingLeft),
    y: (y - rect.y) / scale(rect.height, frame.offsetHeight) - frame.clientTop - Number.parseFloat(style.paddingTop),
  };
}
