import assert from "node:assert/strict";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { PNG } from "pngjs";
import { checkKeys, send, WIRES } from "./wires.js";

export const KEY = "made-up-key-for-tests";

/**
 * A stand-in for a provider's API, on loopback until the test ends. A request that breaks the wire
 * contract is answered as the real API would answer it, and fails the test.
 *
 * `api.respond(seen, response)` plays the model. It knows only what was sent: `seen.find(colour)` is the box of
 * that colour in the image, and `seen.controls` are the numbered candidates. It returns an answer, or the model's
 * raw text, or nothing if it used `response` itself. `api.seen` lists the requests, and `api.env` turns the model on.
 */
export async function modelApi(t, respond, { provider = "anthropic", use = "vision", model, ...limits } = {}) {
  const wire = { ...WIRES[provider], ...(model && { model }) };
  const api = { respond, seen: [], arrivals: 0 };
  const faults = [];
  const server = createServer(async (request, response) => {
    api.arrivals += 1;
    const bytes = await buffer(request).catch(() => undefined);
    if (!bytes) return;
    const bearer = request.headers.authorization?.replace(/^Bearer /, "");
    const key = wire.keyHeader ? request.headers[wire.keyHeader] : bearer;
    // Some gateways echo the API key in their error message, so this fake does too.
    if (key !== (wire.isKeyless ? undefined : KEY)) {
      return send(response, 401, wire.error("authentication_error", `invalid key: ${key}`, 401));
    }
    try {
      const asked = read(wire, request, bytes, { edge: 1568, tokens: 1568, ...limits });
      const seen = ["vision", "text"].includes(use) ? asHealing(asked) : asked;
      api.seen.push(seen);
      const answer = await api.respond(seen, response);
      if (answer === undefined) return;
      if (typeof answer !== "string" && seen.schema) checkValue(answer, seen.schema);
      send(response, 200, wire.reply(typeof answer === "string" ? answer : JSON.stringify(answer)));
    } catch (error) {
      faults.push(error.message);
      t.diagnostic(`The model's API was misused: ${error.message}`);
      send(response, 400, wire.error("invalid_request_error", error.message));
    }
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  t.after(() => {
    server.close().closeAllConnections();
    // A hook that throws would stop later hooks from closing their browsers, so register the assertion last.
    t.after(() => assert.deepEqual(faults, [], "The model's API was misused"));
  });
  api.url = `http://127.0.0.1:${server.address().port}`;
  const settings = { MODEL: wire.model, URL: api.url + (wire.base ?? ""), BACKOFF_MIN: "1ms", BACKOFF_MAX: "5ms" };
  // Surefoot infers the other providers from the model's name, using its model table.
  if (provider === "openrouter") settings.PROVIDER = provider;
  api.env = Object.fromEntries(
    Object.entries(settings).map(([name, value]) => [`SUREFOOT_${use.toUpperCase()}_${name}`, value]),
  );
  if (!wire.isKeyless) api.env[`${provider.replace("azure", "openai").toUpperCase()}_API_KEY`] = KEY;
  return api;
}

/** The answer that picks the numbered control with this label, or none. */
export function choose(seen, label, more = {}) {
  const pick = seen.controls.find((control) => control.label === label)?.number ?? 0;
  return { pick, confidence: 0.9, evidence: pick ? "It does the same." : "Nothing does the same.", ...more };
}

/** Builds one candidate, in the format of the `alternatives` list in a vision answer. */
export function sighting(box, more = {}) {
  return { box, confidence: 0.9, kind: "button", text: "", evidence: "It has the colour.", ...more };
}

/** The answer that picks `box`, or that finds nothing if there is no box. */
export function pick(box, more = {}) {
  const nothing = { box: { x: 0, y: 0, width: 0, height: 0 }, confidence: 0, evidence: "Nothing has the colour." };
  return { ...sighting(box), found: Boolean(box), alternatives: [], ...(box ? more : nothing) };
}

/** Sends a successful reply in Anthropic's format. */
export function reply(response, text, stopReason) {
  send(response, 200, WIRES.anthropic.reply(text, stopReason));
}

/** Sends an error in Anthropic's shape. */
export function fail(response, status, type, message, { code, headers } = {}) {
  send(response, status, WIRES.anthropic.error(type, message, code), headers);
}

function read(wire, request, bytes, limits) {
  assert.equal(`${request.method} ${request.url}`, `POST ${wire.path}`);
  assert.match(request.headers["content-type"], /^application\/json/);
  const body = JSON.parse(bytes);
  const { system, text, images, schema, tools, room } = wire.read(body, request.headers);
  assert.equal(body.model, wire.model);
  assert.ok(Number.isInteger(room) && room >= 1024, "The limit on tokens leaves no room for thinking");
  if (schema) checkSchema(schema);
  const [image, crop] = images.map((data) => readImage(data, limits));
  assert.ok(!image || text.includes(`${image.width}x${image.height}`), "The prompt misstates the image's size");
  return {
    headers: request.headers,
    system,
    text,
    schema,
    tools,
    image,
    crop,
    words: images.reduce((words, data) => words.replace(data, ""), JSON.stringify(body)),
    find: (colour, within = image) => find(within, colour),
  };
}

function asHealing(seen) {
  const { text, schema } = seen;
  assert.ok(schema, "The answer is held to no schema");
  const [description, controls] = text.slice(text.indexOf("{")).split(/\nThe page's headings:\n.*\nIts controls:\n/);
  return {
    ...seen,
    question: JSON.parse(description),
    controls: controls?.split("\n").map((line) => JSON.parse(line)),
  };
}

function readImage(data, limits) {
  const bytes = Buffer.from(data, "base64");
  assert.ok(bytes.toString("base64") === data && data.length <= 10e6, "The image is not base64 of at most 10 MB");
  const image = PNG.sync.read(bytes);
  const { width, height } = image;
  const fits =
    Math.max(width, height) <= limits.edge && Math.ceil(width / 28) * Math.ceil(height / 28) <= limits.tokens;
  assert.ok(fits, `The image's dimensions, ${width}x${height}, exceed the model's limits`);
  return image;
}

/** Asserts that structured output supports the schema: closed objects only, and no ranges, lengths or references. */
function checkSchema(schema) {
  if (schema.type === "object") {
    checkKeys(schema, ["type", "properties", "required", "additionalProperties"], ["description"]);
    assert.equal(schema.additionalProperties, false);
    checkKeys(schema.properties, schema.required);
    Object.values(schema.properties).forEach(checkSchema);
  } else if (schema.type === "array") {
    checkKeys(schema, ["type", "items"], ["description"]);
    checkSchema(schema.items);
  } else {
    checkKeys(schema, ["type"], ["enum", "description"]);
    assert.match(schema.type, /^(string|number|integer|boolean)$/);
  }
}

/** Asserts that a fake answer matches the request's schema, as the real API's answers always do. */
function checkValue(value, schema) {
  assert.equal(Array.isArray(value) ? "array" : typeof value, schema.type.replace("integer", "number"));
  if (schema.enum) assert.ok(schema.enum.includes(value.toLowerCase()), `${value} is not in the enum`);
  if (schema.items) for (const item of value) checkValue(item, schema.items);
  if (schema.properties) {
    checkKeys(value, schema.required);
    for (const key of schema.required) checkValue(value[key], schema.properties[key]);
  }
}

/**
 * Returns the bounding box of all 2x2 blocks of `colour` (#rrggbb). Lone pixels, as at a letter's edge, are ignored.
 */
function find({ width, height, data }, colour) {
  const [red, green, blue] = Buffer.from(colour.slice(1), "hex");
  const matches = (at) =>
    Math.abs(data[at] - red) + Math.abs(data[at + 1] - green) + Math.abs(data[at + 2] - blue) < 30;
  let [left, top, right, bottom] = [width, height, 0, 0];
  for (let y = 0; y < height - 1; y++) {
    for (let x = 0; x < width - 1; x++) {
      const at = (y * width + x) * 4;
      if (!(matches(at) && matches(at + 4) && matches(at + width * 4) && matches(at + width * 4 + 4))) continue;
      [left, top, right, bottom] = [Math.min(left, x), Math.min(top, y), Math.max(right, x + 2), y + 2];
    }
  }
  return right > 0 ? { x: left, y: top, width: right - left, height: bottom - top } : undefined;
}
