import { build } from "esbuild";
import { root } from "./surefoot.js";

/** Bundles a page's script with the real npm packages that it imports. It may hold JSX. */
export async function library(contents, format = "iife") {
  const { outputFiles } = await build({
    stdin: { contents, loader: "jsx", resolveDir: root },
    bundle: true,
    format,
    write: false,
    jsx: "automatic",
    loader: { ".css": "text" },
    define: { "process.env.NODE_ENV": '"production"' },
  });
  return outputFiles[0].text;
}
