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
  entryPoints: { app: "dashboard/src/served/main.ts", widget: "dashboard/src/served/widget.ts" },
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
// A widget has no server, so its page holds everything.
const built = (name: string) => readFileSync(join(outdir, name), "utf8");
const whole = page
  .replace(/<link rel="stylesheet".*/, () => `<style>${built("app.css")}</style>`)
  .replace(/<script type.*/, () => `<script type="module">${built("app.js")}</script>`);
writeFileSync(join(outdir, "widget.html"), whole);
writeFileSync(
  join(outdir, "THIRD_PARTY_LICENSES.txt"),
  bundledLicences(Object.keys(metafile.inputs)),
);
