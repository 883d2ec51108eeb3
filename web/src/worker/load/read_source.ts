import { faultAt, within } from "../../columnar/faults.ts";
import { isSluiceError, messageOf, SluiceError } from "../../error.ts";
import type { WireFile, WireSource } from "../../wire_source.ts";
import type { LoadContext } from "../sink.ts";
import { addTable } from "./add_table.ts";
import { addText } from "./add_text.ts";
import { type Contents, nameOf, openContents } from "./contents.ts";
import { decompress } from "./decompress.ts";
import { chooseFormat, HEAD_BYTES } from "./format.ts";
import { checkIpc } from "./ipc/check.ts";
import { openIpc } from "./ipc/open.ts";

/** Gives all of a source's rows to the context's sink. */
export async function readSource(source: WireSource, context: LoadContext): Promise<void> {
  if (source.kind === "table") return addTable(source.table, context);
  const name = nameOf(source);
  try {
    await readFile(source, name, context);
  } catch (error) {
    context.signal.throwIfAborted();
    const place = `file "${name}"`;
    // The core names the file in faults of its text.
    if (!isSluiceError(error) || error.message.startsWith(place)) throw error;
    throw faultAt(place, error, error.kind);
  }
}

async function readFile(source: WireFile, name: string, context: LoadContext): Promise<void> {
  const contents = await openContents(source, context);
  const head = await contents.read(0, Math.min(HEAD_BYTES, contents.size));
  const format = chooseFormat(name, head, context.format);
  if (format !== "parquet" && format !== "arrow") {
    const fetchZstd = async () => (await importParquet(context)).unpackZstd;
    return addText({ name, format }, await decompress(contents, fetchZstd), context);
  }
  const [option] = Object.keys(context.csv);
  if (option) throw new SluiceError("binding", `it is not CSV, so it has no option "${option}"`);
  const open = format === "parquet" ? openParquetFile : openArrowFile;
  return addTable(await open(contents, context), context);
}

async function openParquetFile(contents: Contents, context: LoadContext) {
  const [bytes, { openParquet }] = await Promise.all([
    contents.read(0, contents.size),
    importParquet(context),
  ]);
  return within("it is truncated or damaged", "file", () => openParquet(bytes));
}

async function openArrowFile(contents: Contents, context: LoadContext) {
  const bytes = await contents.read(0, contents.size);
  const { compressed } = within("it is truncated or damaged", "file", () => checkIpc(bytes));
  const codecs = compressed ? (await importParquet(context)).ipcCodecs : null;
  return within("", "file", () => openIpc(bytes, codecs));
}

async function importParquet(context: LoadContext): Promise<typeof import("./parquet.ts")> {
  try {
    const reader = (await import(
      /* @vite-ignore */ context.parquetUrl
    )) as typeof import("./parquet.ts");
    await reader.prepareChecksums();
    return reader;
  } catch (error) {
    throw new SluiceError("file", `its reader could not be fetched: ${messageOf(error)}`);
  }
}
