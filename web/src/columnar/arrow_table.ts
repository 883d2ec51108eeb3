// Reads a table of Apache Arrow JS or Flechette. It may come from a damaged file, and the core
// trusts what it is given, so every length and offset is checked here.
import {
  type ArrowField,
  type ArrowType,
  EXTENSION_KEY,
  type Storage,
  storedType,
  TYPE_IDS,
} from "./arrow_type.ts";
import { type Bits, bitAt } from "./bits.ts";
import { concatTexts } from "./concatenate.ts";
import { within } from "./faults.ts";
import {
  bytesOf,
  type Field,
  fixedPiece,
  nullPiece,
  type Piece,
  PIECE_ROWS,
  type PiecedTable,
  type PlainPiece,
  type TextPiece,
  textPiece,
} from "./piece.ts";

type Integers = Int32Array | BigInt64Array;

/** A `Data` of Arrow JS or a `Batch` of Flechette. Where names differ, that is their order. */
interface ArrowArray {
  length: number;
  nullCount: number;
  /** Arrow JS slices its other buffers, so this counts for bits only. */
  offset?: number;
  values?: ArrayBufferView;
  nullBitmap?: Uint8Array;
  validity?: Uint8Array;
  valueOffsets?: Integers;
  offsets?: Integers;
  variadicBuffers?: readonly Uint8Array[];
  data?: readonly Uint8Array[];
  dictionary?: ArrowColumn;
  children?: readonly ArrowArray[];
}

interface ArrowColumn {
  data: readonly ArrowArray[];
}

export interface LibraryTable {
  schema: { fields: readonly ArrowField[] };
  numRows: number;
  getChildAt(index: number): ArrowColumn | null | undefined;
}

interface Span {
  start: number;
  end: number;
}

const NO_BYTES = new Uint8Array();
const VIEW_BYTES = 16;
const LONGEST_INLINE_VIEW = 12;

export function isLibraryTable(source: object): source is LibraryTable {
  const { schema, numRows, getChildAt } = source as Partial<LibraryTable>;
  return (
    Array.isArray(schema?.fields) && typeof numRows === "number" && typeof getChildAt === "function"
  );
}

/** The pieces view the table's memory, and are checked as they are taken. */
export function piecesOfTable(table: LibraryTable): PiecedTable {
  const columns = table.schema.fields.map((field, index) => {
    const described = within(`column "${field.name ?? ""}"`, "file", () => describe(field));
    const arrays = table.getChildAt(index)?.data ?? [];
    const hasValues = described.format !== "n" && isReadable(field.type);
    return { ...described, pieces: hasValues ? piecesOfColumn(arrays, field.type) : null };
  });
  return { rows: table.numRows, columns };
}

function childrenOf(type: ArrowType): readonly ArrowField[] | undefined {
  return storedType(type).storage === "nested" ? (type.children ?? []) : undefined;
}

function describe({ name, type, metadata }: ArrowField): Field {
  const children = childrenOf(type)?.map(describe);
  const extension = metadata?.get(EXTENSION_KEY);
  return { name: name ?? "", format: storedType(type).format, extension, children };
}

function isReadable(type: ArrowType): boolean {
  const { format, storage } = storedType(type);
  return (
    childrenOf(type)?.every((child) => isReadable(child.type)) ??
    (storage !== null || format === "n")
  );
}

function nestedPiece(array: ArrowArray, type: ArrowType): Piece {
  const { length } = array;
  const children = (type.children ?? []).map((field, index) => {
    const child = array.children?.[index];
    if (!child) throw new Error("a nested array lacks a child");
    return [...piecesOfColumn([child], field.type)];
  });
  let offsets: Int32Array | null = null;
  if (type.typeId === TYPE_IDS.fixedList) {
    const size = type.stride ?? type.listSize ?? 0;
    offsets = ascending(new Int32Array(length + 1).map((_, row) => row * size));
  } else if (type.typeId !== TYPE_IDS.struct) {
    const stored = length === 0 ? new Int32Array(1) : (array.valueOffsets ?? array.offsets);
    offsets = ascending(narrow(part(stored, { start: 0, end: length + 1 }), 0));
  }
  const validity = validityOf(array, { start: 0, end: length });
  return { layout: "nested", length, validity, offsets, children };
}

