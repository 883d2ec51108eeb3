// What a reader of files sees of the core.
import type { ModuleFiles } from "../protocol.ts";
import type { Format, Progress } from "../types.ts";

/** The core's memory. Pointers are unsigned, up to 4 GiB. */
export interface Heap {
  /** Aligned to 8 bytes, and not zeroed. Throws a "memory" error. */
  allocate(bytes: number): number;
  free(pointer: number): void;
  /** All of it, perhaps over a SharedArrayBuffer. Any call into the core may outdate the view. */
  bytes(): Uint8Array;
}

export interface TextFile {
  name: string;
  format: "csv" | "json" | undefined;
  pointer: number;
  length: number;
}

/** Builds one table. Every call must give the same columns. */
export interface TableSink {
  readonly heap: Heap;
  /**
   * Encodes record batches of the Arrow C data interface: an `ArrowSchema*` of a struct, and an
   * `ArrowArray*` for each batch, of which there may be none. The caller keeps the memory, and
   * leaves every `release` null. Each 131,072 rows of a column go to one thread.
   */
  addArrow(schema: number, batches: readonly number[]): void;
  /** Rows that the Parquet module has encoded. */
  addImage(image: Uint8Array): void;
  /**
   * Reads a whole CSV or JSON file. The core frees the text, which it keeps until later files have
   * had their say on its types.
   */
  addText(
    file: TextFile,
    options: Readonly<Record<string, string>>,
    onProgress: (done: number, total: number) => void,
  ): void;
}

export interface LoadContext {
  sink: TableSink;
  format: Format | undefined;
  csv: Readonly<Record<string, string>>;
  /** Text is read as these types, or a guess could lose what it spells, as 1.50 would its zero. */
  schema?: Readonly<Record<string, string>>;
  signal: AbortSignal;
  report(progress: Progress): void;
  /** Lets queries and messages in, and throws if the load was aborted. Await it before each add. */
  pause(): Promise<void>;
  parquet: ModuleFiles;
}
