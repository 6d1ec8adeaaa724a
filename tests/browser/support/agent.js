// Fake models for the agent. Each one decides only from the request that it receives.
import assert from "node:assert/strict";
import { modelApi } from "./model-api.js";
import { send, WIRES } from "./wires.js";

const QUOTED = '"(?:[^"\\\\]|\\\\.)*"';
const CONTROL = new RegExp(`^ *\\[(\\d+)\\] (\\w+)(?: (${QUOTED}))?(?: in (${QUOTED}))?(.*)$`, "gm");

/** Parses an observation into its `page` text and its numbered `controls`. `number(name, row)` looks up a control. */
export function observed(text) {
  const page = text.slice(text.lastIndexOf("\n<page>\n"));
  const controls = [...page.matchAll(CONTROL)].map(([, number, role, name = '""', row = '""', states]) => ({
    number: Number(number),
    role,
    name: JSON.parse(name),
    row: JSON.parse(row),
    states,
  }));
  const control = (name, row) => controls.find((each) => each.name === name && (!row || each.row === row));
  const number = (name, row) => control(name, row)?.number ?? assert.fail(`No control "${name}" in:${page}`);
  return { page, controls, control, number };
}

/** A fake validator that reports success once the page shows the `expected` text. */
export const sees = (expected) => (seen) => ({
  evidence: `"${expected}" ${seen.page.includes(expected) ? "shows" : "does not show"}.`,
  achieved: seen.page.includes(expected),
  check: "text",
  expected,
  target: 0,
});

/** A fake executor that answers with each of these functions in turn, and then keeps repeating the last. */
export function turns(...each) {
  let turn = 0;
  return (seen) => each[Math.min(turn++, each.length - 1)](seen);
}

export const DONE = () => [["done", { success: true, summary: "It is done." }]];

/**
 * Starts one fake model API for all of the agent's roles. An executor answers with a list of `[tool, arguments]`, or
 * with raw text. `api.roles` lists the roles that were called, in order.
 */
export async function agentApi(t, roles, options = {}) {
  const answer = async (seen, response) => {
    const role = { Split: "planner", A: "analyser", Judge: "validator", You: "executor" }[seen.system.split(" ")[0]];
    Object.assign(seen, { role, ...observed(seen.text) });
    api.roles.push(role);
    assert.ok(api.play[role], `The ${role} was asked`);
    const said = await api.play[role](seen);
    if (role !== "executor" || !Array.isArray(said)) return said;
    if (seen.tools) return void send(response, 200, useTools(said, seen.tools));
    const pairs = (values = {}) => Object.entries(values).map(([name, value]) => ({ name, value: String(value) }));
    return {
      reason: `So I call ${said[0][0]}.`,
      actions: said.map(([tool, values]) => ({ tool, arguments: pairs(values) })),
    };
  };
  const api = await modelApi(t, answer, { use: "agent", ...options });
  return Object.assign(api, { roles: [], play: roles });
}

function useTools(calls, tools) {
  const reply = WIRES.anthropic.reply("That is next.", "tool_use");
  const uses = calls.map(([name, input = {}], index) => {
    assert.notEqual(tools[0].configs[name]?.enabled, false, `${name} is turned off`);
    const toolset = tools.some((tool) => tool.name === name) ? {} : { toolset_name: "computer" };
    return { type: "tool_use", id: `toolu_${index}`, name, input, ...toolset };
  });
  return { ...reply, content: [...reply.content, ...uses] };
}

/** Runs `surefoot agent --json`, and adds the parsed output as `result`. */
export async function runAgent(work, task, args, env) {
  const ended = await work.surefoot(["agent", task, "--json", ...args], env);
  const result = ended.stdout ? JSON.parse(ended.stdout) : undefined;
  const steps = result?.steps.map(({ title, error }) => `${title} ${error?.message ?? ""}`) ?? [];
  return { ...ended, result, all: [...steps, result?.summary, ended.stderr].join("\n") };
}

/** A shop of three pages, whose basket is in a cross-origin frame. The redesign keeps no id, class or structure. */
export function shop(site, isRedesigned = false) {
  const goods = ["Teapot", "Mug", "Saucer"];
  const links = goods.map((name) => `<a href="/item?name=${name}">${name}</a>`);
  const name = `<script>const item = new URLSearchParams(location.search).get("name"); document.querySelector("h1").append(item)</script>`;
  const add = (id) =>
    `log("added " + document.getElementById("${id}").value + " " + item); location = "/basket?n=" + document.getElementById("${id}").value + "&item=" + item`;
  const basket = `<h1>Basket</h1><iframe title="Summary" name="summary" width="500" height="250"></iframe>
    <script>document.querySelector("iframe").src = "${site.otherUrl}/summary" + location.search</script>`;
  const wrap = `log("wrapped"); const given = new URLSearchParams(location.search);
    document.body.append(given.get("n") + " × " + given.get("item") + ", gift-wrapped")`;
  return isRedesigned
    ? {
        "/": `<header>New shop</header><main><div class="tiles">${links
          .toReversed()
          .map((link) => `<div class="tile">${link}</div>`)
          .join("")}</div></main>`,
        "/item": `<main><h1></h1>${name}<div class="buy"><div><label for="n7">Quantity</label><input id="n7" class="x" value="1"></div>
          <div><span role="button" tabindex="0" class="cta" onclick='${add("n7")}'>Add to cart</span></div></div></main>`,
        "/basket": `<nav><a href="/">Home</a></nav><main>${basket}</main>`,
        "/summary": `<section><div><button class="b2" onclick='${wrap}'>Gift wrap</button></div></section>`,
      }
    : {
        "/": `<title>Shop</title><h1>Shop</h1><ul>${links.map((link) => `<li>${link}`).join("")}</ul>`,
        "/item": `<h1></h1>${name}<label>Quantity <input id="quantity" value="1"></label>
          <button id="add" onclick='${add("quantity")}'>Add to basket</button>`,
        "/basket": basket,
        "/summary": `<button id="wrap" onclick='${wrap}'>Gift wrap</button>`,
      };
}

/** A stateless fake executor for `shop`, which chooses each action from the current page alone. */
export function shopper(seen) {
  const [, count, item] = seen.text.match(/^Task: .*?(\d+) of the (\w+)/);
  if (seen.page.includes("gift-wrapped")) return DONE();
  if (seen.control("Gift wrap")) return [["click", { target: seen.number("Gift wrap") }]];
  if (!seen.control("Quantity")) return [["click", { target: seen.number(item) }]];
  return [
    ["type_text", { target: seen.number("Quantity"), text: count }],
    ["click", { target: seen.number("Add to basket") }],
  ];
}
