// Fills, absence checks and labels that could pass by accident.
import assert from "node:assert/strict";
import { test } from "node:test";
import { answer, contrast, on } from "./support/contrast.js";
import { record } from "./support/recorder.js";
import { serve } from "./support/site.js";
import { css, project } from "./support/surefoot.js";

const payment = (script = "", attributes = "") => ({
  "/": `<form onsubmit="log('paid ' + a.value); return false"><label>Amount <input id="a" ${attributes}></label>
    <label>Note <input id="n"></label><select id="s"><option value="e">Euro<option value="d">Dollar</select>
    <button id="pay">Pay</button></form><script>${script}</script>`,
});
const pays = (value, action = "fill") => [on(action, "#a", { value }), on("click", "#pay")];
const lost = (actual) => ({ fails: [2, new RegExp(`did not keep its value.* \\| "${actual}"$`)], log: [] });
const dollar = on("select", "#s", { options: [{ label: "Dollar", value: "d" }] });

test("a field has to keep its value, or the step that filled it fails and the form is not sent", (t) =>
  contrast(t, {
    "the sign and the point are dropped": {
      pages: payment("a.oninput = () => a.value = a.value.replace(/\\D/g, '')"),
      steps: pays("-12.50"),
      ...lost("1250"),
    },
    "a number field drops the comma": { pages: payment("", 'type="number"'), steps: pays("12,50"), ...lost("1250") },
    "it is cut short": { pages: payment("", 'maxlength="3"'), steps: pays("123456", "type"), ...lost("123") },
    "it is reset as the button takes the focus": {
      pages: payment("a.onchange = () => a.value = '0'"),
      steps: pays("500"),
      ...lost("0"),
    },
    "it is reset as the next field takes the focus": {
      pages: payment("a.onblur = () => a.value = '0'"),
      steps: [on("fill", "#a", { value: "500" }), on("fill", "#n", { value: "Rent" }), on("click", "#pay")],
      ...lost("0"),
    },
    "it is reset after the last step": {
      pages: payment("a.onchange = () => a.value = '0'"),
      steps: pays("500").slice(0, 1),
      ...lost("0"),
    },
    "it is drawn anew without its value": {
      pages: payment("a.oninput = () => a.replaceWith(Object.assign(a.cloneNode(), { value: '' }))"),
      steps: pays("500"),
      ...lost(""),
    },
    "a list is put back": {
      pages: payment("s.onchange = () => s.value = 'e'"),
      steps: [dollar, on("click", "#pay")],
      ...lost("Euro"),
    },
    "an option's value stands for another": {
      pages: { "/": `<select id="s"><option>Euro<option value="d">Dinar</select>` },
      steps: [dollar],
      fails: [2, /means something else/],
    },
    "a mask adds symbols": {
      pages: payment("a.onblur = () => a.value = '$1,250.00'"),
      steps: pays("1250"),
      log: ["paid $1,250.00"],
    },
    "the next step checks what it became": {
      pages: payment("", 'maxlength="3"'),
      steps: [on("fill", "#a", { value: "123456" }), on("assertValue", "#a", { value: "123" })],
    },
    "sending the form empties it": {
      pages: payment("pay.onclick = () => setTimeout(() => a.value = '')"),
      steps: [...pays("500"), ...pays("7")],
      log: ["paid 500", "paid 7"],
    },
  }));

test("what a field made of a value at recording is expected", async (t) => {
  const [site, work] = [await serve(t, payment("a.onchange = () => a.value = Math.min(a.value, 100)")), project(t)];
  const flow = await record(work, site.url, async (page) => {
    await page.locator("#a").pressSequentially("500");
    await page.locator("#pay").click();
  });
  assert.deepEqual(flow.steps[1].effect, { becomes: "100" });
  const replay = await work.run(["test.flow.json", "--strict"]);
  assert.equal(replay.code, 0, replay.all);
  assert.deepEqual(site.log, ["paid 100", "paid 100"]);
});

const notice = (id, code) =>
  `<h1>Orders</h1><div id="${id}">Order 17 is overdue</div><button id="b" onclick="${code}">Dismiss</button>`;
