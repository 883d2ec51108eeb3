// Copies a result out of the heap, from the structures that src/io/c_data/export.cpp makes.
import { type Extent, valueBytes, type WireBatch, type WireRows } from "../wire_rows.ts";
import { ARRAY, SCHEMA } from "./c_data_layout.ts";
import type { Heap } from "./sink.ts";

const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

class HeapReader {
  readonly bytes: Uint8Array;
  readonly #view: DataView;

  constructor(heap: Heap) {
    this.bytes = heap.bytes();
    this.#view = new DataView(this.bytes.buffer, this.bytes.byteOffset, this.bytes.byteLength);
  }

  /** A pointer, or the low half of a count. */
  word(at: number): number {
    return this.#view.getUint32(at, true);
  }

  /** An element of the array of pointers that the field at `at` points to. */
  element(at: number, index: number): number {
    return this.word(this.word(at) + 4 * index);
  }

  text(at: number): string {
    const start = this.word(at);
    // A copy, because TextDecoder refuses shared memory.
    return decoder.decode(this.bytes.slice(start, this.bytes.indexOf(0, start)));
  }
}

/** `nextBatch` gives an `ArrowArray*` that lives until its next call, or 0 at the end. */
export function readResult(
  heap: Heap,
  schema: number,
  nextBatch: () => number,
): { rows: WireRows; transfer: Transferable[] } {
  const memory = new HeapReader(heap);
  const fields = Array.from({ length: memory.word(schema + SCHEMA.childCount) }, (_, column) => {
    const field = memory.element(schema + SCHEMA.children, column);
    return { name: memory.text(field + SCHEMA.name), format: memory.text(field + SCHEMA.format) };
  });
  const batches: WireBatch[] = [];
  for (let batch; (batch = nextBatch()) !== 0;) {
    batches.push(copyBatch(new HeapReader(heap), batch, fields));
  }
  return { rows: { fields, batches }, transfer: batches.map(({ buffer }) => buffer) };
}

function copyBatch(memory: HeapReader, batch: number, fields: WireRows["fields"]): WireBatch {
  const length = memory.word(batch + ARRAY.length);
  const copies: { from: number; to: Extent }[] = [];
  let size = 0;
  const reserve = (from: number, bytes: number): Extent => {
    const to: Extent = [size, bytes];
    copies.push({ from, to });
    size += Math.ceil(bytes / 8) * 8;
    return to;
  };
  const columns = fields.map(({ format }, column) => {
    const array = memory.element(batch + ARRAY.children, column);
    const buffer = (index: number) => memory.element(array + ARRAY.buffers, index);
    const nullCount = memory.word(array + ARRAY.nullCount);
    return {
      nullCount,
      validity: reserve(buffer(0), nullCount === 0 ? 0 : Math.ceil(length / 8)),
      values: reserve(buffer(1), valueBytes(format, length)),
      text: format === "u" ? reserve(buffer(2), memory.word(buffer(1) + 4 * length)) : null,
    };
  });
  const bytes = new Uint8Array(size);
  for (const { from, to } of copies) bytes.set(memory.bytes.subarray(from, from + to[1]), to[0]);
  return { length, buffer: bytes.buffer, columns };
}
