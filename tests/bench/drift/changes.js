// Seeded changes to a page. This file runs in the browser, as a module.
import { WORDS } from "./words.js";

const CONTROLS =
  "a[href], button, textarea, input:is([type=text], [type=email], [type=password], [type=search], [type=checkbox], [type=submit], :not([type]))";
const ROWS = "tbody > tr, .MuiCard-root, .opblock";
const FIELD_ROWS = ".form-row:not(tr), .MuiTextField-root";
const SECTIONS = "fieldset.aligned:has(h2), form section";

const all = (css, scope = document.body) => [...scope.querySelectorAll(css)];
const isButton = (element) => element.matches("a, button, [type=submit]");
const isField = (element) => element.matches("textarea, input:not([type=submit], [type=checkbox])");
const fold = (text) => text.replace(/\s+/g, " ").trim().replace(/:$/, "");
const shown = (node) =>
  node.nodeType === Node.TEXT_NODE
    ? node.data
    : node.checkVisibility?.()
      ? [...node.childNodes].map(shown).join("")
      : "";
const label = (element) =>
  fold(
    element.matches("input[type=submit]")
      ? element.value
      : shown((isButton(element) ? element : element.labels?.[0]) ?? {}),
  );
const like = (element) =>
  [...element.parentElement.children].filter(
    (other) => other.localName === element.localName && other.querySelector(CONTROLS),
  );
const inList = (element, css) => element.closest(css) && like(element.closest(css)).length > 1;
const knows = (table) => (element) => label(element) in WORDS[table];

/** The kinds of change. `fits` tests if one applies to a control. `make` applies it and returns the control, if any. */
const KINDS = {
  "ids and classes": { fits: () => true, make: (target) => target, restyles: true },
  "wrappers and tags": { fits: (target) => isButton(target) && label(target), make: retag },
  move: {
    fits: (target) =>
      isButton(target) &&
      label(target) &&
      !target.closest(`${ROWS}, ${SECTIONS}, [role=dialog], .modal-ux`) &&
      isAlone(target),
    make(target, random) {
      const bar = Object.assign(document.createElement("div"), {
        style: "background: #678; padding: 8px; position: relative; z-index: 10000",
      });
      document.body[random() < 0.5 ? "prepend" : "append"](bar);
      bar.append(target);
      target.style.cssFloat = "none";
      return target;
    },
  },
  reordering: {
    fits: (target) => [ROWS, SECTIONS, FIELD_ROWS].some((css) => inList(target, css)),
    make(target, random) {
      const item = target.closest([ROWS, SECTIONS, FIELD_ROWS].find((css) => inList(target, css)));
      const others = like(item).filter((other) => other !== item);
      swap(item, others[Math.floor(random() * others.length)]);
      return target;
    },
  },
  rewording: { fits: knows("rewording"), make: (target) => relabelAll(target, WORDS.rewording[label(target)]) },
  synonym: { fits: knows("synonym"), make: (target) => relabelAll(target, WORDS.synonym[label(target)]) },
  counter: {
    fits: (target) => isButton(target) && /^\D+$/.test(label(target)) && isAlone(target),
    prepare: (target, random) => relabel(target, `${label(target)} (${1 + Math.floor(random() * 9)})`),
    make: (target, random) => relabel(target, label(target).replace(/\d+/, 10 + Math.floor(random() * 90))),
  },
  "text to icon": { fits: (target) => knows("icon")(target) && target.matches("a, button"), make: toIcon },

  "control gone": { fits: () => true, make: (target) => void remove(target) },
  "row gone": {
    fits: (target) => inList(target, ROWS),
    make: (target) => removeItem(target.closest(ROWS)),
    keepsStyle: true,
  },
  "field gone": {
    fits: (target) => isField(target) && inList(target, FIELD_ROWS),
    make: (target) => removeItem(target.closest(FIELD_ROWS)),
    keepsStyle: true,
  },
  "section gone": {
    fits: (target) => inList(target, SECTIONS),
    make: (target) => removeItem(target.closest(SECTIONS)),
    keepsStyle: true,
  },
  "opposite label": {
    fits: knows("opposite"),
    make: (target) => repurpose(target, WORDS.opposite[label(target)]),
    keepsStyle: true,
  },
  "another object": {
    fits: knows("object"),
    make: (target) => repurpose(target, WORDS.object[label(target)]),
    keepsStyle: true,
  },
  "error or sign-in page": {
    fits: (target) => !target.closest("header, nav, #header, .breadcrumbs") && label(target),
    make: replacePage,
    keepsStyle: true,
  },
};

