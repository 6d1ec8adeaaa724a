// Renders the pixel benchmark's cases. Each has a reference image, the target's box in it, a screenshot to search, and
// the boxes in which a click counts as correct.
import { readFileSync } from "node:fs";
import { PNG } from "pngjs";
import { serve } from "../../browser/support/site.js";
import { seeded } from "../drift/changes.js";

const [WIDTH, HEIGHT] = [1920, 1080];
const SCALES = [1, 1.25, 1.5, 2];
const any = (random, items) => items[Math.floor(random() * items.length)];
/** Picks a random scale, theme, font or compression. A removed control must not be found under any of them. */
const anyLook = (random) =>
  any(random, [{}, {}, { scale: 1.25 }, { scale: 1.5 }, { isJpeg: true }, { also: "dark" }, { also: "font" }]);

/** Maps each kind to its number of cases and a function that returns the rendering options for one case. */
const KINDS = {
  unchanged: [20, (random) => ((scale) => ({ from: scale, scale }))(any(random, SCALES))],
  "100% to 125%": [20, () => ({ scale: 1.25 })],
  "100% to 150%": [20, () => ({ scale: 1.5 })],
  "100% to 200%": [20, () => ({ scale: 2 })],
  "back to 100%": [20, (random) => ({ from: any(random, SCALES.slice(1)) })],
  "dark theme": [25, () => ({ change: "dark" })],
  "other font": [25, () => ({ change: "font" })],
  "JPEG quality 30": [25, () => ({ isJpeg: true })],
  moved: [15, () => ({ change: "move" })],
  reordered: [25, () => ({ change: "reorder" })],
  "150%, dark, other font and JPEG": [15, () => ({ scale: 1.5, change: "font", also: "dark", isJpeg: true })],
  "control removed": [25, (random) => ({ ...anyLook(random), change: "removeControl", isGone: true })],
  "row, field or section removed": [30, (random) => ({ ...anyLook(random), change: "removeUnit", isGone: true })],
  "other words": [15, (random) => ({ ...anyLook(random), change: "otherWords", isGone: true })],
};

export async function drawCases(t, browser, pages, folder, { seed, share, only }) {
  const site = await serve(t, { "/changes.js": readFileSync(new URL("changes.js", import.meta.url), "utf8") });
  const tabs = {};
  for (const scale of SCALES) {
    tabs[scale] = await browser.newPage({
      deviceScaleFactor: scale,
      viewport: { width: WIDTH / scale, height: HEIGHT / scale },
    });
  }
  const call = (tab, name, ...args) =>
    tab.evaluate(
      async ([name, args]) => {
        const module = await import("/changes.js");
        return (module[name] ?? module.CHANGES[name])(...args);
      },
      [name, args],
    );
  async function open(scale, { html, css }) {
    Object.assign(site.pages, {
      "/page.css": `${css} * { transition: none !important }`,
      "/": (_, response) =>
        response
          .writeHead(200, { "content-type": "text/html; charset=utf-8" })
          .end(html.replace("</head>", `<link rel="stylesheet" href="/page.css"></head>`)),
    });
    await tabs[scale].goto(site.url);
    return tabs[scale];
  }
  const inPixels = (box, scale) => ["x", "y", "width", "height"].map((side) => Math.round(box[side] * scale));

  const [cases, references] = [[], new Map()];
  for (const [order, [kind, [count, choose]]] of Object.entries(KINDS).entries()) {
    const random = seeded(seed * 100 + order);
    for (let made = 0; made < Math.ceil(count * share) && kind.includes(only); ) {
      const { from = 1, scale = 1, change, also, isJpeg, isGone = false } = choose(random);
      const page = any(random, Object.keys(pages));
      let tab = await open(from, pages[page]);
      const picked = await call(tab, "pick", random());
      if (!picked) continue;
      const reference = `${folder}/${page.replace("/", "-")}-${from}.png`;
      if (!references.has(reference))
        references.set(reference, PNG.sync.read(await tab.screenshot({ path: reference })));
      // Skip blank controls. A saved page has no images, and some controls showed nothing else.
      if (isBlank(references.get(reference), inPixels(picked, from))) continue;

      if (scale !== from) tab = await open(scale, pages[page]);
      await call(tab, "pickAgain", picked.index);
      for (const name of [also, change].filter(Boolean)) await call(tab, name, random());
      const right = await call(tab, "rightBoxes");
      // Skip the case if the control moved off the screen, or if it was removed but an equivalent link remains.
      if (isGone ? right.boxes.length > 0 : !right.isInView) continue;
      const screen = `${folder}/${cases.length}.${isJpeg ? "jpg" : "png"}`;
      await tab.screenshot({ path: screen, animations: "disabled", ...(isJpeg && { quality: 30 }) });
      const boxes = right.boxes.map((box) => inPixels(box, scale));
      cases.push({ kind, page, html: picked.html, reference, box: inPixels(picked, from), screen, boxes });
      made++;
    }
  }
  return cases;
}

function isBlank(png, [x, y, width, height]) {
  const part = new PNG({ width: width - 1, height: height - 1 });
  PNG.bitblt(png, part, x, y, part.width, part.height);
  return part.data.every((channel, at) => channel === part.data[at % 4]);
}

export function outcome({ boxes }, point) {
  const holds = ([x, y, width, height]) =>
    point.x >= x && point.x <= x + width && point.y >= y && point.y <= y + height;
  return !point ? "stopped" : boxes.some(holds) ? "right" : "wrong";
}
