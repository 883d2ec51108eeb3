import { faultAt, within } from "../../columnar/faults.ts";
import { isSluiceError, SluiceError } from "../../error.ts";
import type { WireFile, WireSource } from "../../wire_source.ts";
import type { LoadContext } from "../sink.ts";
import { addTable } from "./add_table.ts";
import { addText } from "./add_text.ts";
import { type Contents, nameOf, ofBlob, openContents } from "./contents.ts";
import { chooseFormat, formatOfName, HEAD_BYTES, isCompressed } from "./format.ts";
import { checkIpc } from "./ipc/check.ts";
import { openIpc } from "./ipc/open.ts";
import { ParquetFile } from "./parquet_file.ts";
import { ParquetModule } from "./parquet_module.ts";
import { openRanges } from "./ranges.ts";

/** Gives all of a source's rows to the context's sink. */
export function readSource(source: WireSource, context: LoadContext): Promise<void> {
  if (source.kind === "table") return addTable(source.table, context);
  return naming(source, context, () => readFile(source, context));
}

/** Null unless its name or the context says that it is Parquet. No rows are read yet. */
export async function openIfParquet(
  source: WireFile,
  context: LoadContext,
): Promise<ParquetFile | null> {
  const name = nameOf(source);
  if ((context.format ?? formatOfName(name)) !== "parquet") return null;
  return naming(source, context, async () => {
    const isRemote = source.kind === "url" && /^https?:/.test(source.url);
    const ranges = isRemote ? await openRanges(source.url, context.signal) : null;
    const contents = ranges ?? (await openContents(source, context));
    return ParquetFile.open(contents, context.parquet).catch(async (error: unknown) => {
      // Its first bytes may tell what it is instead.
      chooseFormat(name, await headOf(contents), "parquet");
      throw error;
    });
  });
}

/** Errors of the work get the file's name. */
export async function naming<T>(
  source: WireFile,
  context: LoadContext,
  work: () => Promise<T>,
): Promise<T> {
  try {
    return await work();
  } catch (error) {
    context.signal.throwIfAborted();
    const place = `file "${nameOf(source)}"`;
    // The core names the file in faults of its text.
    if (!isSluiceError(error) || error.message.startsWith(place)) throw error;
    throw faultAt(place, error, error.kind);
  }
}

const headOf = (contents: Contents) => contents.read(0, Math.min(HEAD_BYTES, contents.size));

async function readFile(source: WireFile, context: LoadContext): Promise<void> {
  const name = nameOf(source);
  let contents = await openContents(source, context);
  const head = await headOf(contents);
  const format = chooseFormat(name, head, context.format);
  if (format !== "parquet" && format !== "arrow") {
    if (isCompressed(head)) {
      const module = await ParquetModule.load(context.parquet);
      contents = ofBlob(new Blob(module.unpack(await contents.read(0, contents.size))));
    }
    return addText({ name, format }, contents, context);
  }
  const [option] = Object.keys(context.csv);
  if (option) throw new SluiceError("binding", `it is not CSV, so it has no option "${option}"`);
  if (format === "arrow") return addTable(await openArrowFile(contents, context), context);
  return (await ParquetFile.open(contents, context.parquet)).addAll(context);
}

async function openArrowFile(contents: Contents, context: LoadContext) {
  const bytes = await contents.read(0, contents.size);
  const { compressed } = within("it is truncated or damaged", "file", () => checkIpc(bytes));
  const module = compressed ? await ParquetModule.load(context.parquet) : null;
  return within("", "file", () => openIpc(bytes, module?.codecs ?? null));
}
