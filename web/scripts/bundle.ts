// Puts the package's scripts and the core's modules in dist/.
import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { build, type BuildOptions, type Metafile } from "esbuild";

import { licences } from "./licences.ts";

const web = join(import.meta.dirname, "..");
const dist = join(web, "dist");
const cores = join(web, "../build/wasm/web");

async function bundle(entryPoints: Record<string, string>, more: BuildOptions): Promise<Metafile> {
  const { metafile } = await build({
    absWorkingDir: web,
    entryPoints,
    outdir: dist,
    bundle: true,
    format: "esm",
    target: "es2022",
    metafile: true,
    ...more,
  });
  return metafile as Metafile;
}

mkdirSync(dist, { recursive: true });
// These go through the application's bundler. `internals` imports only types from the others.
await bundle(
  { index: "src/index.ts", internals: "src/internals.ts", mosaic: "src/mosaic.ts" },
  {
    packages: "external",
    plugins: [
      {
        // The connector must use the application's copy of the classes.
        name: "one-index",
        setup: (plugin) =>
          plugin.onResolve({ filter: /^\.\/(index|sluice|error)\.ts$/ }, ({ importer }) =>
            importer.endsWith("mosaic.ts") ? { path: "./index.js", external: true } : null,
          ),
      },
    ],
  },
);
// These are only copied, or fetched from a CDN, so each is complete. Comments that bundlers read must survive.
const assets = await bundle(
  {
    standalone: "src/index.ts",
    worker: "src/worker/main.ts",
  },
  { minifyIdentifiers: true, minifySyntax: true },
);
for (const name of ["core-single", "core-threads", "parquet"]) {
  for (const file of [`${name}.js`, `${name}.wasm`])
    copyFileSync(join(cores, file), join(dist, file));
}
writeFileSync(join(dist, "THIRD_PARTY_LICENSES.txt"), licences(Object.keys(assets.inputs)));
copyFileSync(join(web, "../LICENSE"), join(dist, "LICENSE"));
