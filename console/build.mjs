// Bundles src/ into one page, and writes that as page.cpp. Runs in a folder that has the libraries in node_modules.
import { createHash } from "node:crypto";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";

/** @type {(name: "esbuild") => typeof import("esbuild")} */
const requireHere = createRequire(resolve("package.json"));
const esbuild = requireHere("esbuild");

/** @param {string} name */
const source = (name) => fileURLToPath(new URL(`src/${name}`, import.meta.url));

/** @type {Set<string>} */
const libraryFolders = new Set();

/** @param {string} entry */
function bundle(entry) {
  const { outputFiles, metafile } = esbuild.buildSync({
    entryPoints: [source(entry)],
    nodePaths: [resolve("node_modules")],
    loader: { ".yaml": "text" },
    bundle: true,
    minify: true,
    write: false,
    target: "es2022",
    legalComments: "none",
    metafile: true,
  });
  for (const input of Object.keys(metafile.inputs)) {
    const folder = /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0];
    if (folder) libraryFolders.add(folder);
  }
  return outputFiles.map((file) => file.text).join("");
}

/** @param {string} folder */
function licenceOf(folder) {
  const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
  if (!file) throw new Error(`${folder} has no licence file`);
  return `${folder.replace(/.*node_modules\//, "")}\n${readFileSync(resolve(folder, file), "utf8")}`;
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
const licences = [...libraryFolders].sort().map(licenceOf).join("\n");
const html = readFileSync(source("index.html"), "utf8")
  .replace("<!-- licences -->", () => `<!--\n${licences.replaceAll("--", "- -")}-->`)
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
