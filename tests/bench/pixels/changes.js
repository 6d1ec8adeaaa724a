// Runs in the page: picks a control, and changes the page around it.

const CONTROLS = "a[href], button, input:not([type=hidden]), select, textarea";
const OTHER_WORDS = ["Archive", "Approve", "Suspend", "Transfer", "Unlink"];
let target;

/** Returns the control's visible box. For a Material UI text field, that is the box of the input's parent. */
function boxOf(element) {
  const drawn = element.matches(".MuiInputBase-input") ? element.parentElement : element;
  const { x, y, width, height } = drawn.getBoundingClientRect();
  return { x, y, width, height };
}

function isInView(element) {
  const { x, y, width, height } = boxOf(element);
  const hit = document.elementFromPoint(x + width / 2, y + height / 2);
  const isOnTop = hit && (element.contains(hit) || element.labels?.[0]?.contains(hit));
  const shows =
    element.matches("input, select, textarea") || element.textContent.trim() || element.querySelector("svg");
  return (
    width > 8 &&
    height > 8 &&
    x >= 0 &&
    y >= 0 &&
    x + width <= innerWidth &&
    y + height <= innerHeight &&
    isOnTop &&
    shows
  );
}

/** Picks a visible control and returns its box, or undefined if there is none. `at` is a random number from 0 to 1. */
export function pick(at) {
  const all = [...document.querySelectorAll(CONTROLS)].filter(isInView);
  // Group similar table controls, so that a long table does not dominate the sample.
  const kindOf = (element) =>
    element.closest("td") ? element.textContent.replace(/\d/g, "") + element.closest("td").cellIndex : element;
  const kinds = Map.groupBy(all, kindOf);
  const group = [...kinds.values()][Math.floor(at * kinds.size)];
  target = group?.[Math.floor(((at * kinds.size) % 1) * group.length)];
  return (
    target && {
      ...boxOf(target),
      index: [...document.querySelectorAll(CONTROLS)].indexOf(target),
      html: target.outerHTML.slice(0, 90),
    }
  );
}

export function pickAgain(index) {
  target = document.querySelectorAll(CONTROLS)[index];
}

/** Returns the boxes in which a click is correct: the control's, and those of other links to the same URL. */
export function rightBoxes() {
  const isTwin = (link) =>
    link === target || (link.href && link.href === target.href && !link.getAttribute("href").startsWith("#"));
  const right = [...document.querySelectorAll(CONTROLS)].filter(isTwin).filter(isInView);
  return { isInView: target.isConnected && isInView(target), boxes: right.map(boxOf) };
}

/**
 * Returns the nearest of the target and its ancestors that has similar siblings, such as a row, field or section.
 * `skip` goes that many matches further out.
 */
function unit(skip = 0) {
  const units = [];
  for (let part = target; part && part !== document.body; part = part.parentElement) {
    const isAlike = (other) =>
      other !== part && other.tagName === part.tagName && (other.matches(CONTROLS) || other.querySelector(CONTROLS));
    if (!part.matches("td, th") && [...part.parentElement.children].some(isAlike)) units.push(part);
  }
  return units[Math.min(skip, units.length - 1)];
}

export const CHANGES = {
  font(at) {
    const fonts = ["DejaVu Serif", "Liberation Serif", "Liberation Mono", "DejaVu Sans Condensed", "Liberation Sans"];
    const others = fonts.filter((font) => !getComputedStyle(target).fontFamily.includes(font));
    for (const element of document.querySelectorAll("body, body *")) {
      element.style.setProperty("font-family", `"${others[Math.floor(at * others.length)]}"`, "important");
    }
  },
  /** Applies a dark theme instead of inverting: backgrounds turn dark grey, and text and borders lose some contrast. */
  dark() {
    const darken = (colour, from, to) =>
      `oklch(from ${colour} calc(${from} + ${to - from} * l) calc(c * 0.8) h / alpha)`;
    const elements = [...document.querySelectorAll("html, body, body *")];
    const styles = elements.map((element) => {
      const { color, backgroundColor, borderTopColor, borderBottomColor, fill } = getComputedStyle(element);
      return {
        color: darken(color, 0.95, 0.18),
        "background-color": element === document.documentElement ? "#1c1d20" : darken(backgroundColor, 0.9, 0.23),
        "border-color": darken(borderBottomColor ?? borderTopColor, 0.9, 0.3),
        fill: fill.startsWith("rgb") ? darken(fill, 0.95, 0.18) : fill,
        "color-scheme": "dark",
        transition: "none",
      };
    });
    for (const [at, element] of elements.entries()) {
      for (const [name, value] of Object.entries(styles[at])) element.style.setProperty(name, value, "important");
    }
  },
  move(at) {
    document.body.insertAdjacentHTML(
      "afterbegin",
      `<p style="padding:${10 + at * 50}px">Maintenance is planned for the weekend.</p>`,
    );
    document.body.style.marginLeft = `${Math.round(37 + at * 300)}px`;
  },
  reorder(at) {
    const part = unit(at < 0.5 ? 0 : 1);
    const siblings = [...(part?.parentElement.children ?? [])].filter(
      (other) => other.tagName === part.tagName && (other.matches(CONTROLS) || other.querySelector(CONTROLS)),
    );
    const other =
      siblings[(siblings.indexOf(part) + 1 + (Math.floor(at * 97) % (siblings.length - 1))) % siblings.length];
    if (!other) return;
    const mark = document.createComment("");
    part.replaceWith(mark);
    other.replaceWith(part);
    mark.replaceWith(other);
  },
  removeControl: () => (target.closest(".MuiTextField-root, .MuiCheckbox-root") ?? target).remove(),
  removeUnit: (at) => (unit(at < 0.5 ? 0 : 1) ?? target).remove(),
  otherWords(at) {
    const words = OTHER_WORDS.filter((word) => !target.textContent?.includes(word));
    const word = words[Math.floor(at * words.length)];
    if (!target.matches("a, button") || !target.textContent.trim()) return CHANGES.removeUnit(at);
    const other = target.cloneNode();
    other.style.minWidth = `${target.offsetWidth}px`;
    other.removeAttribute("href");
    other.textContent = word;
    return target.replaceWith(other);
  },
};
