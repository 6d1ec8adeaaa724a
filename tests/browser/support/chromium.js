// Launches the Chromium that a test itself controls through Playwright.
import { chromium } from "playwright-core";
import { headlessBrowserPath } from "./surefoot.js";

// Chromium uses only the last `--disable-features` flag, so this list repeats the relevant ones that Playwright
// disables. It adds the address bar's popups and the spare renderer, which would cost three more processes per window.
const FEATURES = [
  "AvoidUnnecessaryBeforeUnloadCheckSync,DestroyProfileOnBrowserClose,HttpsUpgrades,LensOverlay,MediaRouter",
  "PaintHolding,ThirdPartyStoragePartitioning,Translate,OptimizationHints,HttpsFirstBalancedModeAutoEnable",
  "NetworkTimeServiceQuerying,AimEnabled,PreconnectToSearch",
  "WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,SpareRendererForSitePerProcess",
];
export const FLAGS = ["--disable-background-networking", `--disable-features=${FEATURES}`];

/** Launches Chromium, and closes it when the test ends. */
export async function launchChromium(t) {
  const browser = await chromium.launch({ executablePath: headlessBrowserPath(), args: FLAGS });
  t.after(() => browser.close());
  return browser;
}
