import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import Ajv from "ajv";
import { project, root } from "./support/surefoot.js";

const read = (name) => readFileSync(join(root, name), "utf8");
const validate = new Ajv({ allowUnionTypes: true }).compile(JSON.parse(read("docs/flow.schema.json")));
const everyAction = read("tests/fixtures/every-action.flow.json");

/** Whether the schema, and whether Surefoot itself, takes `text` for a flow. */
async function verdicts(work, text) {
  work.write("in.json", text);
  const { code } = await work.surefoot(["import", "in.json", "--force"]);
  return { schema: validate(JSON.parse(text)), surefoot: code === 0 };
}

test("the schema accepts a flow with every action, and the manual's example", async (t) => {
  const example = read("docs/flow-format.md").match(/```json\n(.*?)```/s)[1];
  for (const text of [everyAction, example, '{"version": 1, "steps": [{"action": "reload"}]}']) {
    assert.deepEqual(await verdicts(project(t), text), { schema: true, surefoot: true }, text);
  }
});

test("the schema and Surefoot both refuse a misspelling of any field", async (t) => {
  const work = project(t);
  const fields = new Set(everyAction.match(/"\w+":/g));
  // The name of a variable, attribute or property is the author's choice.
  for (const name of ['"customer":', '"user":', '"data_state":', '"className":']) fields.delete(name);
  assert.ok(fields.size > 40);
  for (const field of fields) {
    const text = everyAction.replace(field, field.replace('":', 'x":'));
    assert.deepEqual(await verdicts(work, text), { schema: false, surefoot: false }, field);
  }
});

test("the schema and Surefoot both refuse wrong values", async (t) => {
  const work = project(t);
  for (const [from, to] of [
    ['"version": 1', '"version": 2'],
    ['"action": "click"', '"action": "clik"'],
    ['"action": "reload"', '"action": "reload", "url": "/"'],
    ['"url": "/", ', ""],
    ['"middle"', '"centre"'],
    ["30000", "0"],
    ['"width": 400', '"width": 0'],
    ['"PIN"', '"my pin"'],
    ['{ "label": "L" }', "{}"],
    ['{ "xpath": "//h1" }', ""],
    ['{ "xpath": "//h1" }', '{ "xpath": "//h1", "css": "h1" }'],
  ]) {
    assert.deepEqual(await verdicts(work, everyAction.replace(from, to)), { schema: false, surefoot: false }, to);
  }
});
