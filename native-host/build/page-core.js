// Turns wasm-bindgen's output into two scripts that define the same `globalThis.surefoot`.
// A page's Content-Security-Policy can forbid wasm even in an isolated world, so the second
// script holds the same module translated to JavaScript.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const FEATURES = ["bulk-memory", "sign-ext", "nontrapping-float-to-int", "mutable-globals"].map(
  (feature) => `--enable-${feature}`,
);

/**
 * Returns the folder that holds core-wasm.js and core-js.js.
 * @param {string} work
 * @param {typeof import("esbuild")} esbuild
 */
export function buildPageCore(work, esbuild) {
  const glue = rememberingStrings(readFileSync(join(work, "bindgen/core.js"), "utf8"));
  const wasm = join(work, "bindgen/core_bg.wasm");
  const out = join(work, "core");

  // Binaryen is slow, and most changes to the workspace leave the module as it was.
  const inputs = [readFileSync(wasm), readFileSync(new URL(import.meta.url)), glue];
  const digest = inputs.reduce((hash, input) => hash.update(input), createHash("sha256")).digest("hex");
  const stamp = join(work, "core.digest");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === digest) return out;
  rmSync(stamp, { force: true });

  /** @type {(tool: string, ...args: string[]) => void} */
  const binaryen = (tool, ...args) => {
    execFileSync(process.execPath, [join(work, "node_modules/binaryen/bin", tool), ...FEATURES, ...args], {
      stdio: "inherit",
    });
  };
  const lowered = join(work, "lowered.wasm");
  const translated = join(work, "translated.js");
  binaryen("wasm-opt", wasm, "--llvm-nontrapping-fptoint-lowering", "--signext-lowering", "-o", lowered);
  binaryen("wasm2js", lowered, "-O1", "--emscripten", "-o", translated);

  const scripts = {
    "core-wasm.js": asWasm(glue, readFileSync(wasm)),
    "core-js.js": asJavaScript(glue, readFileSync(translated, "utf8")),
  };
  mkdirSync(out, { recursive: true });
  for (const [name, script] of Object.entries(scripts)) {
    writeFileSync(join(out, name), esbuild.transformSync(script, { minify: true, target: "chrome125" }).code);
  }
  writeFileSync(stamp, digest);
  return out;
}

/**
 * The core hands the page the same few selectors and attribute names thousands of times, and decoding
 * them is a quarter of its time. So the last ASCII string at each address serves again if its bytes are the same.
 * @param {string} glue
 */
export function rememberingStrings(glue) {
  const parts = glue.split("function getStringFromWasm0(ptr, len) {");
  if (parts.length !== 2) throw new Error("wasm-bindgen no longer decodes text the way page-core.js expects");
  return parts.join(`const decoded = new Map();
    function getStringFromWasm0(ptr, len) {
      const known = decoded.get(ptr), bytes = getUint8ArrayMemory0();
      if (known?.length === len) {
        let at = 0;
        while (at < len && known.charCodeAt(at) === bytes[ptr + at]) at++;
        if (at === len) return known;
      }
      const text = decodeAnew(ptr, len);
      if (decoded.size > 2000) decoded.clear();
      if (text.length === len && len < 1000) decoded.set(ptr, text);
      return text;
    }
    function decodeAnew(ptr, len) {`);
}

/** @type {(glue: string, wasm: Buffer) => string} */
function asWasm(glue, wasm) {
  return once(
    "wasm",
    glue,
    `const text = "${wasm.toString("base64")}";
    const bytes = Uint8Array.fromBase64?.(text) ?? Uint8Array.from(atob(text), (c) => c.charCodeAt(0));
    let module;
    try { module = new WebAssembly.Module(bytes); } catch { return; }`,
  );
}

/** @type {(glue: string, translated: string) => string} */
function asJavaScript(glue, translated) {
  // The glue notices that memory grew by the old buffer being detached, as real wasm does it.
  // Without this it keeps a stale view and returns wrong strings.
  const parts = translated.split("buffer = newBuffer;");
  if (parts.length !== 2) throw new Error("wasm2js no longer grows memory the way page-core.js expects");
  return once(
    "js",
    glue,
    `${parts.join("buffer.transfer(0); buffer = newBuffer;")}
    const WebAssembly = {
      Module: class {},
      Instance: class { constructor(_, imports) { this.exports = instantiate(imports); } },
    };
    const module = new WebAssembly.Module();`,
  );
}

/** @type {(engine: string, glue: string, defineModule: string) => string} */
function once(engine, glue, defineModule) {
  // An own property, because an element with the id "surefoot" also shows up as a global.
  return `(() => {
    if (Object.hasOwn(globalThis, "surefoot")) return;
    ${defineModule}
    ${glue}
    wasm_bindgen.initSync({ module });
    globalThis.surefoot = { ...wasm_bindgen, engine: "${engine}" };
  })();`;
}