/** Returns the controls that a user can reach, each with its position and the kinds of change that apply to it. */
export function targets() {
  const elements = all("*");
  const kinds = (target) => Object.keys(KINDS).filter((kind) => KINDS[kind].fits(target));
  return all(CONTROLS)
    .filter(isReachable)
    .map((target) => ({ position: elements.indexOf(target), kinds: kinds(target) }));
}

/** Changes the page for the control at this position, and gives the page before and after. */
export function change(kind, position, seed) {
  const [{ prepare, make, restyles, keepsStyle }, random, target] = [KINDS[kind], seeded(seed), all("*")[position]];
  prepare?.(target, random);
  const before = describe(target);
  const twins = twinsOf(target);
  const now = make(target, random);
  if (!now) for (const twin of twins) twin.remove();
  return { before, after: describe(now, twins, restyles || (!keepsStyle && random() < 0.6)) };
}

/**
 * Describes the page as the before or after side of a real change, such as an upgrade. `which` is the control's
 * position or CSS selector, and `removes` deletes that control first.
 */
export function side(which, { removes = false, restyles = false } = {}) {
  const target = typeof which === "number" ? all("*")[which] : document.querySelector(which);
  if (!target || !isReachable(target)) throw new Error(`No control can be reached at ${which}`);
  // A release may split one control into two that do the same.
  const twins = [...twinsOf(target), ...(String(which).includes(",") ? all(which).slice(1) : [])];
  if (removes) [target, ...twins].forEach(remove);
  return describe(removes ? undefined : target, twins, restyles);
}

export const tags = () =>
  all("*")
    .map((element) => element.localName)
    .join();

/**
 * Returns the page's HTML and the positions of the elements that count as correct. Temporary `data-right` attributes
 * track those elements through reparsing, and are removed from the result.
 */
function describe(target, twins = [], restyles = false) {
  const right = target ? [target, ...twins.filter((twin) => twin.isConnected)] : [];
  for (const element of right) element.setAttribute("data-right", element === target ? "target" : "twin");
  const parsed = new DOMParser().parseFromString(`<!doctype html>${document.documentElement.outerHTML}`, "text/html");
  for (const element of right) element.removeAttribute("data-right");
  const elements = all("*", parsed.body);
  const positions = elements.flatMap((element, at) => (element.closest("[data-right]") ? [at] : []));
  const own = parsed.querySelector("[data-right=target]");
  for (const element of all("[data-right]", parsed.body)) element.removeAttribute("data-right");
  if (restyles) restyle(parsed);
  const steps = [];
  for (let part = own; part && part !== parsed.body; part = part.parentElement) {
    steps.unshift(`:nth-child(${[...part.parentElement.children].indexOf(part) + 1})`);
  }
  const facts = target && {
    path: ["body", ...steps].join(" > "),
    label: label(target),
    isField: isField(target),
    address: target.getAttribute("href"),
  };
  return { html: `<!doctype html>${parsed.documentElement.outerHTML}`, positions, isRestyled: restyles, ...facts };
}

/** Replaces every id and class with a hashed name, as a new build would. Icon class names are kept. */
function restyle(page) {
  for (const element of page.querySelectorAll("body, body *")) {
    for (const name of ["id", "for", "class", "aria-labelledby", "aria-describedby", "aria-controls"]) {
      const value = element.getAttribute(name);
      if (value && !element.matches("svg.icon"))
        element.setAttribute(name, value.trim().split(/\s+/).map(hashed).join(" "));
    }
  }
}

