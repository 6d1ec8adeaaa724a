// Renders real applications once, and saves each page as static HTML and a style sheet.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { serveDjango } from "../../browser/support/django.js";
import { library } from "../../browser/support/libraries.js";
import { serve } from "../../browser/support/site.js";
import { root } from "../../browser/support/surefoot.js";
import { MATERIAL, SPEC } from "./apps.js";

const PASSWORD = "made-up-admin-pw";
const DJANGO_PAGES = {
  index: "",
  users: "auth/user/",
  user: "auth/user/1/change/",
  orders: "django_shop/order/",
  order: "django_shop/order/2/change/",
};
export const LANGUAGES = ["de", "fr", "ja", "pl"];

/**
 * Returns pages by name, such as `django/users`. The suffix `@old` marks the older release, and `@de` a translation.
 */
export async function freezePages(t, work, browser, translations = LANGUAGES) {
  const pages = {};
  await django(t, work, browser, pages, translations);
  await swagger(t, browser, pages);
  const site = await serve(t, {
    "/": `<html lang="en"><main></main><script src="/app.js"></script>`,
    "/app.js": await library(MATERIAL),
  });
  const page = await browser.newPage();
  for (const name of ["staff", "shop", "account", "dialog"]) {
    await page.goto(`${site.url}/?${name}`);
    await page.locator("header").waitFor({ state: "attached" });
    pages[`material/${name}`] = await freeze(page);
  }
  await page.close();
  return pages;
}

async function django(t, work, browser, pages, translations) {
  for (const [version, languages] of [
    ["2.2", ["en"]],
    ["5.2", ["en", ...translations]],
  ]) {
    const { url } = await serveDjango(t, work, version, PASSWORD, "shop");
    for (const locale of languages) {
      const suffix = version === "2.2" ? "@old" : locale === "en" ? "" : `@${locale}`;
      const page = await browser.newPage({ locale });
      await page.goto(`${url}/admin/login/?next=/admin/`);
      pages[`django/login${suffix}`] = await freeze(page);
      await page.fill("#id_username", "root");
      await page.fill("#id_password", PASSWORD);
      await Promise.all([page.waitForEvent("load"), page.click("[type=submit]")]);
      for (const [name, path] of Object.entries(DJANGO_PAGES)) {
        await page.goto(`${url}/admin/${path}`);
        pages[`django/${name}${suffix}`] = await freeze(page);
      }
      await page.close();
    }
  }
}

async function swagger(t, browser, pages) {
  for (const [name, suffix] of [
    ["swagger-ui-3", "@old"],
    ["swagger-ui-dist", ""],
  ]) {
    const packaged = (file) => readFileSync(join(root, "node_modules", name, file), "utf8");
    const site = await serve(t, {
      "/": `<html lang="en"><link rel="stylesheet" href="/ui.css"><div id="ui"></div><script src="/ui.js"></script>
        <script>SwaggerUIBundle({ dom_id: "#ui", spec: ${JSON.stringify(SPEC)}, validatorUrl: null, filter: true })</script>`,
      "/ui.js": packaged("swagger-ui-bundle.js"),
      "/ui.css": packaged("swagger-ui.css"),
    });
    const page = await browser.newPage();
    await page.goto(site.url);
    for (const [summary, id, isTried] of [
      ["List parcels", "parcels-get_parcels", true],
      ["Add a parcel", "parcels-post_parcels", false],
      ["List drivers", "drivers-get_drivers", true],
      ["List routes", "routes-get_routes", false],
    ]) {
      await page.getByText(summary).click();
      const block = page.locator(`#operations-${id}`);
      await block.locator("input").first().waitFor();
      if (isTried) await block.getByText("Try it out").click();
    }
    pages[`swagger/operations${suffix}`] = await freeze(page);
    await page.getByRole("button", { name: "Authorize", exact: true }).click();
    await page.getByText("Available authorizations").waitFor();
    pages[`swagger/authorize${suffix}`] = await freeze(page);
    await page.close();
  }
}

/** Returns the page's current HTML and CSS, without its scripts. */
async function freeze(page) {
  await page.waitForFunction(() => document.getAnimations().every((animation) => animation.playState !== "running"));
  return page.evaluate(() => {
    const rules = (sheet) =>
      [...sheet.cssRules].flatMap((rule) => (rule.styleSheet ? rules(rule.styleSheet) : [rule.cssText]));
    const sheets = [...document.styleSheets].filter((sheet) => matchMedia(sheet.media.mediaText || "all").matches);
    const css = sheets
      .flatMap(rules)
      .join("\n")
      .replace(/url\("(?!data:)[^"]*"\)/g, "none");
    const copy = document.documentElement.cloneNode(true);
    for (const element of copy.querySelectorAll("script, style, link")) element.remove();
    for (const field of copy.querySelectorAll("[autofocus]")) field.removeAttribute("autofocus");
    return { html: `<!doctype html>${copy.outerHTML}`, css };
  });
}
