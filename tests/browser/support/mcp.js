import assert from "node:assert/strict";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { observed } from "./agent.js";
import { binary, project } from "./surefoot.js";

/**
 * Connects the official MCP client to `surefoot mcp`. If `user` is given, the client supports elicitation: `user`
 * receives each question and returns "yes", "always" or "no". `mcp.seen` is the last observation.
 */
export async function startMcp(t, args = [], { env, user, mode = "legacy" } = {}) {
  const client = new Client(
    { name: "test", version: "1" },
    { capabilities: user ? { elicitation: { form: {} } } : {}, versionNegotiation: { mode } },
  );
  t.after(() => client.close());
  const work = project(t);
  const mcp = { client, work, questions: [] };
  if (user) {
    client.setRequestHandler("elicitation/create", async ({ params: { message } }) => {
      mcp.questions.push(message);
      const said = await user(message);
      return said === "no"
        ? { action: "decline" }
        : { action: "accept", content: said === "always" ? { always: true } : {} };
    });
  }
  const server = { command: binary, args: ["mcp", ...args], cwd: work.dir, env: { ...work.env, ...env } };
  await client.connect(new StdioClientTransport(server));

  mcp.said = "";
  const send = async (name, values = {}) => {
    const { content, isError } = await client.callTool({ name, arguments: values });
    const [outcome, page, image] = content;
    mcp.said += outcome.text + (page?.text ?? "");
    if (page) mcp.seen = { text: page.text, image, ...observed(page.text) };
    const result = JSON.parse(outcome.text);
    assert.equal(Boolean(isError), "error" in result);
    return { result, shows: Boolean(image) };
  };
  /** A call that must succeed. */
  mcp.call = async (name, values) => {
    const { result, shows } = await send(name, values);
    assert.ok(!result.error, `${name}: ${JSON.stringify(result)}`);
    return Object.defineProperty(result, "shows", { value: shows });
  };
  /** A call that must fail with this code. */
  mcp.refuses = async (code, name, values) => {
    const { result } = await send(name, values);
    assert.equal(result.error?.code, code, `${name} ${JSON.stringify(values)}: ${JSON.stringify(result)}`);
    return result.error;
  };
  mcp.at = async (name) => {
    const [{ x, y }] = (await mcp.call("find_interactive_elements", { query: name })).elements;
    return { x, y };
  };
  return mcp;
}

/** A handler that logs the request's method and path in the site's log. */
export const logged = (site) => (request, response, url) => {
  site.log.push(`${request.method} ${url.pathname}`);
  response.writeHead(200, { "content-type": "text/html" }).end("<h1>Received</h1>");
};

/** Gives what the site has logged since the last call. */
export const drain = (site) => site.log.splice(0);
