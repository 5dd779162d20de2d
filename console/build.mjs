// Bundles src/ into one page, and writes that as page.cpp. Runs in a folder that has the libraries in node_modules.
import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";

/** @type {(name: "esbuild") => typeof import("esbuild")} */
const requireHere = createRequire(resolve("package.json"));
const esbuild = requireHere("esbuild");

/** @param {string} name */
const source = (name) => fileURLToPath(new URL(`src/${name}`, import.meta.url));

/** @param {string} entry */
function bundle(entry) {
  const { outputFiles } = esbuild.buildSync({
    entryPoints: [source(entry)],
    nodePaths: [resolve("node_modules")],
    loader: { ".yaml": "text" },
    bundle: true,
    minify: true,
    write: false,
    target: "es2022",
    legalComments: "eof",
  });
  return outputFiles.map((file) => file.text).join("");
}

/** @param {string} text */
const hashOf = (text) => `sha256-${createHash("sha256").update(text).digest("base64")}`;

/** @param {Buffer | string} bytes */
function stringView(bytes) {
  const buffer = Buffer.from(bytes);
  /** @param {string} byte */
  const escape = (byte) => `\\${byte.charCodeAt(0).toString(8).padStart(3, "0")}`;
  return `{"${buffer.toString("latin1").replace(/[^ -~]|["\\?]/g, escape)}", ${String(buffer.length)}}`;
}

const [script, style] = [bundle("main.tsx"), bundle("styles/all.css")];
const html = readFileSync(source("index.html"), "utf8")
  .replace("<!-- style -->", () => `<style>${style}</style>`)
  .replace("<!-- script -->", () => `<script>${script}</script>`);
const policy = [
  "default-src 'none'",
  `script-src '${hashOf(script)}'`,
  `style-src '${hashOf(style)}'`,
  "connect-src 'self'",
  "img-src data:",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
].join("; ");

const parts = [html, gzipSync(html, { level: 9 }), policy, `W/"${hashOf(html + policy)}"`].map(stringView);
writeFileSync(
  "page.cpp",
  `#include "console/page.h"\nwattshed::ConsolePage wattshed::consolePage() { return {${parts.join(",\n")}}; }\n`,
);
