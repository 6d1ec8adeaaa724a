import { startWithBrowser } from "./recorder.js";
import { until } from "./site.js";

/** Starts `surefoot repair`, and returns at its first pause. `window` is the page on which it asks. */
export async function startRepair(t, work, args, options) {
  const { child, output, ended, browser } = await startWithBrowser(work, ["repair", ...args], "Paused at", options);
  t.after(() => browser.close());
  const pages = () => browser.contexts().flatMap((context) => context.pages());
  const isWindow = (page) =>
    page.title().then(
      (title) => title === "Surefoot repair",
      () => false,
    );
  const window = await until("the repair window", async () => {
    const found = await Promise.all(pages().map(isWindow));
    return pages()[found.indexOf(true)];
  });
  return {
    ...repairCard(window),
    window,
    output,
    ended,
    /** The application's newest tab. */
    page: () => pages().findLast((page) => page.url().startsWith("http")),
    pages,
    type: (word) => child.stdin.write(`${word}\n`),
  };
}

/** The card on which a repair asks, in its window or in the side panel. */
export function repairCard(page) {
  const card = page.getByRole("region", { name: "Repair" });
  const asks = (text) => card.getByRole("status").filter({ hasText: text }).waitFor({ timeout: 60_000 });
  const answer = (name) => card.getByRole("button", { name }).click();
  return {
    card,
    asks,
    answer,
    async pointAt(element) {
      await answer("Point at it");
      await asks("Click the control in the page");
      await element.click();
    },
    /** Does something in the application while it is recorded, and ends with the answer `ending`. */
    async demonstrate(act, ending) {
      await answer("Do it another way");
      await asks("Recording");
      await act();
      await answer(ending);
    },
    async changes() {
      await asks("Save these changes?");
      return card
        .locator("del, ins")
        .evaluateAll((lines) => lines.map((it) => (it.localName === "del" ? "- " : "+ ") + it.textContent));
    },
  };
}
