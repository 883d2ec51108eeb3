// Copies a result out of the heap, from the structures that src/io/c_data/export.cpp makes.
import {
  type Extent,
  valueBytes,
  type WireBatch,
  type WireColumn,
  type WireField,
  type WireRows,
} from "../wire_rows.ts";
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
  const fields = childrenOf(memory, schema);
  const batches: WireBatch[] = [];
  for (let batch; (batch = nextBatch()) !== 0;) {
    batches.push(copyBatch(new HeapReader(heap), batch, fields));
  }
  return { rows: { fields, batches }, transfer: batches.map(({ buffer }) => buffer) };
}

function childrenOf(memory: HeapReader, schema: number): WireField[] {
  return Array.from({ length: memory.word(schema + SCHEMA.childCount) }, (_, index) => {
    const field = memory.element(schema + SCHEMA.children, index);
    return {
      name: memory.text(field + SCHEMA.name),
      format: memory.text(field + SCHEMA.format),
      children: childrenOf(memory, field),
    };
  });
}

function copyBatch(memory: HeapReader, batch: number, fields: WireField[]): WireBatch {
  const copies: { from: number; to: Extent }[] = [];
  let size = 0;
  const reserve = (from: number, bytes: number): Extent => {
    const to: Extent = [size, bytes];
    copies.push({ from, to });
    size += Math.ceil(bytes / 8) * 8;
    return to;
  };
  const columnsOf = (parent: number, own: WireField[]): WireColumn[] =>
    own.map(({ format, children }, column) => {
      const array = memory.element(parent + ARRAY.children, column);
      const buffer = (index: number) => memory.element(array + ARRAY.buffers, index);
      const length = memory.word(array + ARRAY.length);
      const nullCount = memory.word(array + ARRAY.nullCount);
      const hasText = format === "u" || format === "z";
      return {
        length,
        nullCount,
        validity: reserve(buffer(0), nullCount === 0 ? 0 : Math.ceil(length / 8)),
        values: reserve(format === "+s" ? 0 : buffer(1), valueBytes(format, length)),
        text: hasText ? reserve(buffer(2), memory.word(buffer(1) + 4 * length)) : null,
        children: columnsOf(array, children),
      };
    });
  const columns = columnsOf(batch, fields);
  const bytes = new Uint8Array(size);
  for (const { from, to } of copies) bytes.set(memory.bytes.subarray(from, from + to[1]), to[0]);
  return { length: memory.word(batch + ARRAY.length), buffer: bytes.buffer, columns };
}
