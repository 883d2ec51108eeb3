import { build } from "esbuild";

/** A page's script with vgplot in it. The page's import map gives the connector. */
export async function bundleMosaicPage(entry: string): Promise<string> {
  const { outputFiles } = await build({
    entryPoints: [entry],
    bundle: true,
    format: "esm",
    external: ["sluice/mosaic"],
    write: false,
  });
  return outputFiles[0]?.text ?? "";
}
