import { resolve } from "node:path";

import { defineConfig, type Plugin } from "vite";

const fromHere = (path: string) => resolve(import.meta.dirname, path);

// Without these a page has no SharedArrayBuffer, and so no threads.
const headers = {
  "Cross-Origin-Opener-Policy": "same-origin",
  "Cross-Origin-Embedder-Policy": "require-corp",
};

/** Netlify and Cloudflare Pages take a static site's headers from this file. */
const headersFile: Plugin = {
  name: "headers-file",
  generateBundle() {
    const lines = Object.entries(headers).map(([name, value]) => `  ${name}: ${value}\n`);
    this.emitFile({ type: "asset", fileName: "_headers", source: `/*\n${lines.join("")}` });
  },
};

export default defineConfig({
  root: import.meta.dirname,
  base: "./",
  plugins: [headersFile],
  resolve: {
    alias: {
      "sluice/internals": fromHere("../dist/internals.js"),
      sluice: fromHere("../dist/index.js"),
    },
  },
  server: { headers, fs: { allow: [fromHere(".."), fromHere("../../data")] } },
  preview: { headers },
  build: {
    outDir: fromHere("../../dist/dashboard"),
    emptyOutDir: true,
    rolldownOptions: {
      output: {
        assetFileNames: ({ names }) =>
          /\.(parquet|csv)$/.test(names[0] ?? "")
            ? "data/[name][extname]"
            : "assets/[name]-[hash][extname]",
      },
    },
  },
});
