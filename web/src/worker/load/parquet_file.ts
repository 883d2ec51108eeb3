// An open Parquet file. The module says which bytes it needs, and decodes them once they are here.
import type { ModuleFiles } from "../../protocol.ts";
import type { LoadContext } from "../sink.ts";
import type { Contents } from "./contents.ts";
import { ParquetModule } from "./parquet_module.ts";

const USUAL_FOOTER = 1 << 16;
// Between two batches, the worker hears its messages.
const BATCH_ROWS = 1 << 19;

type Range = [start: number, end: number];

export class ParquetFile {
  readonly #contents: Contents;
  #module!: ParquetModule;
  #pieces: { start: number; bytes: Uint8Array }[] = [];
  #missing: Range | null = null;
  /** Of each part. */
  #rows: number[] = [];
  #supported: number[] = [];

  private constructor(contents: Contents) {
    this.#contents = contents;
  }

  static async open(contents: Contents, files: ModuleFiles): Promise<ParquetFile> {
    const file = new ParquetFile(contents);
    const { size } = contents;
    [file.#module] = await Promise.all([
      ParquetModule.load(files, (start, length) => file.#atHand(start, length)),
      file.#fetch([[Math.max(size - USUAL_FOOTER, 0), size]]),
    ]);
    await file.#untilRead(() => file.#module.call("open", size));
    const { rows, supported } = file.#module.event("opened");
    file.#rows = rows;
    file.#supported = supported.flatMap((is, column) => (is ? [column] : []));
    return file;
  }

  get hasRows(): boolean {
    return this.#rows.length !== 0;
  }

  /** Gives the sink the table of `web/native/parquet/outline.h`. */
  addOutline({ sink }: LoadContext): void {
    for (const image of this.#module.output(() => this.#module.call("outline")))
      sink.addImage(image);
  }

  async addAll(context: LoadContext): Promise<void> {
    const total = this.#rows.reduce((sum, rows) => sum + rows, 0);
    let done = 0;
    for (const batch of this.#batches([...this.#rows.keys()])) {
      context.report({ phase: "decode", done, total });
      await this.addParts(batch, this.#supported, context);
      for (const part of batch) done += this.#rows[part] ?? 0;
    }
    context.report({ phase: "decode", done, total });
  }

  /** All their bytes travel at once. */
  async addParts(parts: number[], columns: number[], context: LoadContext): Promise<void> {
    try {
      this.#module.call("ranges", parts, columns);
      await this.#fetch(this.#module.event("ranges").ranges);
      for (const batch of this.#batches(parts)) {
        await context.pause();
        const read = () => this.#module.output(() => this.#module.call("read", batch, columns));
        for (const image of await this.#untilRead(read)) context.sink.addImage(image);
      }
    } finally {
      this.#pieces = [];
    }
  }

  // There is one even without parts, which gives the columns.
  #batches(parts: number[]): number[][] {
    const batches: number[][] = [[]];
    let rows = 0;
    for (const part of parts) {
      if (rows >= BATCH_ROWS) {
        batches.push([]);
        rows = 0;
      }
      batches.at(-1)?.push(part);
      rows += this.#rows[part] ?? 0;
    }
    return batches;
  }

  async #fetch(ranges: Range[]): Promise<void> {
    const wanted = ranges.filter(([start, end]) => !this.#atHand(start, end - start));
    await Promise.all(
      wanted.map(async ([start, end]) => {
        const bytes = await this.#contents.read(start, end);
        this.#pieces.push({ start, bytes });
      }),
    );
  }

  #atHand(start: number, length: number): Uint8Array | undefined {
    const piece = this.#pieces.findLast(
      (each) => each.start <= start && start + length <= each.start + each.bytes.length,
    );
    if (!piece) this.#missing = [start, start + length];
    return piece?.bytes.subarray(start - piece.start, start - piece.start + length);
  }

  // A long footer, or a long header of a page, is found to be missing only as it is read.
  async #untilRead<T>(call: () => T): Promise<T> {
    for (;;) {
      this.#missing = null;
      try {
        return call();
      } catch (error) {
        if (this.#missing === null) throw error;
        await this.#fetch([this.#missing]);
      }
    }
  }
}
