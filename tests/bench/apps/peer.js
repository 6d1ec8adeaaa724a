// The peer: the locator that Playwright generates for each element that the person uses.
import { moveOn, Person } from "./person.js";

/** Returns Playwright's own selector for the element of a move. */
export async function generateSelector(person, move) {
  if (!move.at) return undefined;
  // The locator's text form is source code, which only this field gives as a selector.
  return (await (await person.find(move.at)).normalize())._selector;
}

/** Says whether a generated selector leads to the element that the person uses now: "found", "missed" or "wrong". */
export async function judgeSelector(person, move, selector) {
  const meant = move && (await (await person.find(move.at)).elementHandle());
  const found = person.page.locator(selector);
  // Playwright refuses several matches, and waits in vain for a hidden one.
  if ((await found.count()) !== 1 || !(await found.isVisible())) return "missed";
  const isSame = (ours, theirs) => {
    const control = (element) => element.closest("label")?.control ?? element.closest("a, button") ?? element;
    return control(ours) === control(theirs) || ours.contains(theirs) || theirs.contains(ours);
  };
  return meant && (await found.evaluate(isSame, meant)) ? "found" : "wrong";
}

/** Plays the flow on the recorded version, and judges each generated selector just before its move. */
export async function playBeside(browser, instance, flow, { selectors }, { isRecordGone }) {
  const context = await browser.newContext({ viewport: { width: 1400, height: 900 }, locale: flow.locale });
  const [person, verdicts] = [new Person(await context.newPage()), []];
  try {
    await person.page.goto(instance.url + flow.start);
    for (const [index, move] of flow.moves.map((it) => moveOn("recorded", it)).entries()) {
      if (isRecordGone && move?.onRecord) return [await judgeSelector(person, undefined, selectors[index])];
      if (selectors[index] && !isRecordGone) verdicts.push(await judgeSelector(person, move, selectors[index]));
      if (move) await person.make(move);
    }
    return verdicts;
  } catch (error) {
    // The move before the record's own may wait for it to show.
    if (error.name !== "TimeoutError" || !isRecordGone) throw error;
    return [await judgeSelector(person, undefined, selectors[flow.moves.findIndex((move) => move.onRecord)])];
  } finally {
    await context.close();
  }
}
