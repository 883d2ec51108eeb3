// Puts the package's scripts and the core's modules in dist/.
import { copyFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { build, type BuildOptions, type Metafile } from "esbuild";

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

// The licences of what is bundled ask that their text go along.
function licences({ inputs }: Metafile): string {
  const folders = Object.keys(inputs).flatMap(
    (path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? [],
  );
  const sections = [...new Set(folders)].sort().map((folder) => {
    const read = (name: string): string => readFileSync(join(web, folder, name), "utf8");
    const { name, license } = JSON.parse(read("package.json")) as Record<string, string>;
    const file = readdirSync(join(web, folder)).find((each) => /^licen[cs]e/i.test(each));
    return `${name} (${license})\n\n${file === undefined ? "" : read(file)}`;
  });
  return sections.join("\n\n");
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
// These are only copied, so each is complete. Comments that bundlers read must survive.
const assets = await bundle(
  { worker: "src/worker/main.ts", parquet: "src/worker/load/parquet.ts" },
  { minifyIdentifiers: true, minifySyntax: true },
);
for (const name of ["core-single", "core-threads"]) {
  for (const file of [`${name}.js`, `${name}.wasm`])
    copyFileSync(join(cores, file), join(dist, file));
}
writeFileSync(join(dist, "THIRD_PARTY_LICENSES.txt"), licences(assets));
copyFileSync(join(web, "../LICENSE"), join(dist, "LICENSE"));