export function restyled(css) {
  return css.replace(/[^{}]+\{/g, (selectors) =>
    selectors.trim().startsWith("@")
      ? selectors
      : selectors.replace(/([.#])([A-Za-z_][\w-]*)/g, (_, sign, name) => sign + hashed(name)),
  );
}

function hashed(name) {
  return `css-${[...name].reduce((hash, letter) => Math.imul(hash ^ letter.charCodeAt(0), 16777619) >>> 0, 2166136261).toString(36)}`;
}

export function seeded(seed) {
  let state = seed;
  return () => {
    state = (state + 0x9e3779b9) >>> 0;
    const mixed = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
    return (Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35) >>> 0) / 2 ** 32;
  };
}

function isReachable(element) {
  element.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
  const { x, y, width, height } = element.getBoundingClientRect();
  return (
    width > 4 &&
    height > 4 &&
    !element.disabled &&
    element.contains(document.elementFromPoint(x + width / 2, y + height / 2))
  );
}

function isAlone(target) {
  return all(CONTROLS).filter((other) => label(other) === label(target)).length === 1;
}

/** Returns the other links to the same URL, which count as correct too. */
function twinsOf(target) {
  const address = target.getAttribute("href");
  return address && !address.startsWith("#")
    ? all("a").filter((other) => other !== target && other.getAttribute("href") === address)
    : [];
}

function swap(a, b) {
  const gap = document.createComment("");
  a.replaceWith(gap);
  b.replaceWith(a);
  gap.replaceWith(b);
}

function relabel(target, text) {
  if (target.matches("input[type=submit]")) {
    target.setAttribute("value", text);
    return target;
  }
  const walker = document.createTreeWalker(isButton(target) ? target : target.labels[0], NodeFilter.SHOW_TEXT);
  for (let rest = text; walker.nextNode(); ) {
    if (walker.currentNode.data.trim()) [walker.currentNode.data, rest] = [rest, ""];
  }
  for (const name of ["aria-label", "title"]) target.removeAttribute(name);
  return target;
}

/** Relabels every control that has the target's label, as changing a row template would. */
function relabelAll(target, text) {
  for (const other of all(CONTROLS).filter((other) => label(other) === label(target))) relabel(other, text);
  return target;
}

/**
 * Gives the control a different purpose while keeping its element, id and position. Its `href` or `name` changes with
 * the label, because the server would receive something different too.
 */
function repurpose(target, text) {
  const slug = text.toLowerCase().replace(/\W+/g, "_");
  relabel(target, text);
  if (target.matches("a[href]")) target.setAttribute("href", `/${slug}`);
  if (target.name) target.name = slug;
}

function retag(target, random) {
  const tag = random() < 0.3 ? "div" : target.matches("a") ? "button" : "a";
  const now = Object.assign(document.createElement(tag), { className: target.className, textContent: label(target) });
  now.style.cssText = "cursor: pointer; display: inline-block";
  if (tag === "a") now.href = "#";
  const wrapper = document.createElement("span");
  target.replaceWith(wrapper);
  wrapper.append(now);
  return now;
}

function toIcon(target, random) {
  const [text, keepsName] = [label(target), random() < 0.25];
  for (const other of all("a, button").filter((other) => label(other) === text)) {
    other.innerHTML = `<svg class="icon icon-${WORDS.icon[text]}" width="18" height="18"><circle cx="9" cy="9" r="7" /></svg>`;
    other.removeAttribute("aria-label");
    if (keepsName) other.title = text;
  }
  return target;
}

function remove(target) {
  for (const element of [...(target.labels ?? []), target]) element.remove();
}

/** Removes a list item. A neighbouring item takes over its numbered ids, as if the list had been rendered again. */
function removeItem(item) {
  const items = like(item);
  const heir = items[items.indexOf(item) + 1] ?? items.at(-2);
  const [ours, theirs] = [item, heir].map((each) => all(`:is(${CONTROLS})[id]`, each));
  item.remove();
  for (const [at, control] of theirs.entries()) {
    if (!/\d|_r_/.test(ours[at]?.id ?? "")) continue;
    for (const each of control.labels ? [...control.labels] : []) each.htmlFor = ours[at].id;
    control.id = ours[at].id;
  }
}

/**
 * Replaces the page with a sign-in or error page. That page has a decoy with the recorded control's tag, id, classes
 * and label, just as a real sign-in form may have its own Email field.
 */
function replacePage(target, random) {
  const [text, twin] = [label(target), target.cloneNode(true)];
  for (const name of ["href", "disabled"]) twin.removeAttribute(name);
  if (twin.matches("a")) twin.setAttribute("href", "/help");
  document.body.innerHTML =
    random() < 0.5
      ? `<h1>Your session has expired</h1><form><p><label>Login <input name="login"></label>
          <p><label>Passcode <input type="password" name="passcode"></label><p id="slot"></p><button>Proceed</button></form>`
      : `<h1>Something went wrong</h1><p>The server could not answer.<p id="slot"></p><a href="/status">Service status</a>`;
  const slot = document.querySelector("#slot");
  slot.append(isButton(twin) ? twin : Object.assign(document.createElement("label"), { textContent: text }));
  if (!isButton(twin)) slot.firstChild.append(twin);
}
