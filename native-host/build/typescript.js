// Prints TypeScript types for the definitions of a JSON Schema. Usage: node typescript.js SCHEMA_FILE
import { readFileSync } from "node:fs";
import { compile } from "json-schema-to-typescript";

const [file] = process.argv.slice(2);
if (!file) throw new Error("usage: node typescript.js SCHEMA_FILE");

const { definitions } = JSON.parse(readFileSync(file, "utf8"));
// Only the definitions that the root refers to get a type.
const anyOf = Object.keys(definitions).map((name) => ({ $ref: `#/definitions/${name}` }));
const types = await compile({ definitions, anyOf }, "AnyGeneratedType", {
  additionalProperties: false,
  bannerComment: "// Generated from the host's Rust types by scripts/generate. Do not edit.",
  style: { printWidth: 120, bracketSpacing: true },
});
process.stdout.write(types.replace(/^export type AnyGeneratedType =[^;]*;\n/m, ""));
