// The browser in which a test itself looks at pages.
import { chromium } from "playwright-core";
import { chromiumPath } from "./surefoot.js";

// The last such flag wins, so it repeats the features of Playwright's own that matter here. The address bar's popups
// and the spare renderer would cost each window three more processes.
const FEATURES = [
  "AvoidUnnecessaryBeforeUnloadCheckSync,DestroyProfileOnBrowserClose,HttpsUpgrades,LensOverlay,MediaRouter",
  "PaintHolding,ThirdPartyStoragePartitioning,Translate,OptimizationHints,HttpsFirstBalancedModeAutoEnable",
  "NetworkTimeServiceQuerying,AimEnabled,PreconnectToSearch",
  "WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,SpareRendererForSitePerProcess",
];
export const FLAGS = ["--disable-background-networking", `--disable-features=${FEATURES}`];

/** It is closed when the test ends. */
export async function launchChromium(t) {
  const browser = await chromium.launch({ executablePath: chromiumPath(), args: FLAGS });
  t.after(() => browser.close());
  return browser;
}