const gone = (selector, more) => on("assertHidden", selector, { timeout: 2500, ...more });

test("an absence check needs the right page, loaded, and a selector that parses", (t) =>
  contrast(t, {
    "a selector that does not parse": {
      pages: { "/": "<p class=error>No</p>" },
      steps: [gone(".error:contains('No')")],
      fails: [2, /cannot parse/],
    },
    "a blank page": { pages: { "/": "" }, steps: [gone(".error")], fails: [2, /blank/] },
    "a missing frame": {
      pages: { "/": "<h1>Pay</h1>" },
      steps: [gone("", { target: css(".error", "#card") })],
      fails: [2, /frame is missing/],
    },
    "a count of none in a missing frame": {
      pages: { "/": "<h1>Pay</h1>" },
      steps: [{ action: "assertCount", count: 0, timeout: 2500, target: css("li", "#card") }],
      fails: [2, /frame is missing/],
    },
    "an element that is about to show": {
      pages: {
        "/": `<button id="b" onclick="setTimeout(() => this.after(Object.assign(document.createElement('p'), { id: 'e', innerText: 'No' })), 400)">Pay</button>`,
      },
      steps: [on("click", "#b"), gone("#e")],
      fails: [3, /still visible/],
    },
    "an element that was only renamed": {
      pages: { "/": notice("notice", "notice.remove()") },
      steps: [on("click", "#b"), gone("#notice")],
      later: { "/": notice("banner", "") },
      fails: [3, /still visible/],
    },
    "another page": {
      pages: { "/": notice("notice", "notice.remove()") },
      steps: [on("click", "#b"), gone("#notice")],
      later: { "/": notice("notice", "document.body.innerHTML = '<h1>Something went wrong</h1>'") },
      fails: [3, /another page.*"Orders" \| "Something went wrong"/],
    },
    "an element that has gone": {
      pages: { "/": notice("notice", "notice.remove()") },
      steps: [on("click", "#b"), gone("#notice")],
      later: {},
    },
  }));

const relabelled = (before, now, tag = "button") => {
  const page = (label) => ({
    "/": `<h1>Document</h1><${tag} id="go" href="/inbox" data-log="pressed">${label}</${tag}>`,
  });
  return {
    pages: { ...page(before), "/inbox": answer(204) },
    steps: [on("click", "#go", { timeout: 3000 })],
    later: page(now),
  };
};
const refused = (...labels) => ({ ...relabelled(...labels), fails: [2], log: [] });

test("a new label is a heal, and one that promises something else is refused", async (t) => {
  const { work } = await contrast(t, {
    "a rewording that the id still reaches": { ...relabelled("Save", "Save changes"), heals: [2], log: ["pressed"] },
    "a counter on a link": relabelled("Inbox (3)", "Inbox (4)", "a"),
    "a wider object": refused("Send", "Send to everyone"),
    "another number of items": refused("Delete 1 item", "Delete 250 items"),
    "another amount": refused("Pay $10", "Pay $1000"),
    "terminate for stop": refused("Stop instance", "Terminate instance"),
    "cancel for close": refused("Close order", "Cancel order"),
    "place order for checkout": refused("Checkout", "Place order"),
  });
  const strictly = () => work.run(["flows/learnt/0.flow.json", "--strict"]);
  assert.equal((await strictly()).code, 1);
  await work.surefoot(["heals", "accept", "--all"]);
  assert.equal((await strictly()).code, 0);
});

test("a guess among several matches, or by a fallback, is a heal", (t) => {
  const pages = { "/": `<button class="go" id="a" data-log="first">Go</button><button class="go">Go</button>` };
  const fallback = { selectors: [{ css: "#old" }, { css: "#a", fallback: true }] };
  return contrast(t, {
    "several matches": { pages, steps: [on("click", ".go")], heals: [2, /matches 2 elements/], log: ["first"] },
    "a fallback": { pages, steps: [{ action: "click", target: fallback }], heals: [2, /fallback/], log: ["first"] },
    "several matches of a check": { pages, steps: [on("assertVisible", ".go")] },
  });
});
