// A list of orders whose buttons name their operation in one of the ways that applications do.
import { text } from "node:stream/consumers";
import { serve } from "../../browser/support/site.js";

const fetches = (url, body) =>
  `onclick='fetch("${url}", { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(${JSON.stringify(body)}) })'`;
const form = (order, action, inside) =>
  `<form method="post" action="${action}"><input type="hidden" name="order" value="${order}">${inside}</form>`;

/** Each returns the markup for an order's button. `button(attributes)` draws the button itself. */
export const TRANSPORTS = {
  "the path": (order, operation, button) => form(order, `/orders/${order}/${operation}`, button("")),
  "a JSON field": (order, operation, button) => button(fetches(`/api/orders/${order}`, { order, next: operation })),
  "the button's value": (order, operation, button) => form(order, "/orders", button(`name="do" value="${operation}"`)),
  "a hidden field": (order, operation, button) =>
    form(order, "/orders", `<input type="hidden" name="vorgang" value="${operation}">${button("")}`),
  "a GraphQL mutation": (order, operation, button) =>
    button(fetches("/graphql", { query: `mutation { ${operation}Order(id: ${order}) { id } }` })),
};

const ORDERS = { 1041: "Harbour Books", 1042: "Lantern Bakery", 1043: "Millpond School" };

/** With `isRebuilt`, the buttons have lost their test ids and classes too. */
function list({ transport, operation, label, isRebuilt }) {
  const marks = isRebuilt ? 'class="c-action"' : 'class="btn primary" data-testid="order-action"';
  const button = (attributes) => `<button ${marks} ${attributes}>${label}</button>`;
  const row = ([order, customer]) =>
    `<tr id="o${order}"><td>SO-${order}<td>${customer}<td>${TRANSPORTS[transport](order, operation, button)}
     <td><a href="/orders/${order}">PDF</a>`;
  return `<h1>Orders</h1><table><thead><tr><th>No.<th>Customer<th><th><tbody>${Object.entries(ORDERS).map(row).join("")}</table>`;
}

export const BUTTON = "#o1042 button";

/** Serves the list. `show(version)` changes it, and `writes` holds each request that reached the server. */
export async function serveOrders(t, version) {
  const writes = [];
  const receive = async (request, response) => {
    writes.push(`${request.url} ${await text(request)}`);
    if (request.headers["content-type"] !== "application/json") return response.writeHead(303, { location: "/" }).end();
    response.writeHead(200, { "content-type": "application/json" }).end("{}");
  };
  const pages = { "/": list(version) };
  const site = await serve(
    t,
    new Proxy(pages, { get: (_, path) => pages[path] ?? (/^\/(orders|api|gr)/.test(path) ? receive : undefined) }),
  );
  const show = (next) => {
    pages["/"] = list({ ...version, ...next });
    writes.length = 0;
  };
  return { url: site.url, writes, show };
}
