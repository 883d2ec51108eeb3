import { SluiceError } from "../../error.ts";
import type { LoadContext, TextFile } from "../sink.ts";
import type { Contents } from "./contents.ts";

const BYTES_PER_COPY = 1 << 24;

/** Without a format, the core tells CSV from JSON. */
export async function addText(
  { name, format }: Pick<TextFile, "name" | "format">,
  contents: Contents,
  context: LoadContext,
): Promise<void> {
  const { sink } = context;
  const length = contents.size;
  if (length >= 2 ** 32) throw new SluiceError("memory", "it is 4 GiB or larger");
  const pointer = sink.heap.allocate(length);
  try {
    context.report({ phase: "decode", done: 0, total: length });
    for (let done = 0; done < length; done += BYTES_PER_COPY) {
      const bytes = await contents.read(done, Math.min(done + BYTES_PER_COPY, length));
      sink.heap.bytes().set(bytes, pointer + done);
      context.signal.throwIfAborted();
    }
    await context.pause();
  } catch (error) {
    sink.heap.free(pointer);
    throw error;
  }
  const options = {
    ...(context.schema && { types: JSON.stringify(context.schema) }),
    ...context.csv,
  };
  sink.addText({ name, format, pointer, length }, options, (done, total) => {
    if (done >= total) return;
    context.report({ phase: "decode", done: Math.floor((done / total) * length), total: length });
  });
  context.report({ phase: "decode", done: length, total: length });
}
