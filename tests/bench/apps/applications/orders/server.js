// Serves the order desk, and keeps its data in orders.json in the working directory.
import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { json } from "node:stream/consumers";

const [version, installed, port] = process.argv.slice(2);

const LIBRARIES = [
  "jquery/dist/jquery.min.js",
  "select2/dist/css/select2.min.css",
  "select2/dist/js/select2.min.js",
  "flatpickr/dist/flatpickr.min.css",
  "flatpickr/dist/flatpickr.min.js",
  "react/umd/react.production.min.js",
  "react-dom/umd/react-dom.production.min.js",
  ...(version === "recorded" ? ["antd/dist/antd.min.css", "moment/min/moment.min.js"] : ["dayjs/dayjs.min.js"]),
  "antd/dist/antd.min.js",
  "ag-grid-community/dist/ag-grid-community.min.js",
];
const TYPES = { ".css": "text/css", ".js": "text/javascript" };

const tag = (file) =>
  file.endsWith(".css") ? `<link rel="stylesheet" href="/${file}">` : `<script src="/${file}"></script>`;
const page = readFileSync(new URL("page.html", import.meta.url), "utf8").replace(
  "<!-- libraries -->",
  LIBRARIES.map(tag).join("\n"),
);

const load = () => JSON.parse(readFileSync("orders.json", "utf8"));

const SAVES = {
  "/orders": ({ orders }, edited) => Object.assign(orders.find(({ order }) => order === edited.order) ?? {}, edited),
  "/shipments": ({ shipments }, shipment) => shipments.push(shipment),
};

createServer(async (request, response) => {
  const send = (type, body) => response.writeHead(200, { "content-type": `${type}; charset=utf-8` }).end(body);
  const file = request.url.slice(1);
  if (request.method === "POST" && request.url in SAVES) {
    const [sent, data] = [await json(request), load()];
    SAVES[request.url](data, sent);
    // The benchmark reads the file at any moment, so it is replaced in one step.
    writeFileSync("orders.new", JSON.stringify(data));
    renameSync("orders.new", "orders.json");
    response.writeHead(204).end();
  } else if (request.url === "/") send("text/html", page);
  else if (request.url === "/orders") send("application/json", JSON.stringify(load().orders));
  else if (LIBRARIES.includes(file)) send(TYPES[extname(file)], readFileSync(join(installed, "node_modules", file)));
  else response.writeHead(404).end();
}).listen(Number(port), "127.0.0.1");
