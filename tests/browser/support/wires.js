// Each provider's HTTP API format. `read` validates a request as the real API would, and `reply` builds a response.
import assert from "node:assert/strict";

/** The token usage that every fake API reports. */
export const BILL = { input: 1000, output: 100 };

export function send(response, status, body, headers) {
  response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
}

export function checkKeys(object, required, optional = []) {
  for (const key of required) assert.ok(key in object, `${key}: Field required`);
  for (const key of Object.keys(object)) assert.ok([...required, ...optional].includes(key), `${key}: Not permitted`);
}

/** The computer-use toolset takes no name and no display size. */
function checkTool(tool) {
  if (!tool.type) return checkKeys(tool, ["name", "description", "input_schema"]);
  checkKeys(tool, ["type"], ["configs"]);
  assert.equal(tool.type, "computer_toolset_20260801");
}

const anthropic = {
  model: "claude-sonnet-5-6",
  path: "/v1/messages",
  keyHeader: "x-api-key",
  read(body, headers) {
    assert.equal(headers["anthropic-version"], "2026-10-21");
    // This rejects any other key, including sampling parameters and a forced tool choice.
    checkKeys(body, ["model", "max_tokens", "messages"], ["system", "output_config", "tools"]);
    body.tools?.forEach(checkTool);
    assert.equal(body.messages.at(-1).role, "user", "The reply must not be prefilled");
    checkKeys(body.output_config ?? {}, [], ["format", "effort"]);
    const { format, effort = "high" } = body.output_config ?? {};
    assert.match(effort, /^(low|medium|high|xhigh|max)$/);
    if (format) checkKeys(format, ["type", "schema"]);
    if (format) assert.equal(format.type, "json_schema");
    const blocks = body.messages.flatMap((message) => message.content);
    checkKeys(blocks.at(-1), ["type", "text"]);
    const images = blocks.slice(0, -1).map((block) => {
      checkKeys(block, ["type", "source", "transformations"]);
      assert.deepEqual(block.transformations, { oversized_image: "error" });
      checkKeys(block.source, ["type", "media_type", "data"]);
      assert.deepEqual([block.type, block.source.type, block.source.media_type], ["image", "base64", "image/png"]);
      return block.source.data;
    });
    const { system, tools, max_tokens: room } = body;
    return { system, text: blocks.at(-1).text, images, schema: format?.schema, tools, room };
  },
  /** Builds a reply that starts with a thinking block, as the replies of current models do. */
  reply: (text, stopReason = "end_turn") => ({
    id: "msg_test",
    type: "message",
    role: "assistant",
    content: [
      { type: "thinking", thinking: 'At first sight, {"found": false}.', signature: "test" },
      { type: "text", text },
    ],
    stop_reason: stopReason,
    usage: { input_tokens: BILL.input, output_tokens: BILL.output },
  }),
  error: (type, message, code) => ({
    type: "error",
    error: { type, message, ...(code && { details: { error_code: code } }) },
    request_id: "req_test",
  }),
};

function readChat(body) {
  const { type = "text", json_schema: format } = body.response_format ?? {};
  assert.equal(type, format ? "json_schema" : "text");
  if (format) checkKeys(format, ["name", "schema", "strict"]);
  assert.deepEqual(
    body.messages.map(({ role }) => role),
    ["system", "user"],
  );
  const { content } = body.messages[1];
  const parts = typeof content === "string" ? [{ type: "text", text: content }] : content;
  const images = parts.slice(0, -1).map(({ type, image_url: { url, detail = "auto" } }) => {
    assert.match(
      `${type} ${detail} ${url.slice(0, 22)}`,
      /^image_url (auto|low|high|original) data:image\/png;base64,$/,
    );
    return url.slice(22);
  });
  return {
    system: body.messages[0].content,
    text: parts.at(-1).text,
    images,
    schema: format?.schema,
    room: body.max_completion_tokens ?? body.max_tokens,
  };
}

const openai = {
  model: "gpt-6.1-terra",
  path: "/v1/chat/completions",
  read(body) {
    // Current models refuse `max_tokens`, a temperature, and tools beside reasoning.
    checkKeys(body, ["model", "messages", "max_completion_tokens"], ["response_format", "reasoning_effort"]);
    return readChat(body);
  },
  reply: (text, finishReason = "stop") => ({
    object: "chat.completion",
    choices: [{ index: 0, finish_reason: finishReason, message: { role: "assistant", content: text, refusal: null } }],
    usage: { prompt_tokens: BILL.input, completion_tokens: BILL.output },
  }),
  error: (type, message, code = null) => ({ error: { type, message, code } }),
};

const openrouter = {
  model: "maker/model",
  path: "/api/v1/chat/completions",
  read(body) {
    checkKeys(body, ["model", "messages", "provider", "max_tokens"], ["response_format", "reasoning"]);
    assert.equal(body.provider.require_parameters, true, "The schema would be dropped without a word");
    return readChat(body);
  },
  reply(...parts) {
    const reply = openai.reply(...parts);
    return { ...reply, usage: { ...reply.usage, cost: 0.0123 } };
  },
  error: (_, message, code) => ({ error: { code, message } }),
};

const ollama = {
  model: "qwen3-vl:8b",
  path: "/api/chat",
  isKeyless: true,
  read(body) {
    checkKeys(body, ["model", "messages", "stream", "options"], ["format", "truncate", "shift", "think"]);
    assert.deepEqual([body.truncate, body.shift], [false, false], "A long question would be cut without a word");
    assert.equal(body.think, false, "Thinking would use up the tokens of the answer");
    assert.equal(body.stream, false, "The reply would be a stream of lines");
    const { content, images = [] } = body.messages.at(-1);
    assert.ok(body.options.num_ctx >= 12_000, "The question would be cut without a word");
    return {
      system: body.messages[0].content,
      text: content,
      images,
      schema: body.format,
      room: body.options.num_predict,
    };
  },
  reply: (text, doneReason = "stop") => ({
    message: { role: "assistant", content: text, thinking: '{"pick": 1, "confidence": 1}' },
    done: true,
    done_reason: doneReason,
    prompt_eval_count: BILL.input,
    eval_count: BILL.output,
  }),
  error: (_, message) => ({ error: message }),
};

/** Azure takes the model from the path, and the key from a header of its own. */
const azure = { ...openai, model: "qa-vision", base: "/openai/deployments/qa-vision", keyHeader: "api-key" };
azure.path = `${azure.base}/chat/completions?api-version=2024-10-21`;

export const WIRES = { azure, anthropic, openai, openrouter, ollama };
