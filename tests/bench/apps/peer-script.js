// A flow's moves as a plain Playwright script would make them: with `fill`, and without a person's pauses.
// usage: node peer-script.js JSON
import { chromium } from "playwright-core";
import { moveOn } from "./person.js";

const { executablePath, url, locale, moves } = JSON.parse(process.argv[2]);
const browser = await chromium.launch({ executablePath });
const context = await browser.newContext({ viewport: { width: 1400, height: 900 }, locale });
context.setDefaultTimeout(15_000);
let page = await context.newPage();
await page.goto(url);
const find = (selector) => page.locator(selector).filter({ visible: true }).first();

async function typeInto(element, { text, position, clear, wait }) {
  // A list that filters as one types listens for keys.
  if (!wait && (await element.evaluate((it) => it.matches("input, textarea") && !it.readOnly)))
    return element.fill(text);
  await element.click({ position });
  if (clear) await page.keyboard.press("Control+A");
  await page.keyboard.type(text);
  // Without this, Wagtail saves the page before its editor has handed over the text.
  if (await element.evaluate((it) => it.isContentEditable)) await page.waitForTimeout(300);
}

const ACTIONS = {
  hover: ({ at, position }) => find(at).hover({ position }),
  click: ({ at, position, button }) => find(at).click({ position, button }),
  doubleClick: ({ at, position }) => find(at).dblclick({ position }),
  press: ({ key }) => page.keyboard.press(key),
  keys: ({ text }) => page.keyboard.type(text),
  type: (move) => typeInto(find(move.at), move),
  select: ({ at, text }) => find(at).pressSequentially(text),
  wheel: async ({ at, position, right = 0, down = 0 }) => {
    await find(at).hover({ position });
    await page.mouse.wheel(right, down);
  },
  drag: ({ at, to, position, toPosition }) =>
    find(at).dragTo(find(to), { sourcePosition: position, targetPosition: toPosition, steps: 10, force: true }),
  check: ({ at }) => at && find(at).waitFor(),
};

for (const move of moves.map((it) => moveOn("recorded", it)).filter(Boolean)) {
  const opened = move.opensTab && context.waitForEvent("page");
  await ACTIONS[move.do](move);
  if (opened) page = await opened;
  await page.waitForLoadState();
  if (move.wait) await find(move.wait).waitFor();
  // A pause that the flow names is one that the application needs, such as a filter's delay.
  if (move.pause) await page.waitForTimeout(move.pause);
}
await browser.close();
