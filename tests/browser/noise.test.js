// A healthy page that sends much beside what a step causes must pass every time.
import assert from "node:assert/strict";
import { test } from "node:test";
import { answer, on } from "./support/contrast.js";
import { isFull } from "./support/extent.js";
import { record } from "./support/recorder.js";
import { serve } from "./support/site.js";
import { project } from "./support/surefoot.js";

const ROUNDS = isFull ? 20 : 2;

const EDITOR = (other) => `<h1>New order</h1><label>Customer <input id="customer"></label>
  <button id="details" onclick="more.hidden = false">Details</button><p id="more" hidden>None yet</p>
  <button id="save">Save</button><p id="said"></p>
  <script>
    let token = "old";
    const post = (url, body, headers) => fetch(url, { method: "POST", headers, body: JSON.stringify(body ?? {}) });
    const sleep = (ms) => new Promise((done) => setTimeout(done, ms));
    setInterval(() => post("/api/inbox"), 170);
    (function again() { setTimeout(() => post("/api/locks").finally(again), 230); })();
    (async () => { for (;;) { await sleep(310); await post("/api/changes"); } })();
    (async () => { for (;;) await post("/api/wait"); })();
    addEventListener("click", () => {
      post("/collect", { event: "click" });
      post("${other}/e", { at: Date.now() }).catch(() => {});
      navigator.sendBeacon("/beacon", "click");
      if (Math.random() < 0.5) post("/metrics", { sampled: true });
      setTimeout(() => undefinedWidget());
    });
    let timer;
    customer.oninput = () => {
      clearTimeout(timer);
      timer = setTimeout(() => post("/api/drafts", { customer: customer.value }), 400);
    };
    save.onclick = async () => {
      const send = () => post("/api/orders", { customer: customer.value, key: crypto.randomUUID() }, { authorization: token });
      let response = await send();
      if (response.status === 401) {
        token = await (await post("/auth/renew")).text();
        response = await send();
      }
      const id = await response.text();
      await post("/api/orders/" + id + "/confirm");
      history.pushState(null, "", "/orders/" + id);
      said.textContent = "Saved";
    };
  </script>`;

async function application(t) {
  const site = await serve(t, {});
  const state = { orders: 0, asked: 0, failing: false };
  const sometimes = (request, response) => answer(state.asked++ % 3 === 0 ? 503 : 200)(request, response);
  site.pages = {
    "/": EDITOR(site.otherUrl),
    "/api/wait": (_, response) => setTimeout(() => response.end(), 600),
    "/api/drafts": answer(200),
    "/auth/renew": (_, response) => response.end("new"),
    "/api/orders"(request, response) {
      // Every other order finds its token expired.
      if (request.headers.authorization === "old" && state.orders % 2) return response.writeHead(401).end();
      const id = 1000 + ++state.orders;
      site.pages[`/api/orders/${id}/confirm`] = answer(state.failing ? 500 : 200);
      response.writeHead(201).end(String(id));
    },
  };
  for (const path of ["/api/inbox", "/api/locks", "/api/changes"]) site.pages[path] = sometimes;
  for (const path of ["/collect", "/e", "/beacon", "/metrics"]) site.pages[path] = answer(500);
  return { site, state };
}

async function holds(work, state, flow) {
  const writes = (step) => (step.effect?.writes ?? []).map(({ url }) => url).filter((url) => url !== "/api/drafts");
  assert.deepEqual(flow.steps.flatMap(writes), ["/api/orders", "/api/orders/*/confirm"]);
  const before = state.orders;
  for (let round = 0; round < ROUNDS; round++) {
    const { code, steps } = await work.run(["test.flow.json", "--strict", "--screenshots", round % 2 ? "all" : "off"]);
    assert.equal(code, 0, JSON.stringify(steps.map(({ failure, heal }) => failure ?? heal?.outcome)));
  }
  assert.equal(state.orders, before + ROUNDS);
  state.failing = true;
  const failed = (await work.run()).steps.find(({ failure }) => failure);
  assert.deepEqual(
    [failed.title, failed.failure.actual],
    ['Click button "Save"', `POST /api/orders/${1000 + state.orders}/confirm, answered 500`],
  );
}

test(`a recording of a noisy page passes ${ROUNDS} times, and still notices its own write failing`, async (t) => {
  const [{ site, state }, work] = [await application(t), project(t)];
  const flow = await record(work, site.url, async (page) => {
    await page.locator("#customer").pressSequentially("Acme Ltd", { delay: 30 });
    await page.locator("#details").click();
    await page.waitForTimeout(1500);
    await page.locator("#save").click();
    await page.getByText("Saved").waitFor();
    await page.waitForTimeout(1000);
  });
  await holds(work, state, flow);
});

test(`so does a flow that was learnt on it`, async (t) => {
  const [{ site, state }, work] = [await application(t), project(t)];
  const steps = [on("fill", "#customer", { value: "Acme Ltd" }), on("click", "#details"), on("click", "#save")];
  await holds(work, state, await work.learn(site, [...steps, on("assertText", "#said", { text: "Saved" })]));
});
