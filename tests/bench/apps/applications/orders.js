// An order desk made for the benchmark from real widgets: AG Grid, Ant Design, select2 and flatpickr.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { fromNpm } from "../install.js";

const SHARED = ["react@18.3.1", "react-dom@18.3.1", "jquery@3.7.1", "select2@4.0.13", "flatpickr@4.6.13"];
const PACKAGES = {
  recorded: ["ag-grid-community@28.2.1", "antd@4.24.16", "moment@2.30.1", ...SHARED],
  later: ["ag-grid-community@36.3.0", "antd@5.29.3", "dayjs@1.11.23", ...SHARED],
};
const SERVER = fileURLToPath(new URL("orders/server.js", import.meta.url));

const CUSTOMERS = ["Alder Foods", "Marlow Tools", "Norland", "Pike & Sons", "Quayside"];
const STATUSES = ["Late", "Paid", "Open", "Open"];
const [RECOUNTED, OVERDUE, SHIPPED] = ["PO-4292", "PO-4287", "PO-4187"];

const read = ({ folder }) => JSON.parse(readFileSync(join(folder, "orders.json"), "utf8"));
const write = ({ folder }, data) => writeFileSync(join(folder, "orders.json"), JSON.stringify(data));

// A row's pinned part and its other cells may be separate elements, which only `row-id` joins. The grid numbers rows
// as it loads them, so that id changes when orders are added.
const row = (order) => `//*[@role="row"][@row-id=//*[@role="row"][.//text()="${order}"]/@row-id]`;
const cell = (order, column) => `xpath=${row(order)}//*[@col-id="${column}"]`;
const ORDER_HEADER = ".ag-header-cell[col-id=order] .ag-header-cell-text";

export default {
  name: "AG Grid and Ant Design",
  versions: { recorded: "28 and 4", later: "36 and 5" },
  install: (version) => fromNpm(`orders-${version}`, PACKAGES[version]),

  create(template) {
    const orders = Array.from({ length: 300 }, (_, at) => ({
      order: `PO-${4001 + at}`,
      customer: CUSTOMERS[at % CUSTOMERS.length],
      quantity: 20 + ((at * 11) % 40),
      status: STATUSES[at % STATUSES.length],
    }));
    write(template, { orders, shipments: [] });
  },

  command: ({ version, installed, port }) => ({ command: [process.execPath, SERVER, version, installed, `${port}`] }),

  facts(instance) {
    const { orders, shipments } = read(instance);
    return [
      ...orders.map(({ order, customer, quantity, status }) => `order ${order} of ${customer}: ${quantity}, ${status}`),
      ...shipments.map((shipment) => `shipment ${JSON.stringify(shipment, Object.keys(shipment).sort())}`),
    ];
  },

  addOthers(instance) {
    const data = read(instance);
    const like = (model, order) => ({ ...data.orders.find((it) => it.order === model), order });
    const older = [like(RECOUNTED, "PO-3292"), like(OVERDUE, "PO-3287"), like(SHIPPED, "PO-3187")];
    const newer = [like(SHIPPED, "PO-4186-B"), like(OVERDUE, "PO-4286-B"), like(RECOUNTED, "PO-4302")];
    write(instance, { ...data, orders: [...older, ...data.orders, ...newer] });
  },

  removeRecord(instance) {
    const data = read(instance);
    write(instance, { ...data, orders: data.orders.filter(({ order }) => order !== RECOUNTED) });
  },

  flows: {
    ship: {
      start: "/",
      moves: [
        {
          do: "type",
          at: ".ag-floating-filter-input input[type=text]",
          text: "Marl",
          wait: '.ag-row[row-index="0"] [col-id=customer]:has-text("Marlow")',
          pause: 900,
        },
        { do: "click", at: ORDER_HEADER, wait: "[col-id=order][aria-sort=ascending]" },
        { do: "click", at: ORDER_HEADER, wait: cell(RECOUNTED, "quantity"), pause: 900 },
        { do: "doubleClick", at: cell(RECOUNTED, "quantity"), onRecord: true, wait: ".ag-cell-inline-editing input" },
        { do: "keys", text: "14" },
        // The grid sends nothing for a cell that already has the value.
        { do: "press", key: "Enter", onlyOnce: true },
        { do: "check", command: "text", at: cell(RECOUNTED, "quantity") },
        { do: "doubleClick", at: cell(OVERDUE, "status") },
        { do: "click", at: ".ag-cell-inline-editing .ag-picker-field-wrapper" },
        { do: "click", at: '.ag-list-item:has-text("Late")' },
        { do: "wheel", at: cell(OVERDUE, "customer"), down: 840, wait: cell(SHIPPED, "customer") },
        { do: "click", at: `xpath=${row(SHIPPED)}//input[@type="checkbox"]` },
        { do: "click", at: "#recipient + .select2 .select2-selection" },
        { do: "keys", text: "Nor" },
        { do: "click", at: '.select2-results__option:text-is("Norwood")' },
        { do: "click", at: "#handling + .select2 .select2-selection" },
        { do: "click", at: '.select2-results__option:text-is("Urgent")' },
        { do: "type", at: "#handling + .select2 .select2-search__field", text: "Chi" },
        { do: "press", key: "Enter" },
        { do: "click", at: "#delivery" },
        { do: "click", at: ".flatpickr-next-month" },
        { do: "click", at: '.flatpickr-day[aria-label="April 15, 2025"]' },
        { do: "click", at: 'button:has-text("Arrange shipping")', wait: ".ant-modal .ant-select" },
        { do: "click", at: ".ant-select-selector" },
        { do: "click", at: '.ant-select-item-option:has-text("UPS")' },
        { do: "hover", at: ".ant-input-number" },
        { do: "click", at: ".ant-input-number-handler-up", repeatsIfHeld: true },
        { do: "click", at: '.ant-radio-button-wrapper:has-text("Next day")' },
        { do: "click", at: ".ant-switch" },
        { do: "click", at: '.ant-modal button:has-text("OK")' },
        { do: "check", command: "text", at: '.ant-message span:text-is("Shipping arranged")' },
      ],
    },
  },
};
