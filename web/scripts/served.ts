// Builds the dashboard that `sluice serve` and the notebook widget show. It needs no WebAssembly.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { build } from "esbuild";

import { bundledLicences } from "./licences.ts";

const web = join(import.meta.dirname, "..");
const outdir = join(web, "../build/sluice-dashboard");
const read = (path: string) => readFileSync(join(web, "dashboard", path), "utf8");

const { metafile } = await build({
  absWorkingDir: web,
  entryPoints: { app: "dashboard/src/served/main.ts" },
  outdir,
  bundle: true,
  format: "esm",
  minify: true,
  metafile: true,
});
const page = read("index.html")
  .replaceAll("/icon.svg", `data:image/svg+xml;base64,${btoa(read("public/icon.svg"))}`)
  .replace("./src/styles/index.css", "app.css")
  .replace("./src/main.ts", "app.js");
writeFileSync(join(outdir, "index.html"), page);
writeFileSync(
  join(outdir, "THIRD_PARTY_LICENSES.txt"),
  bundledLicences(Object.keys(metafile.inputs)),
);
