import { SluiceError } from "../error.ts";
import type { LoadedTable } from "../types.ts";
import type { Core } from "./core.ts";
import type { TableSink, TextFile } from "./sink.ts";

/** A table that the core is being given. No query sees it before `store` or `deliver`. */
export class TableBuilder implements TableSink {
  readonly heap: Core;
  readonly #pointer: number;

  private constructor(core: Core) {
    this.heap = core;
    this.#pointer = core.call("builder_new");
  }

  static async with<T>(core: Core, use: (builder: TableBuilder) => Promise<T>): Promise<T> {
    const builder = new TableBuilder(core);
    try {
      return await use(builder);
    } finally {
      core.call("builder_delete", builder.#pointer);
    }
  }

  addArrow(schema: number, batches: readonly number[]): void {
    this.heap.call("add_arrow", this.#pointer, schema, batches);
  }

  addText(
    { name, format, pointer, length }: TextFile,
    options: Readonly<Record<string, string>>,
    onProgress: (done: number, total: number) => void,
  ): void {
    this.heap.onProgress = onProgress;
    try {
      const texts = [name, format ?? "", ...Object.entries(options).flat()];
      this.heap.call("add_text", this.#pointer, pointer, length, texts);
    } finally {
      this.heap.onProgress = null;
    }
  }

  addImage(image: Uint8Array): void {
    this.heap.call("add_image", this.#pointer, image);
  }

  addTable(name: string): void {
    this.heap.call("add_table", this.#pointer, name);
  }

  /** An empty schema leaves the columns as they are. */
  store(name: string, schema: Readonly<Record<string, string>> = {}): LoadedTable {
    this.heap.call("store", this.#pointer, name, Object.entries(schema).flat());
    return this.#described();
  }

  append(name: string): LoadedTable {
    this.heap.call("append", this.#pointer, name);
    return this.#described();
  }

  #described(): LoadedTable {
    const [event] = this.heap.takeEvents();
    if (event?.type !== "table") throw new SluiceError("internal", "a table was not described");
    return { rows: event.rows, columns: event.columns };
  }

  /** Gives the table to the statement that waits for it, or with a handle the outline of that file. */
  deliver(handle = 0): void {
    this.heap.call("deliver", this.#pointer, handle);
  }
}
