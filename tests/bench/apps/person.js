// Plays a flow's moves with real mouse and key input, at a person's pace. See applications/index.js for the moves.
import { setTimeout as sleep } from "node:timers/promises";

const isByVersion = (value) => typeof value === "object" && ("recorded" in value || "later" in value);

/** Returns the move as it is made on this version, or undefined if it is not made there. */
export function moveOn(version, move) {
  if (move.only && move.only !== version) return undefined;
  const entries = Object.entries(move).map(([name, value]) => [name, isByVersion(value) ? value[version] : value]);
  return Object.fromEntries(entries);
}

export class Person {
  /** `pick(command, click)` adds a check to the recording. Without it, checks are only looked at. */
  constructor(page, pick) {
    this.page = page;
    this.pick = pick;
  }

  /** Waits for the first visible element that the selector matches, and returns its locator. */
  async find(selector) {
    const element = this.page.locator(selector).filter({ visible: true }).first();
    await element.waitFor({ timeout: 40_000 });
    return element;
  }

  async make(move) {
    const { mouse, keyboard } = this.page;
    const opened = move.opensTab && this.page.context().waitForEvent("page");
    const type = () => keyboard.type(move.text, { delay: 35 });
    const ACTIONS = {
      hover: () => this.pointAt(move.at, move.position),
      click: () => this.click(move),
      doubleClick: () => this.click(move, 2),
      press: () => keyboard.press(move.key),
      keys: type,
      type: async () => {
        await this.click(move);
        await sleep(150);
        if (move.clear) await keyboard.press("Control+A");
        await type();
      },
      select: async () => {
        await (await this.pointAt(move.at)).focus();
        await type();
      },
      wheel: async () => {
        await this.pointAt(move.at, move.position);
        await mouse.wheel(move.right ?? 0, move.down ?? 0);
      },
      drag: async () => {
        await this.pointAt(move.at, move.position);
        const end = await pointIn(await this.find(move.to), move.toPosition);
        await mouse.down();
        await sleep(120);
        await mouse.move(...end, { steps: 14 });
        await sleep(300);
        await mouse.up();
      },
      check: async () => {
        if (move.at) await this.find(move.at);
        await this.pick?.(move.command, move.at && (() => this.click(move)));
      },
    };
    await ACTIONS[move.do]();
    if (opened) this.page = await opened;
    await sleep(move.pause ?? 450);
    await this.page.waitForLoadState();
    if (move.wait) await this.find(move.wait);
  }

  async pointAt(selector, position) {
    const element = await this.find(selector);
    await element.scrollIntoViewIfNeeded();
    await this.page.mouse.move(...(await pointIn(element, position)), { steps: 4 });
    await sleep(250);
    return element;
  }

  async click({ at, position, button, repeatsIfHeld }, times = 1) {
    const element = await this.pointAt(at, position);
    // On a busy machine the pause below can last long enough for such a button to repeat.
    if (repeatsIfHeld) return this.page.mouse.click(...(await pointIn(element, position)));
    for (let clickCount = 1; clickCount <= times; clickCount++) {
      await this.page.mouse.down({ clickCount, button });
      await sleep(45);
      await this.page.mouse.up({ clickCount, button });
    }
  }
}

async function pointIn(element, position) {
  const { x, y, width, height } = await element.boundingBox();
  return [x + (position?.x ?? width / 2), y + (position?.y ?? height / 2)];
}
