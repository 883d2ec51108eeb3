import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";

import { build } from "esbuild";

import { WEB } from "../tests/support/server.ts";
import { figure, printTable } from "./markdown.ts";

const kilobytes = (bytes: Uint8Array) => gzipSync(bytes, { level: 9 }).length / 1000;
const sizeOf = (name: string) => kilobytes(readFileSync(join(WEB, "dist", name)));

/** The entry point as an application's bundler would ship it, with Flechette. */
async function entrySize(): Promise<number> {
  const { outputFiles } = await build({
    entryPoints: [join(WEB, "dist/index.js")],
    bundle: true,
    minify: true,
    format: "esm",
    external: ["node:*"],
    write: false,
  });
  return outputFiles.reduce((sum, { contents }) => sum + kilobytes(contents), 0);
}

/** In kB gzipped, for each build of the core. */
export async function engineSizes(): Promise<{ name: string; wasm: number; scripts: number }[]> {
  const shared = (await entrySize()) + sizeOf("worker.js");
  return ["core-threads", "core-single"].map((name) => ({
    name,
    wasm: sizeOf(`${name}.wasm`),
    scripts: shared + sizeOf(`${name}.js`),
  }));
}

export async function printEngineSize(): Promise<void> {
  const rows = (await engineSizes()).map(({ name, wasm, scripts }) => [
    name,
    ...[wasm, scripts, wasm + scripts].map(figure),
  ]);
  const title = `What a page fetches, in kB gzipped. Parquet adds ${figure(sizeOf("parquet.js") + sizeOf("parquet.wasm"))}.`;
  printTable(title, ["Build", "WebAssembly", "JavaScript", "In all"], rows);
}
