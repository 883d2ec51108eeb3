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

export async function printEngineSize(): Promise<void> {
  const scripts = (await entrySize()) + sizeOf("worker.js");
  const rows = ["threads", "single"].map((core) => {
    const [loader, wasm] = [sizeOf(`core-${core}.js`), sizeOf(`core-${core}.wasm`)];
    return [`core-${core}`, ...[wasm, scripts + loader, wasm + scripts + loader].map(figure)];
  });
  const title = `What a page fetches, in kB gzipped. Parquet adds ${figure(sizeOf("parquet.js"))}.`;
  printTable(title, ["Build", "WebAssembly", "JavaScript", "In all"], rows);
}
