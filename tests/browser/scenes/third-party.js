import { readFileSync } from "node:fs";
import { join } from "node:path";
import { library } from "../support/libraries.js";
import { root } from "../support/surefoot.js";

const packaged = (path) => readFileSync(join(root, "node_modules", path), "utf8");

const MATERIAL = `
  import { Autocomplete, Button, Checkbox, Dialog, DialogActions, DialogContent, DialogTitle, FormControlLabel, MenuItem, Slider, TextField } from "@mui/material";
  import { useState } from "react";
  import { createRoot } from "react-dom/client";

  function Order() {
    const [order, setOrder] = useState({ code: "", size: "Small", country: null, gift: false, note: "", rate: 0 });
    const [isOpen, setOpen] = useState(false);
    const set = (name, value) => setOrder({ ...order, [name]: value });
    return <div style={{ display: "grid", gap: 16, width: 400, margin: 20 }}>
      <TextField label="Code" value={order.code} onChange={(event) => set("code", event.target.value.toUpperCase())} />
      <TextField select label="Size" value={order.size} onChange={(event) => set("size", event.target.value)}>
        {["Small", "Medium", "Large"].map((size) => <MenuItem key={size} value={size}>{size}</MenuItem>)}
      </TextField>
      <Autocomplete options={["Sweden", "Switzerland", "Spain"]} value={order.country} onChange={(_, value) => set("country", value)}
        renderInput={(props) => <TextField {...props} label="Country" />} />
      <FormControlLabel label="Gift" control={<Checkbox checked={order.gift} onChange={(_, value) => set("gift", value)} />} />
      <Slider aria-label="Discount" step={10} value={order.rate} onChange={(_, value) => set("rate", value)} />
      <Button onClick={() => setOpen(true)}>Review</Button>
      <Dialog open={isOpen}>
        <DialogTitle>Place the order?</DialogTitle>
        <DialogContent><TextField label="Note" value={order.note} onChange={(event) => set("note", event.target.value)} /></DialogContent>
        <DialogActions><Button onClick={() => { setOpen(false); log(Object.values(order).join()); }}>Confirm</Button></DialogActions>
      </Dialog>
    </div>;
  }
  createRoot(document.querySelector("main")).render(<Order />);`;

const SHOELACE = ["input", "select", "option", "switch", "button", "dialog"]
  .map((name) => `import "@shoelace-style/shoelace/dist/components/${name}/${name}.js";`)
  .join("");

const operation = (summary, more) => ({ summary, responses: { 200: { description: "Done" } }, ...more });
const SPEC = {
  openapi: "3.0.0",
  info: { title: "Pets", version: "1" },
  paths: {
    "/owners": { get: operation("List owners") },
    "/pets": {
      get: operation("List pets", { parameters: [{ name: "limit", in: "query", schema: { type: "integer" } }] }),
      post: operation("Add a pet", { requestBody: { content: { "application/json": { example: { name: "" } } } } }),
    },
  },
};

