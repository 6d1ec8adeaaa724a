// Gets a screenshot of the tab from the host's capture of the desktop, for a browser that forbids screenshots.
import { withHost } from "../../host";

const MARK = 8;

/** Returns an image of the viewport only, so every point that the host finds in it is in the page's CSS pixels. */
export async function captureFromDesktop(tabId: number, lossless: boolean): Promise<string> {
  const inPage = async (side: number | null) =>
    (await chrome.scripting.executeScript({ target: { tabId }, func: showMarks, args: [side] }))[0]?.result;
  return withHost(async (host) => {
    // This first request fails unless the user has allowed desktop capture, so no marks are shown in that case.
    await host.request("captureDesktop", {});
    const page = await inPage(MARK);
    await host.request("captureDesktop", {}).finally(() => inPage(null));
    if (!page) throw new Error("The page could not be marked");
    return (await host.request("captureViewport", { page: { ...page, lossless } })).data;
  });
}

/** Runs in the page. Shows a mark in two opposite corners, or with `null` removes them. */
async function showMarks(side: number | null) {
  const world = globalThis as { surefootMarks?: HTMLElement[] };
  for (const mark of world.surefootMarks ?? []) mark.remove();
  const colours = side === null ? [] : ["#f0f", "#0f0"];
  world.surefootMarks = colours.map((colour, index) => {
    const mark = Object.assign(document.createElement("surefoot-mark"), { popover: "manual" });
    const corner = index === 0 ? "4px auto auto 4px" : "auto 4px 4px auto";
    mark.style.cssText = `all: initial; position: fixed; inset: ${corner}; width: ${side}px; height: ${side}px; background: ${colour}`;
    document.documentElement.append(mark);
    mark.showPopover();
    return mark;
  });
  // Wait until the marks are painted, and a little longer until they appear on the desktop.
  await new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
  await new Promise((resolve) => setTimeout(resolve, 120));
  const marks = world.surefootMarks.map((mark) => mark.getBoundingClientRect());
  return {
    marks: marks.map(({ x, y, width, height }) => ({ x: x + width / 2, y: y + height / 2 })),
    size: { x: innerWidth, y: innerHeight },
  };
}
