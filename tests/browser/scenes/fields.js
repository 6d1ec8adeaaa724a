import { library } from "../support/libraries.js";
import { until } from "../support/site.js";

const SEND = `<button onclick="log(new URLSearchParams(new FormData(document.forms[0])))">Send</button>`;

/** Fields that are more than a box of text, and checks that are picked by pointing. */
export const fields = {
  "contenteditable, IME text and AltGr": {
    pages: {
      "/": `<div id="message" contenteditable aria-label="Message" style="min-height:60px"></div>
        <input id="city" aria-label="City"><input id="mail" aria-label="Email">
        <select id="size" aria-label="Size"><option>S<option>M</select>
        <button onclick="log([message.innerHTML, city.value, mail.value, size.value].join('|'))">Send</button>`,
    },
    async use(page) {
      await page.getByLabel("Message").click();
      await page.keyboard.type("Dear all\nThanks");
      await page.keyboard.press("Shift+Enter");
      await page.keyboard.type("Ada");
      await page.getByLabel("City").click();
      const session = await page.context().newCDPSession(page);
      const key = (event) => session.send("Input.dispatchKeyEvent", event);
      for (const text of ["t", "とう", "とうきょう", "東京"]) {
        await key({ type: "rawKeyDown", key: "Process", windowsVirtualKeyCode: 229 });
        await session.send("Input.imeSetComposition", { text, selectionStart: text.length, selectionEnd: text.length });
      }
      await key({ type: "rawKeyDown", key: "Enter", windowsVirtualKeyCode: 229 });
      await session.send("Input.insertText", { text: "東京" });
      await page.getByLabel("Email").click();
      await page.keyboard.type("a");
      // Windows reports AltGr as Control and Alt.
      await key({ type: "rawKeyDown", key: "AltGraph", modifiers: 3 });
      await key({ type: "rawKeyDown", key: "@", code: "KeyQ", modifiers: 3 });
      await key({ type: "char", key: "@", text: "@" });
      await page.keyboard.type("b.ch");
      await page.getByLabel("Size").press("ArrowDown");
      await page.getByText("Send").click();
    },
    steps: [
      "navigate = /",
      "fill Message = Dear all\nThanks",
      "press Message = Shift+Enter",
      "type Message = Ada",
      "fill City = 東京",
      "fill Email = a@b.ch",
      "select Size = M",
      "click Send",
    ],
    // Each browser has its own markup for the lines of an editable element.
    firefoxLog: ["<div>Dear all</div><div>Thanks<br>Ada</div>|東京|a@b.ch|M"],
    log: ["Dear all<div>Thanks<br>Ada</div>|東京|a@b.ch|M"],
  },

  "masked, date, range and multi-select inputs": {
    pages: async () => ({
      "/": `<form><label>Phone <input name="phone" id="phone"></label><label>Due <input type="date" name="due"></label>
        <label>Volume <input type="range" name="volume" max="10" value="0"></label>
        <label>Tags <select name="tag" multiple><option>red<option>green<option>blue</select></label></form>
        ${SEND}<script src="/mask.js"></script>`,
      "/mask.js": await library(`import IMask from "imask"; IMask(phone, { mask: "(000) 000-0000" });`),
    }),
    async use(page) {
      await page.getByLabel("Phone").click();
      await page.keyboard.type("5551234567");
      await page.getByLabel("Due").click({ position: { x: 10, y: 10 } });
      await page.keyboard.type("03042027");
      await page.getByLabel("Volume").click();
      await page.keyboard.press("ArrowRight");
      await page.getByText("red").click();
      await page.getByText("blue").click({ modifiers: ["Control"] });
      await page.getByText("Send").click();
    },
    // The date is typed month first, and replayed where the day comes first.
    env: { SUREFOOT_LOCALE: "de-DE" },
    steps: [
      "navigate = /",
      "fill Phone = 5551234567",
      "fill Due = 2027-03-04",
      "fill Volume = 6",
      "select Tags = red,blue",
      "click Send",
    ],
    log: ["phone=%28555%29+123-4567&due=2027-03-04&volume=6&tag=red&tag=blue"],
  },

  "slow suggestions, and a dropdown of plain elements": {
    pages: {
      "/": `<form><input name="town" aria-label="Town" id="town" autocomplete="off"><input type="hidden" name="unit" id="unit"></form>
        <ul id="found"></ul><div style="cursor:pointer" onclick="units.hidden = false">Choose a unit</div>
        <div id="units" hidden onclick="unit.value = event.target.textContent; hidden = true">
          <div style="cursor:pointer">Litre</div><div style="cursor:pointer">Gallon</div></div>${SEND}
        <script>
          let timer;
          town.oninput = () => {
            clearTimeout(timer);
            timer = setTimeout(() => {
              found.innerHTML = ["Bern", "Berlin", "Bergen"].filter((name) => name.startsWith(town.value)).map((name) => "<li>" + name).join("");
            }, 400);
          };
          found.onmousedown = (event) => { town.value = event.target.textContent; found.innerHTML = "" };
        </script>`,
    },
    async use(page) {
      await page.getByLabel("Town").pressSequentially("Ber");
      await page.getByText("Berlin").click();
      await page.getByText("Choose a unit").click();
      await page.getByText("Gallon").click();
      await page.getByText("Send").click();
    },
    steps: ["navigate = /", "fill Town = Ber", "click Berlin", "click Choose a unit", "click Gallon", "click Send"],
    log: ["town=Berlin&unit=Gallon"],
  },

  "every check is picked by pointing, and the page gets none of those clicks": {
    pages: {
      "/": `<title>Basket</title><h1 data-log="heading">Your basket</h1><label>Code <input value="SPRING"></label>
        <label><input type="checkbox" checked data-log="box">Gift</label>
        <ul><li>Mug<li>Kettle<li>Spoon</ul><button data-log="pay">Pay</button>
        <p id="tip">Free delivery</p><button data-log="close" onclick="setTimeout(() => tip.remove(), 300)">Close tip</button>`,
    },
    async use(page, { check, endsOnCheck }) {
      await check("text", page.getByText("Your basket"));
      await check("value", page.getByLabel("Code"));
      await check("checked", page.getByText("Gift"));
      await check("visible", page.getByText("Pay"));
      await check("count", page.getByText("Kettle"));
      await check("url");
      await check("title");
      await check("absent", page.getByText("Free delivery"));
      await page.getByText("Close tip").click();
      await until("the check to follow the click", endsOnCheck);
    },
    steps: [
      "navigate = /",
      "assertText h1 = Your basket",
      "assertValue Code = SPRING",
      "assertChecked Gift = true",
      "assertVisible Pay",
      "assertCount = 3",
      "assertUrl = /",
      "assertTitle = Basket",
      "click Close tip",
      "assertHidden Free delivery",
    ],
    log: ["close"],
  },
};