/** The real packages, from npm. */
export const thirdParty = {
  "React with Material UI": {
    pages: async () => ({ "/": `<main></main><script src="/app.js"></script>`, "/app.js": await library(MATERIAL) }),
    async use(page) {
      await page.getByLabel("Code").click();
      await page.keyboard.type("ab12");
      await page.getByRole("combobox", { name: "Size" }).click({ delay: 80 });
      await page.getByRole("option", { name: "Large" }).click();
      await page.getByRole("combobox", { name: "Country" }).click();
      await page.keyboard.type("Sw");
      await page.getByRole("option", { name: "Sweden" }).waitFor();
      for (const key of ["ArrowDown", "ArrowDown", "Enter"]) await page.keyboard.press(key);
      await page.getByText("Gift").click();
      await page.locator(".MuiSlider-root").click();
      await page.getByText("Review").click();
      await page.getByLabel("Note").click();
      await page.keyboard.type("By Friday");
      await page.getByText("Confirm").click();
    },
    steps: [
      "navigate = /",
      "fill Code = AB12",
      "click Size",
      "click Large",
      "fill Country = Sw",
      "click Switzerland",
      "check Gift = true",
      "click span",
      "click Review",
      "fill Note = By Friday",
      "click Confirm",
    ],
    log: ["AB12,Large,Switzerland,true,By Friday,50"],
  },

  "the Quill editor": {
    pages: {
      "/": `<link rel="stylesheet" href="/quill.css"><div id="editor"></div><button onclick="log(quill.root.innerHTML)">Publish</button>
        <script src="/quill.js"></script><script>const quill = new Quill("#editor", { theme: "snow" })</script>`,
      "/quill.js": packaged("quill/dist/quill.js"),
      "/quill.css": packaged("quill/dist/quill.snow.css"),
    },
    async use(page) {
      await page.locator(".ql-editor").click();
      await page.keyboard.type("Agenda\nRead ", { delay: 60 });
      await page.getByLabel("bold").click();
      await page.keyboard.type("this");
      await page.keyboard.press("Control+b");
      await page.keyboard.type(" first");
      await page.getByText("Publish").click();
    },
    steps: [
      "navigate = /",
      "fill div = Agenda\nRead ",
      "click bold",
      "type div = this",
      "press div = Control+b",
      "type div =  first",
      "click Publish",
    ],
    log: ["<p>Agenda</p><p>Read <strong>this</strong> first</p>"],
  },

  "Shoelace's web components": {
    pages: async () => ({
      "/": `<link rel="stylesheet" href="/light.css"><script src="/app.js"></script>
        <form><sl-input name="name" label="Name"></sl-input>
          <sl-select name="team" label="Team"><sl-option value="a">Accounts</sl-option><sl-option value="s">Support</sl-option></sl-select>
          <sl-switch name="admin">Admin</sl-switch></form>
        <sl-button onclick="sure.show()">Invite</sl-button>
        <sl-dialog id="sure" label="Send the invitation?">
          <sl-button slot="footer" onclick="log(new URLSearchParams(new FormData(document.forms[0])))">Yes</sl-button></sl-dialog>`,
      "/light.css": packaged("@shoelace-style/shoelace/dist/themes/light.css"),
      "/app.js": await library(SHOELACE),
    }),
    async use(page) {
      await page.getByRole("textbox", { name: "Name" }).click();
      await page.keyboard.type("Ada");
      await page.locator("sl-select [part=combobox]").click();
      await page.getByRole("option", { name: "Support" }).click();
      await page.getByRole("option", { name: "Support" }).waitFor({ state: "hidden" });
      await page.getByText("Admin").click();
      await page.getByText("Invite", { exact: true }).click();
      await page.getByText("Yes").click();
    },
    steps: [
      "navigate = /",
      "fill Name = Ada",
      "click Team",
      "click Support",
      "check Admin = true",
      "click Invite",
      "click Yes",
    ],
    log: ["name=Ada&team=s&admin=on"],
  },

  "Swagger UI": {
    pages: (site) => ({
      "/": `<link rel="stylesheet" href="/swagger.css"><div id="ui"></div><script src="/swagger.js"></script>
        <script>SwaggerUIBundle({ dom_id: "#ui", spec: ${JSON.stringify(SPEC)}, validatorUrl: null })</script>`,
      "/swagger.js": packaged("swagger-ui-dist/swagger-ui-bundle.js"),
      "/swagger.css": packaged("swagger-ui-dist/swagger-ui.css"),
      "/pets": async (request, response) => {
        site.log.push(`${request.method} ${request.url} ${(await request.toArray()).join("")}`);
        response.writeHead(200, { "content-type": "application/json" }).end("[]");
      },
    }),
    async use(page) {
      const [list, add] = [page.locator(".opblock-get").last(), page.locator(".opblock-post")];
      await list.getByText("List pets").click();
      await list.getByText("Try it out").click();
      await list.getByPlaceholder("limit").pressSequentially("5");
      // Swagger UI takes a typed value only after a pause.
      await page.waitForTimeout(800);
      await list.getByText("Execute").click();
      await list.getByText("Server response").waitFor();
      await add.getByText("Add a pet").click();
      await add.getByText("Try it out").click();
      await add.locator("textarea").click();
      await page.keyboard.press("Control+a");
      await page.keyboard.type('{"name":"Rex"}');
      await page.waitForTimeout(800);
      await add.getByText("Execute").click();
      await add.getByText("Server response").waitFor();
    },
    steps: [
      "navigate = /",
      "click GET",
      "click Try it out",
      "fill limit = 5",
      "click Execute",
      "click POST",
      "click Try it out",
      'fill Edit Value = {"name":"Rex"}',
      "click Execute in Parameters",
    ],
    log: ["GET /pets?limit=5 ", 'POST /pets {"name":"Rex"}'],
  },
};
