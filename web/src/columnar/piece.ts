// Every source but text becomes columns of pieces: runs of rows in Arrow's layouts, as plain data.
// Whoever makes a piece checks that its buffers hold its rows. `concatenate` checks indices.
import { type Bits, zeroBits } from "./bits.ts";

interface Rows {
  length: number;
  /** Null where no row is NULL. */
  validity: Bits | null;
}

export interface BitsPiece extends Rows {
  layout: "bits";
  values: Bits;
}

export interface FixedPiece extends Rows {
  layout: "fixed";
  width: number;
  bytes: Uint8Array;
}

export interface TextPiece extends Rows {
  layout: "text";
  offsets: Int32Array;
  bytes: Uint8Array;
}

export type PlainPiece = BitsPiece | FixedPiece | TextPiece;

export interface IndexedPiece extends Rows {
  layout: "indexed";
  indices: Int32Array;
  dictionary: readonly PlainPiece[];
}

/** Structs, or with offsets lists or maps. Each child is a run of one piece or more. */
export interface NestedPiece extends Rows {
  layout: "nested";
  offsets: Int32Array | null;
  children: readonly (readonly Piece[])[];
}

export type Piece = PlainPiece | IndexedPiece | NestedPiece;

export interface Field {
  name: string;
  /** Of the values, as Arrow's C data interface spells it. */
  format: string;
  /** The name of its Arrow extension type, such as "arrow.bool8". */
  extension?: string;
  children?: Field[];
}

export interface PiecedColumn extends Field {
  /** Null where the core reads no values: the type is NULL, or unsupported. */
  pieces: Iterable<Piece> | null;
}

export interface PiecedTable {
  rows: number;
  columns: PiecedColumn[];
}

/** The rows that the core gives to one thread. */
export const PIECE_ROWS = 1 << 17;

export function bytesOf(view: ArrayBufferView): Uint8Array {
  return new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
}

export function fixedPiece(values: ArrayBufferView, width: number): FixedPiece {
  const length = values.byteLength / width;
  return { layout: "fixed", length, validity: null, width, bytes: bytesOf(values) };
}

export function textPiece(offsets: Int32Array, bytes: Uint8Array): TextPiece {
  return { layout: "text", length: offsets.length - 1, validity: null, offsets, bytes };
}

/** For the child of a nested piece whose type is NULL. */
export function nullPiece(length: number): IndexedPiece {
  const indices = new Int32Array(length);
  return { layout: "indexed", length, validity: zeroBits(length), indices, dictionary: [] };
}

/** Those rows of a run. Its first piece stays even if it is then empty, and so its layout. */
export function sliceRun(run: readonly Piece[], start: number, end: number): Piece[] {
  if (end > countRows(run)) throw new Error("a nested value lies outside its children");
  let done = 0;
  return run.flatMap((piece, index) => {
    const within = (row: number) => Math.min(Math.max(row - done, 0), piece.length);
    const [first, last] = [within(start), within(end)];
    done += piece.length;
    return index === 0 || first < last ? [slicePiece(piece, first, last)] : [];
  });
}

/** Shares the piece's memory. */
function slicePiece(piece: Piece, start: number, end: number): Piece {
  const skip = (bits: Bits) => ({ bytes: bits.bytes, offset: bits.offset + start });
  const rows = { length: end - start, validity: piece.validity && skip(piece.validity) };
  switch (piece.layout) {
    case "bits":
      return { ...piece, ...rows, values: skip(piece.values) };
    case "fixed":
      return {
        ...piece,
        ...rows,
        bytes: piece.bytes.subarray(start * piece.width, end * piece.width),
      };
    case "text":
      return { ...piece, ...rows, offsets: piece.offsets.subarray(start, end + 1) };
    case "indexed":
      return { ...piece, ...rows, indices: piece.indices.subarray(start, end) };
    case "nested":
      if (piece.offsets)
        return { ...piece, ...rows, offsets: piece.offsets.subarray(start, end + 1) };
      return {
        ...piece,
        ...rows,
        children: piece.children.map((run) => sliceRun(run, start, end)),
      };
  }
}

/** Runs of `PIECE_ROWS` rows, and then the rest. */
export function* regroup(pieces: Iterable<Piece>): Generator<Piece[], undefined> {
  let run: Piece[] = [];
  let room = PIECE_ROWS;
  for (const piece of pieces) {
    for (let start = 0; start < piece.length;) {
      const rows = Math.min(room, piece.length - start);
      run.push(slicePiece(piece, start, start + rows));
      start += rows;
      room -= rows;
      if (room > 0) continue;
      yield run;
      run = [];
      room = PIECE_ROWS;
    }
  }
  if (run.length > 0) yield run;
}

export function countRows(pieces: readonly { length: number }[]): number {
  return pieces.reduce((rows, piece) => rows + piece.length, 0);
}

/** In the order of Arrow's buffers, after the validity. */
export function buffersOf(piece: Piece): ArrayBufferView[] {
  switch (piece.layout) {
    case "bits":
      return [piece.values.bytes];
    case "fixed":
      return [piece.bytes];
    case "text":
      return [piece.offsets, piece.bytes];
    case "indexed":
      return [piece.indices];
    case "nested":
      return piece.offsets ? [piece.offsets] : [];
  }
}
