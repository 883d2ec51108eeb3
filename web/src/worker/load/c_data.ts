import { EXTENSION_KEY } from "../../columnar/arrow_type.ts";
import { buffersOf, bytesOf, type Field, type Piece } from "../../columnar/piece.ts";
import type { Heap } from "../sink.ts";
import { ARRAY, SCHEMA } from "../c_data_layout.ts";

const UNKNOWN_NULL_COUNT = -1n;

/** Writes structures of Arrow's C data interface into the heap. Methods return pointers. */
export class CDataWriter {
  readonly #heap: Heap;
  readonly #allocations: number[] = [];

  constructor(heap: Heap) {
    this.#heap = heap;
  }

  free(): void {
    for (const pointer of this.#allocations.splice(0)) this.#heap.free(pointer);
  }

  field({ name, format, extension, children }: Field, indexed: boolean): number {
    if (children) {
      return this.#schema({
        name,
        format,
        children: children.map((each) => this.field(each, true)),
      });
    }
    if (!indexed) return this.#schema({ name, format, extension });
    const dictionary = this.#schema({ name: "", format, extension });
    return this.#schema({ name, format: "i", dictionary });
  }

  schema(fields: readonly number[]): number {
    return this.#schema({ name: "", format: "+s", children: fields });
  }

  /** The piece must come from `concatenate`. Without one, the array has only a length. */
  array(length: number, piece: Piece | undefined): number {
    if (!piece) return this.#array({ length, buffers: [0] });
    const validity = piece.validity ? this.#copy(piece.validity.bytes) : 0;
    const buffers = [validity, ...buffersOf(piece).map((buffer) => this.#copy(buffer))];
    const entries = piece.layout === "indexed" ? piece.dictionary[0] : undefined;
    const children = piece.layout === "nested" ? piece.children.flat() : undefined;
    return this.#array({
      length,
      buffers,
      children: children?.map((child) => this.array(child.length, child)),
      dictionary: entries && this.array(entries.length, entries),
    });
  }

  batch(length: number, columns: readonly number[]): number {
    return this.#array({ length, buffers: [0], children: columns });
  }

  #schema(node: Links & Omit<Field, "children">): number {
    const struct = this.#linked(SCHEMA, node);
    struct.setUint32(SCHEMA.format, this.#text(node.format), true);
    struct.setUint32(SCHEMA.name, this.#text(node.name), true);
    if (node.extension !== undefined) {
      struct.setUint32(SCHEMA.metadata, this.#metadata(EXTENSION_KEY, node.extension), true);
    }
    return this.#copy(struct);
  }

  #array(node: Links & { length: number; buffers: readonly number[] }): number {
    const struct = this.#linked(ARRAY, node);
    struct.setUint32(ARRAY.length, node.length, true);
    if (node.buffers[0] !== 0) struct.setBigInt64(ARRAY.nullCount, UNKNOWN_NULL_COUNT, true);
    struct.setUint32(ARRAY.bufferCount, node.buffers.length, true);
    struct.setUint32(ARRAY.buffers, this.#copy(new Uint32Array(node.buffers)), true);
    return this.#copy(struct);
  }

  #linked(layout: typeof SCHEMA | typeof ARRAY, { children, dictionary = 0 }: Links): DataView {
    const struct = new DataView(new ArrayBuffer(layout.size));
    struct.setUint32(layout.dictionary, dictionary, true);
    if (children) {
      struct.setUint32(layout.childCount, children.length, true);
      struct.setUint32(layout.children, this.#copy(new Uint32Array(children)), true);
    }
    return struct;
  }

  /** A count of pairs, then each text after its length. */
  #metadata(key: string, value: string): number {
    const word = (number: number) => bytesOf(Int32Array.of(number));
    const counted = (text: string) => {
      const utf8 = new TextEncoder().encode(text);
      return [...word(utf8.length), ...utf8];
    };
    return this.#copy(Uint8Array.from([...word(1), ...counted(key), ...counted(value)]));
  }

  #text(text: string): number {
    return this.#copy(new TextEncoder().encode(`${text}\0`));
  }

  #copy(view: ArrayBufferView): number {
    const pointer = this.#heap.allocate(view.byteLength);
    this.#allocations.push(pointer);
    this.#heap.bytes().set(bytesOf(view), pointer);
    return pointer;
  }
}

interface Links {
  children?: readonly number[];
  dictionary?: number;
}
