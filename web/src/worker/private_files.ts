// The origin's private file system. A file there changes only as its writer closes.
import { faultAt } from "../columnar/faults.ts";
import { SluiceError } from "../error.ts";
import { inNode } from "../platform.ts";

export interface ExportScripts {
  schema: string;
  load: string;
}

// Holds both scripts while they are replaced, so that a tab may close at any moment.
const NEXT_SCRIPTS = ".sluice-next.json";
const EXPORTED_ROWS = /[a-z\d_]*_[\da-f]{8}_\d+\.parquet/g;

const namesOf = (path: string) =>
  path
    .replace(/^opfs:\/\//, "")
    .split("/")
    .filter((name) => name !== "" && name !== ".");

async function openFolder(names: string[], create: boolean): Promise<FileSystemDirectoryHandle> {
  if (inNode() || !navigator.storage?.getDirectory) {
    const needs = "a browser's private file system, on a page from HTTPS or localhost";
    throw new SluiceError("unsupported", `it needs ${needs}`);
  }
  let folder = await navigator.storage.getDirectory();
  for (const name of names) folder = await folder.getDirectoryHandle(name, { create });
  return folder;
}

export async function readPrivateFile(path: string): Promise<File> {
  const names = namesOf(path);
  const folder = await openFolder(names.slice(0, -1), false);
  return (await folder.getFileHandle(names.at(-1) ?? "")).getFile();
}

export async function writePrivateFile(
  path: string,
  contents: Blob | string,
  signal?: AbortSignal,
): Promise<void> {
  const names = namesOf(path);
  try {
    const folder = await openFolder(names.slice(0, -1), true);
    const file = await folder.getFileHandle(names.at(-1) ?? "", { create: true });
    const writer = await file.createWritable();
    await new Blob([contents]).stream().pipeTo(writer, { signal });
  } catch (error) {
    throw faultAt(`cannot write ${path}`, error, "file");
  }
}

const locked = <T>(folder: string, work: () => Promise<T>) =>
  inNode() ? work() : navigator.locks.request(`sluice ${namesOf(folder).join("/")}`, work);

/** The rows are in the folder already, under names that no other export has. */
export function commitExport(path: string, scripts: ExportScripts): Promise<void> {
  return locked(path, async () => {
    const folder = await openFolder(namesOf(path), true);
    const present: string[] = [];
    for await (const name of folder.keys()) present.push(name);
    const own: string[] = scripts.load.match(EXPORTED_ROWS) ?? [];
    if (!own.every((name) => present.includes(name)))
      throw new SluiceError("file", `another export is writing to "${path}"`);
    await writePrivateFile(`${path}/${NEXT_SCRIPTS}`, JSON.stringify(scripts));
    await writePrivateFile(`${path}/schema.sql`, scripts.schema);
    await writePrivateFile(`${path}/load.sql`, scripts.load);
    await folder.removeEntry(NEXT_SCRIPTS);
    for (const name of present) {
      if (name.match(EXPORTED_ROWS)?.[0] === name && !own.includes(name))
        await folder.removeEntry(name);
    }
  });
}

/** Those of a commit that was cut short, if there was one. */
export function pendingScripts(path: string): Promise<ExportScripts | null> {
  return locked(path, async () => {
    const file = await readPrivateFile(`${path}/${NEXT_SCRIPTS}`).catch(() => null);
    return file?.size ? (JSON.parse(await file.text()) as ExportScripts) : null;
  });
}
