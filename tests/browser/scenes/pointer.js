import { library } from "../support/libraries.js";

/** Drags from the middle of one element to a point of another, as a hand would. */
export async function drag(page, from, to, share = 0.5) {
  const [start, end] = [await from.boundingBox(), await to.boundingBox()];
  await page.mouse.move(start.x + start.width / 2, start.y + start.height / 2);
  await page.mouse.down();
  await page.mouse.move(end.x + end.width / 2, end.y + end.height * share, { steps: 12 });
  await page.waitForTimeout(200);
  await page.mouse.move(end.x + end.width / 2 + 1, end.y + end.height * share);
  await page.mouse.up();
}

/** Hovers, drags, other buttons, and pages that move under the pointer. */
export const pointer = {
  "hovers are inferred where they show a menu, and nowhere else": {
    pages: {
      "/": `<style>li { position: relative; width: 120px } li ul { display: none; position: absolute; left: 120px; top: 0; padding: 0 }
          li:hover > ul { display: block } tr button { visibility: hidden } tr:hover button { visibility: visible }
          p:hover { color: red }</style>
        <ul><li><span>Reports</span><ul><li><span>Sales</span><ul><li><a href="#" data-log="monthly">Monthly</a></ul></ul></ul>
        <p>Nothing happens here</p>
        <table><tr><td>Ann<td><button data-log="edit Ann">Edit</button><tr><td>Ben<td><button data-log="edit Ben">Edit</button></table>
        <div style="position:relative;width:90px" onmouseenter="menu.hidden = false" onmouseleave="menu.hidden = true">
          <span>Account</span><div id="menu" hidden style="position:absolute"><button data-log="profile">Profile</button></div></div>`,
    },
    async use(page) {
      for (const text of ["Nothing happens", "Reports", "Sales"]) await page.getByText(text).hover();
      await page.getByText("Monthly").click();
      for (const text of ["Ann", "Ben"]) await page.getByText(text).hover();
      await page.getByRole("button", { name: "Edit" }).click();
      await page.getByText("Account").hover();
      await page.getByText("Profile").click();
    },
    steps: [
      "navigate = /",
      "hover Reports",
      "hover Sales in Reports",
      "click Monthly -> /",
      "hover Ben",
      "click Edit in Ben",
      "hover Account",
      "click Profile",
    ],
    log: ["monthly", "edit Ben", "profile"],
  },

  "an HTML5 drag, and a pointer drag in a sortable list": {
    pages: async () => ({
      "/": `<style>section, li { border: 1px solid; padding: 10px; width: 200px } section { height: 90px }</style>
        <section><h2>To do</h2><div draggable="true" ondragstart="event.dataTransfer.setData('text', 'Invoice')">Invoice</div></section>
        <section ondragover="event.preventDefault()" ondrop="log('done ' + event.dataTransfer.getData('text'))"><h2>Done</h2></section>
        <ul id="list"><li>Pack<li>Weigh<li>Ship</ul><script src="/sortable.js"></script>`,
      "/sortable.js": await library(`import Sortable from "sortablejs";
        new Sortable(list, { forceFallback: true, onEnd: () => log(list.innerText.split("\\n").join()) });`),
    }),
    async use(page) {
      await drag(page, page.getByText("Invoice"), page.locator("section").last(), 0.85);
      await drag(page, page.getByText("Pack"), page.getByText("Ship"), 0.8);
    },
    steps: ["navigate = /", "drag Invoice to Done", "drag Pack to Ship"],
    log: ["done Invoice", "Weigh,Ship,Pack"],
  },

  "right clicks, modifiers, chords, and a page that stops events": {
    pages: {
      "/": `<p oncontextmenu="event.preventDefault(); menu.hidden = false">Budget.xls</p>
        <div id="menu" role="menu" hidden><div role="menuitem" onclick="log('rename'); menu.hidden = true">Rename</div></div>
        <button onclick="log('pick ' + event.shiftKey + ' ' + event.ctrlKey)">Pick</button>
        <script>
          for (const type of ["pointerdown", "click"]) document.body.addEventListener(type, (event) => event.stopPropagation());
          onkeydown = (event) => event.code === "KeyS" && (event.preventDefault(), log("save " + event.ctrlKey + " " + event.shiftKey));
        </script>`,
    },
    async use(page) {
      await page.getByText("Budget.xls").click({ button: "right" });
      await page.getByText("Rename").click();
      await page.getByText("Pick").click({ modifiers: ["Control", "Shift"] });
      await page.keyboard.press("Control+Shift+S");
    },
    steps: [
      "navigate = /",
      "right click Budget.xls",
      "click Rename",
      "Control Shift click Pick",
      "press Pick = Control+Shift+S",
    ],
    log: ["rename", "pick true true", "save true true"],
  },

  "a virtual list is searched for a row that has moved": {
    pages: {
      "/": `<div id="port" style="height:200px;width:300px;overflow:auto"><div id="all" style="height:9000px;position:relative"></div></div>
        <script>
          const shift = 0;
          const draw = () => {
            const first = Math.floor(port.scrollTop / 30);
            all.innerHTML = Array.from({ length: 8 }, (_, offset) => first + offset).map((row) =>
              \`<div class="row" style="position:absolute;top:\${row * 30}px"><span>Part P-\${1000 + row - shift}</span>
                <button data-log="P-\${1000 + row - shift}">Open</button></div>\`).join("");
          };
          port.onscroll = draw;
          port.onscrollend = () => { window.rested = true };
          draw();
        </script>`,
    },
    async use(page) {
      await page.locator("#port").hover();
      await page.mouse.wheel(0, 1500);
      await page.waitForFunction(() => window.rested);
      await page.locator(".row", { hasText: "P-1052" }).getByText("Open").click();
    },
    between(site) {
      site.pages["/"] = site.pages["/"].replace("shift = 0", "shift = 40");
    },
    steps: ["navigate = /", "scroll port = 1500", "click Open in Part P-1052"],
    log: ["P-1052"],
  },

  "sticky headers, animations and re-rendering": {
    pages: {
      "/": `<style>@keyframes enter { from { translate: 500px } }</style>
        <header data-log="header" style="position:fixed;inset:0 0 auto;height:55vh;background:#ddd">Shop</header>
        <div style="height:1500px"></div>
        <button data-log="buy" onclick="drawer.hidden = false">Buy</button>
        <div id="drawer" hidden style="animation:enter .7s"><button data-log="confirm">Confirm</button></div>
        <div id="live"></div><div style="height:1500px"></div>
        <script>
          let isPressed;
          onpointerdown = () => { isPressed = true };
          onclick = () => { isPressed = false };
          // The pause grows, so that a busy machine needs more attempts, and is not simply too slow for every one.
          (function render(pause) {
            if (!isPressed) live.innerHTML = '<button data-log="finish">Finish</button>';
            setTimeout(render, pause, pause * 1.05);
          })(250);
        </script>`,
    },
    async use(page) {
      await page.evaluate(() => scrollTo(0, 1500 - innerHeight * 0.7));
      await page.getByText("Buy").click();
      await page.getByText("Confirm").click();
      await page.evaluate(() => document.querySelector("#live").scrollIntoView({ block: "end" }));
      const { x, y } = await page.evaluate(() => document.querySelector("#live").getBoundingClientRect().toJSON());
      await page.mouse.click(x + 20, y + 10);
    },
    steps: ["navigate = /", "click Buy", "click Confirm", "click Finish"],
    log: ["buy", "confirm", "finish"],
  },
};