function* piecesOfColumn(arrays: readonly ArrowArray[], type: ArrowType): Generator<Piece> {
  const { storage } = storedType(type);
  if (storage === null || storage === "nested") {
    for (const array of arrays) yield storage ? nestedPiece(array, type) : nullPiece(array.length);
    return;
  }
  const parts = new Map<ArrowArray, PlainPiece>();
  const partOf = (array: ArrowArray) => {
    const known = parts.get(array) ?? plainPiece(array, storage, { start: 0, end: array.length });
    parts.set(array, known);
    return known;
  };
  for (const array of arrays) {
    const dictionary = array.dictionary?.data.filter(({ length }) => length > 0).map(partOf);
    for (let start = 0; start < array.length; start += PIECE_ROWS) {
      const span = { start, end: Math.min(start + PIECE_ROWS, array.length) };
      if (!dictionary) {
        yield plainPiece(array, storage, span);
        continue;
      }
      const indices = narrow(part(array.values as Integers | undefined, span), 0);
      const validity = validityOf(array, span);
      yield { layout: "indexed", length: indices.length, validity, indices, dictionary };
    }
  }
}

function plainPiece(
  array: ArrowArray,
  storage: Exclude<Storage, "nested">,
  span: Span,
): PlainPiece {
  const validity = validityOf(array, span);
  const bytes = bytesOf(array.values ?? NO_BYTES);
  const fixed = (width: number) =>
    part(bytes, { start: span.start * width, end: span.end * width });
  switch (storage) {
    case "bits": {
      const values = bitsOf(array, bytes, span);
      return { layout: "bits", length: span.end - span.start, validity, values };
    }
    case "text": {
      const offsets = part(array.valueOffsets ?? array.offsets, { ...span, end: span.end + 1 });
      return { ...textOf(offsets, bytes), validity };
    }
    case "views": {
      const buffers = array.variadicBuffers ?? array.data ?? [];
      return { ...textOfViews(fixed(VIEW_BYTES), buffers, validity), validity };
    }
    default:
      return { ...fixedPiece(fixed(storage), storage), validity };
  }
}

function part<T extends Uint8Array | Integers>(buffer: T | undefined, { start, end }: Span): T {
  if (!buffer || start < 0 || end < start || end > buffer.length) {
    throw new Error("a buffer is too short for its rows");
  }
  return buffer.subarray(start, end) as T;
}

function bitsOf(array: ArrowArray, buffer: Uint8Array | undefined, span: Span): Bits {
  const first = array.offset ?? 0;
  const bytes = part(buffer, { start: 0, end: Math.ceil((first + span.end) / 8) });
  return { bytes, offset: first + span.start };
}

function validityOf(array: ArrowArray, span: Span): Bits | null {
  return array.nullCount === 0 ? null : bitsOf(array, array.nullBitmap ?? array.validity, span);
}

/** Takes `base` from integers of any width. What then does not fit becomes negative. */
function narrow(integers: Integers, base: number): Int32Array {
  if (integers.BYTES_PER_ELEMENT < 8 && base === 0) return new Int32Array(integers as Int32Array);
  const narrowed = new Int32Array(integers.length);
  for (let index = 0; index < narrowed.length; index++) {
    const value = Number(integers[index]) - base;
    narrowed[index] = value === (value | 0) ? value : -1;
  }
  return narrowed;
}

function textOf(stored: Integers, bytes: Uint8Array): TextPiece {
  const span = { start: Number(stored[0]), end: Number(stored.at(-1)) };
  return textPiece(ascending(narrow(stored, span.start)), part(bytes, span));
}

function ascending(offsets: Int32Array): Int32Array {
  let last = 0;
  for (let row = 0; row < offsets.length; row++) {
    const next = offsets[row] ?? 0;
    if (next < last) throw new Error("its offsets go backwards");
    last = next;
  }
  return offsets;
}

// A view is a length, then either the text itself or a prefix, a buffer's number and an offset.
function textOfViews(
  views: Uint8Array,
  buffers: readonly Uint8Array[],
  validity: Bits | null,
): TextPiece {
  const words = new DataView(views.buffer, views.byteOffset, views.byteLength);
  const texts = Array.from({ length: views.length / VIEW_BYTES }, (_, row) => {
    if (validity && !bitAt(validity, row)) return NO_BYTES;
    const word = (index: number) => words.getInt32(row * VIEW_BYTES + 4 * index, true);
    const inline = word(0) <= LONGEST_INLINE_VIEW;
    const start = inline ? row * VIEW_BYTES + 4 : word(3);
    return part(inline ? views : buffers[word(2)], { start, end: start + word(0) });
  });
  return concatTexts(texts);
}
