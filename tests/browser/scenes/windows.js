import assert from "node:assert/strict";
import { html, until } from "../support/site.js";

const slowly = (body) => (_, response) =>
  setTimeout(() => response.writeHead(200, { "content-type": "text/html" }).end(html(body)), 2500);

/** Answers the page's next dialog while `act` runs. */
async function answering(page, answer, act) {
  const answered = page.waitForEvent("dialog").then(answer);
  await Promise.all([answered, act()]);
}

/** Frames, shadow roots, tabs, dialogs and files. */
export const windows = {
  "a late cross-origin frame is found among frames that have moved": {
    pages: (site) => ({
      "/": `<script>const addFrame = () => document.body.insertAdjacentHTML("beforeend",
        '<iframe name="pay" src="${site.otherUrl}/pay"></iframe>')</script><h1>Checkout</h1>`,
      "/pay": `<button data-log="pay">Continue</button>`,
      "/advert": `<button data-log="advert">Continue</button>`,
    }),
    async use(page, { entered, site }) {
      // A frame can hang if it loads while Playwright joins as a second debugger, so only later visits add it on a timer.
      await page.evaluate("addFrame()");
      site.pages["/"] += "<script>setTimeout(addFrame, 400)</script>";
      const frame = await until("the frame", () => page.frame({ url: /pay/ }));
      await entered(frame);
      await frame.getByText("Continue").click();
    },
    between(site) {
      site.pages["/"] += `<iframe src="${site.otherUrl}/advert"></iframe>`;
    },
    steps: ["navigate = /", "click Continue"],
    log: ["pay"],
  },

  "closed shadow roots stay closed": {
    pages: {
      "/": `<x-note style="display:block"></x-note><div id="plain"></div><script>
        const part = (name) => \`<input aria-label="\${name}" style="position:absolute;left:0;width:150px;height:30px">
          <button style="position:absolute;left:200px;width:150px;height:30px">Keep \${name}</button><br><br><br>\`;
        for (const [host, name] of [[document.querySelector("x-note"), "note"], [plain, "memo"]]) {
          const root = host.attachShadow({ mode: "closed" });
          root.innerHTML = part(name);
          root.querySelector("button").onclick = () => log(root.querySelector("input").value + " " + host.shadowRoot);
        }</script>`,
    },
    async use(page) {
      for (const [host, text] of Object.entries({ "x-note": "one", "#plain": "two" })) {
        const { y } = await page.locator(host).boundingBox();
        await page.mouse.move(40, y + 10);
        // A hand takes longer to press than the host takes to look for a closed root.
        await page.waitForTimeout(1000);
        await page.mouse.click(50, y + 10);
        await page.keyboard.type(text);
        await page.mouse.click(250, y + 10);
      }
    },
    steps: ["navigate = /", "fill note = one", "click Keep note", "fill memo = two", "click Keep memo"],
    log: ["one null", "two null"],
  },

  "a slow popup that closes itself, and a tab that the user closes": {
    pages: (site) => ({
      "/": `<button onclick="open('/choose', 'chooser', 'width=500,height=400')">Choose</button>
        <a href="${site.otherUrl}/terms" target="_blank">Terms</a>
        <output id="chosen"></output><button onclick="log('order ' + chosen.value)">Order</button>`,
      "/choose": slowly(`<button onclick="opener.chosen.value = 'oak'; window.close()">Oak</button>`),
      "/terms": `<button data-log="agreed">Agree</button>`,
    }),
    async use(page, { entered }) {
      const opening = async (text) => {
        const [opened] = await Promise.all([page.context().waitForEvent("page"), page.getByText(text).click()]);
        await opened.getByRole("button").waitFor();
        await entered(opened);
        return opened;
      };
      const popup = await opening("Choose");
      // The click is cut off by the closing that it causes.
      await Promise.all([
        popup.waitForEvent("close"),
        popup
          .getByText("Oak")
          .click()
          .catch(() => {}),
      ]);
      const terms = await opening("Terms");
      await terms.getByText("Agree").click();
      await page.bringToFront();
      await page.getByText("Order").click();
      await terms.close();
    },
    steps: [
      "navigate = /",
      "click Choose -> opens tab2",
      "[tab2] click Oak -> closes",
      "click Terms -> opens tab3",
      "[tab3] click Agree",
      "click Order",
      "[tab3] closeTab",
    ],
    log: ["agreed", "order oak"],
  },

  "alert, confirm, prompt and beforeunload": {
    pages: {
      "/": `<button onclick="alert('Saved'); log('alerted')">Save</button>
        <button onclick="log('delete ' + confirm('Delete the draft?'))">Delete</button>
        <button onclick="log('name ' + prompt('New name?'))">Rename</button><a href="/away">Leave</a>
        <script>onbeforeunload = (event) => event.preventDefault()</script>`,
      "/away": `<script>log("away")</script>`,
    },
    async use(page) {
      const click = (text) => () => page.getByText(text).click({ noWaitAfter: true });
      await answering(page, (dialog) => dialog.accept(), click("Save"));
      await answering(page, (dialog) => dialog.dismiss(), click("Delete"));
      await answering(page, (dialog) => dialog.accept(), click("Delete"));
      await answering(page, (dialog) => dialog.accept("Zoë"), click("Rename"));
      await answering(page, (dialog) => dialog.dismiss(), click("Leave"));
      await answering(page, (dialog) => dialog.accept(), click("Leave"));
      await page.waitForURL(/away/);
    },
    steps: [
      "navigate = /",
      "click Save -> alert ok",
      "click Delete -> confirm cancel",
      "click Delete -> confirm ok",
      "click Rename -> prompt Zoë",
      "click Leave -> beforeunload cancel",
      "click Leave -> beforeunload ok, /away",
    ],
    log: ["alerted", "delete false", "delete true", "name Zoë", "away"],
  },

  "uploads are kept beside the flow, and a download beside the report": {
    pages: {
      "/": `<label>Invoices <input type="file" multiple onchange="show(files)"></label>
        <input type="file" id="photo" hidden onchange="show(files)"><button onclick="photo.click()">Add photo</button>
        <div id="zone" style="height:90px" ondragover="event.preventDefault()"
          ondrop="event.preventDefault(); show(event.dataTransfer.files)">Drop files here</div>
        <a href="/export">Export</a>
        <script>async function show(files) { for (const file of [...files]) log(file.name + " " + await file.text()) }</script>`,
      "/export": (_, response) =>
        response.writeHead(200, { "content-disposition": "attachment; filename=orders.csv" }).end("id\n1\n"),
    },
    async use(page, { work, site }) {
      const [a, b, c, d] = ["a.txt", "b ü.txt", "c.txt", "d.txt"].map((name) => work.write(`mine/${name}`, name[0]));
      const seen = (count) => until("the page to read the files", () => site.log.length >= count);
      const session = await page.context().newCDPSession(page);
      const choose = async (selector, files) => {
        const { result } = await session.send("Runtime.evaluate", {
          expression: `document.querySelector("${selector}")`,
        });
        await session.send("DOM.setFileInputFiles", { objectId: result.objectId, files });
      };
      await choose("[multiple]", [a, b]);
      await seen(2);
      await Promise.all([page.waitForEvent("filechooser"), page.getByText("Add photo").click()]);
      await choose("#photo", [c]);
      await seen(3);
      const { x, y } = await page.locator("#zone").boundingBox();
      for (const type of ["dragEnter", "dragOver", "drop"]) {
        const data = { items: [], files: [d], dragOperationsMask: 1 };
        await session.send("Input.dispatchDragEvent", { type, x: x + 20, y: y + 20, data });
      }
      await seen(4);
      await Promise.all([page.waitForEvent("download"), page.getByText("Export").click()]);
    },
    between: (_, work) => work.remove("mine"),
    steps: [
      "navigate = /",
      "upload Invoices = a.txt,b ü.txt",
      "upload Add photo = c.txt",
      "drop Drop files here = d.txt",
      "click Export -> saves orders.csv",
    ],
    log: ["a.txt a", "b ü.txt b", "c.txt c", "d.txt d"],
    after({ replay, work }) {
      const [run] = replay.runs;
      assert.equal(work.read(run.report.replace(/[^/]+$/, run.steps[4].download)), "id\n1\n");
    },
  },

  "single-page routes, and a click that unloads the page at once": {
    pages: {
      "/": `<nav><a href="/orders" onclick="event.preventDefault(); history.pushState(0, '', href); draw()">Orders</a></nav>
        <main id="view"></main><script>
        const draw = () => setTimeout(() => {
          view.innerHTML = location.pathname === "/orders" ? '<button data-log="new">New order</button>'
            : '<button onpointerdown="location = \\'/bye\\'">Quit</button>';
        }, 200);
        onpopstate = draw;
        draw();</script>`,
      "/bye": `<button data-log="again">Again</button>`,
    },
    async use(page, { entered }) {
      await page.getByText("Orders").click();
      await page.getByText("New order").click();
      await page.goBack();
      await page.getByText("Quit").hover();
      // The page is gone before the button comes up.
      await page.mouse.down();
      await page.waitForURL(/bye/);
      await page.mouse.up();
      await entered(page);
      await page.getByText("Again").click();
    },
    steps: ["navigate = /", "click Orders -> /orders", "click New order", "back", "click Quit -> /bye", "click Again"],
    log: ["new", "again"],
  },
};
