// The licences of what is bundled or linked in ask that their text go along.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

const web = join(import.meta.dirname, "..");

const LINKED = {
  ".env": [
    "libbrotlidec",
    "libzlib",
    "lz4-c",
    "snappy",
    "zstd",
    "fast_float",
    "fmt",
    "libhwy",
    "libabseil",
    "libutf8proc",
    "nlohmann_json",
    "re2",
    "unordered_dense",
  ],
  ".env-emscripten": ["emscripten"],
};

interface Manifest {
  name: string;
  license: string;
  extracted_package_dir?: string;
}

const readManifest = (path: string) => JSON.parse(readFileSync(path, "utf8")) as Manifest;

function section({ name, license }: Manifest, folder: string): string {
  const files = existsSync(folder) ? readdirSync(folder) : [];
  const file = files.find((each) => /^licen[cs]e/i.test(each));
  if (file === undefined) console.warn(`${folder} has no licence text for ${name}`);
  return `${name} (${license})\n\n${file ? readFileSync(join(folder, file), "utf8") : ""}`;
}

function condaSections(prefix: string, names: string[]): string[] {
  const records = join(web, "..", prefix, "conda-meta");
  return readdirSync(records)
    .filter((file) => names.includes(file.split("-").slice(0, -2).join("-")))
    .map((file) => readManifest(join(records, file)))
    .map((record) => section(record, join(record.extracted_package_dir ?? "", "info/licenses")));
}

/** `inputs` are the bundled files, relative to `web/`. */
export function bundledLicences(inputs: string[]): string {
  const folders = inputs.flatMap(
    (path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? [],
  );
  return [...new Set(folders)]
    .sort()
    .map((folder) => section(readManifest(join(web, folder, "package.json")), join(web, folder)))
    .join("\n\n");
}

/** With those of what the core links. */
export function licences(inputs: string[]): string {
  const linked = Object.entries(LINKED).flatMap(([prefix, names]) => condaSections(prefix, names));
  return [bundledLicences(inputs), ...linked].join("\n\n");
}
