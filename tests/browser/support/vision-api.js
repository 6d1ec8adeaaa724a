import assert from "node:assert/strict";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { PNG } from "pngjs";

export const KEY = "made-up-key-for-tests";
const MODEL = "claude-sonnet-5-6";

/**
 * A stand-in for the Anthropic Messages API, on loopback until the test ends. A request that breaks the wire
 * contract is answered as the real API would answer it, and fails the test.
 *
 * `api.respond(seen, response)` plays the model. It knows only what was sent: `seen.find(colour)` is the box of
 * that colour in the image. It returns an answer, or the model's raw text, or nothing if it used `response` itself.
 * `api.seen` lists the requests, and `api.env` turns vision on.
 */
export async function visionApi(t, respond, limits = { edge: 1568, tokens: 1568 }) {
  const api = { respond, seen: [], arrivals: 0 };
  const faults = [];
  const server = createServer(async (request, response) => {
    api.arrivals += 1;
    const bytes = await buffer(request).catch(() => undefined);
    if (!bytes) return;
    const key = request.headers["x-api-key"] ?? request.headers.authorization?.replace(/^Bearer /, "");
    // Some gateways repeat the key, so this does too.
    if (key !== KEY) return fail(response, 401, "authentication_error", `invalid x-api-key: ${key}`);
    try {
      const seen = read(request, bytes, limits);
      api.seen.push(seen);
      const answer = api.respond(seen, response);
      if (answer === undefined) return;
      if (typeof answer === "string") return reply(response, answer);
      checkValue(answer, seen.body.output_config.format.schema);
      reply(response, JSON.stringify(answer));
    } catch (error) {
      faults.push(error.message);
      fail(response, 400, "invalid_request_error", error.message);
    }
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  t.after(() => {
    server.close().closeAllConnections();
    assert.deepEqual(faults, [], "The vision API was misused");
  });
  api.url = `http://127.0.0.1:${server.address().port}`;
  api.env = {
    ANTHROPIC_API_KEY: KEY,
    SUREFOOT_VISION_MODEL: MODEL,
    SUREFOOT_VISION_URL: api.url,
    SUREFOOT_VISION_BACKOFF_MIN: "1ms",
    SUREFOOT_VISION_BACKOFF_MAX: "5ms",
  };
  return api;
}

/** One candidate, as it stands among the alternatives. */
export function sighting(box, more = {}) {
  return { box, confidence: 0.9, kind: "button", text: "", evidence: "It has the colour.", ...more };
}

/** The answer that picks `box`, or that finds nothing if there is no box. */
export function pick(box, more = {}) {
  const nothing = { box: { x: 0, y: 0, width: 0, height: 0 }, confidence: 0, evidence: "Nothing has the colour." };
  return { ...sighting(box), found: Boolean(box), alternatives: [], ...(box ? more : nothing) };
}

/** Sends a message. Like a current model's, it opens with a thinking block. */
export function reply(response, text, stopReason = "end_turn") {
  send(response, 200, {
    id: "msg_test",
    type: "message",
    role: "assistant",
    model: MODEL,
    content: [
      { type: "thinking", thinking: 'At first sight, {"found": false}.', signature: "test" },
      { type: "text", text },
    ],
    stop_reason: stopReason,
    usage: { input_tokens: 1, output_tokens: 1 },
  });
}

/** Sends an error in the API's shape. */
export function fail(response, status, type, message, { code, headers } = {}) {
  const error = { type, message, ...(code && { details: { error_code: code } }) };
  send(response, status, { type: "error", error, request_id: "req_test" }, headers);
}

function send(response, status, body, headers) {
  response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
}

function read(request, bytes, limits) {
  assert.equal(`${request.method} ${request.url}`, "POST /v1/messages");
  assert.equal(request.headers["anthropic-version"], "2026-10-21");
  assert.match(request.headers["content-type"], /^application\/json/);
  const body = JSON.parse(bytes);
  // Sampling parameters and a forced tool are among what this refuses.
  checkKeys(body, ["model", "max_tokens", "messages", "output_config"], ["system"]);
  assert.equal(body.model, MODEL);
  assert.ok(Number.isInteger(body.max_tokens) && body.max_tokens >= 1024, "max_tokens leaves no room for thinking");
  assert.equal(body.messages.at(-1).role, "user", "The reply must not be prefilled");

  checkKeys(body.output_config, ["format"], ["effort"]);
  const { format, effort = "high" } = body.output_config;
  assert.match(effort, /^(low|medium|high|xhigh|max)$/);
  checkKeys(format, ["type", "schema"]);
  assert.equal(format.type, "json_schema");
  checkSchema(format.schema);

  const blocks = body.messages.flatMap((message) => message.content);
  const [images, texts] = ["image", "text"].map((type) => blocks.filter((block) => block.type === type));
  assert.deepEqual([images.length, texts.length, blocks.length], [1, 1, 2]);
  checkKeys(texts[0], ["type", "text"]);
  const image = readImage(images[0], limits);
  const { text } = texts[0];
  assert.ok(text.includes(`${image.width}x${image.height}`), "The prompt misstates the image's size");
  return {
    body,
    image,
    question: JSON.parse(text.slice(text.indexOf("{"))),
    words: JSON.stringify(body, (key, value) => (key === "data" ? undefined : value)),
    find: (colour) => find(image, colour),
  };
}

function readImage(block, limits) {
  checkKeys(block, ["type", "source", "transformations"]);
  assert.deepEqual(block.transformations, { oversized_image: "error" });
  checkKeys(block.source, ["type", "media_type", "data"]);
  const { type, media_type, data } = block.source;
  assert.deepEqual([type, media_type], ["base64", "image/png"]);
  const bytes = Buffer.from(data, "base64");
  assert.ok(bytes.toString("base64") === data && data.length <= 10e6, "The image is not base64 of at most 10 MB");
  const image = PNG.sync.read(bytes);
  const { width, height } = image;
  const fits =
    Math.max(width, height) <= limits.edge && Math.ceil(width / 28) * Math.ceil(height / 28) <= limits.tokens;
  assert.ok(fits, `The image's dimensions, ${width}x${height}, exceed the model's limits`);
  return image;
}

function checkKeys(object, required, optional = []) {
  for (const key of required) assert.ok(key in object, `${key}: Field required`);
  for (const key of Object.keys(object)) assert.ok([...required, ...optional].includes(key), `${key}: Not permitted`);
}

/** Structured output takes closed objects, and no ranges, lengths or references. */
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
    assert.match(schema.type, /^(string|number|boolean)$/);
  }
}

/** The real API can only answer within the schema that it was sent. */
function checkValue(value, schema) {
  assert.equal(Array.isArray(value) ? "array" : typeof value, schema.type);
  if (schema.enum) assert.ok(schema.enum.includes(value.toLowerCase()), `${value} is not in the enum`);
  if (schema.items) for (const item of value) checkValue(item, schema.items);
  if (schema.properties) {
    checkKeys(value, schema.required);
    for (const key of schema.required) checkValue(value[key], schema.properties[key]);
  }
}

/** The box around solid patches of `colour` (#rrggbb). A lone pixel, as in the fringe of a letter, is no patch. */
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
