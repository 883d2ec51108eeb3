// Copies pieces of one column into one piece, whose buffers are its own and start at its first row.
import { SluiceError } from "../error.ts";
import { type Bits, bitAt, concatBits } from "./bits.ts";
import {
  type BitsPiece,
  countRows,
  type FixedPiece,
  fixedPiece,
  type IndexedPiece,
  type NestedPiece,
  type Piece,
  type PlainPiece,
  sliceRun,
  type TextPiece,
  textPiece,
} from "./piece.ts";

const MOST_TEXT_BYTES = 2 ** 31 - 1;

export function isIndexed(piece: Piece): piece is IndexedPiece {
  return piece.layout === "indexed";
}

export function concatenate(pieces: readonly Piece[], indexed = pieces.some(isIndexed)): Piece {
  if (pieces[0]?.layout === "nested") return concatNested(pieces as readonly NestedPiece[]);
  return indexed
    ? concatIndexed(pieces, (entries) => [concatPlain(entries)])
    : concatPlain(pieces as readonly PlainPiece[]);
}

/** Concatenates runs of one column, whose copies share a dictionary where the runs do. */
export function copier(): (run: readonly Piece[]) => Piece {
  const copies = new Map<PlainPiece, PlainPiece>();
  const copyOnce = (part: PlainPiece) => {
    const copy = copies.get(part) ?? concatPlain([part]);
    copies.set(part, copy);
    return copy;
  };
  return (run) =>
    run.some(isIndexed) ? concatIndexed(run, (entries) => entries.map(copyOnce)) : concatenate(run);
}

export function allocateText(bytes: number): Uint8Array {
  if (bytes > MOST_TEXT_BYTES) throw new SluiceError("memory", "its text passes 2 GiB");
  return new Uint8Array(bytes);
}

export function concatTexts(texts: readonly Uint8Array[]): TextPiece {
  const bytes = allocateText(countRows(texts));
  const offsets = new Int32Array(texts.length + 1);
  let done = 0;
  texts.forEach((text, row) => {
    bytes.set(text, done);
    offsets[row + 1] = done += text.length;
  });
  return textPiece(offsets, bytes);
}

function concatValidity(pieces: readonly Piece[]): Bits | null {
  if (!pieces.some((piece) => piece.validity)) return null;
  return concatBits(pieces.map(({ length, validity }) => ({ length, bits: validity })));
}

function concatPlain(pieces: readonly PlainPiece[]): PlainPiece {
  const validity = concatValidity(pieces);
  const first = pieces[0];
  switch (first?.layout) {
    case "bits": {
      const runs = (pieces as BitsPiece[]).map(({ length, values }) => ({ length, bits: values }));
      return { layout: "bits", length: countRows(pieces), validity, values: concatBits(runs) };
    }
    case "fixed":
      return { ...concatFixed(pieces as FixedPiece[], first.width), validity };
    default: // An empty dictionary too, since text has every buffer that any layout needs.
      return { ...concatTextPieces(pieces as TextPiece[]), validity };
  }
}

function concatFixed(pieces: readonly FixedPiece[], width: number): FixedPiece {
  const bytes = new Uint8Array(countRows(pieces) * width);
  let done = 0;
  for (const piece of pieces) {
    bytes.set(piece.bytes, done);
    done += piece.length * width;
  }
  return fixedPiece(bytes, width);
}

function concatTextPieces(pieces: readonly TextPiece[]): TextPiece {
  const texts = pieces.map(({ bytes, offsets }) => bytes.subarray(offsets[0], offsets.at(-1)));
  const { bytes } = concatTexts(texts);
  return textPiece(concatOffsets(pieces.map(({ offsets }) => offsets)), bytes);
}

function concatOffsets(runs: readonly Int32Array[]): Int32Array {
  const all = new Int32Array(countRows(runs) - runs.length + 1);
  let row = 0;
  for (const offsets of runs) {
    const shift = (all[row] ?? 0) - (offsets[0] ?? 0);
    for (let at = 1; at < offsets.length; at++) all[++row] = (offsets[at] ?? 0) + shift;
  }
  return all;
}

/** Every leaf gets a dictionary, so that all batches have one schema. */
function concatNested(pieces: readonly NestedPiece[]): NestedPiece {
  const childOf = (index: number) =>
    pieces.flatMap(({ children, offsets, length }) =>
      sliceRun(children[index] ?? [], offsets?.[0] ?? 0, offsets?.at(-1) ?? length),
    );
  const offsets = pieces.flatMap((piece) => (piece.offsets ? [piece.offsets] : []));
  return {
    layout: "nested",
    length: countRows(pieces),
    validity: concatValidity(pieces),
    offsets: offsets.length > 0 ? concatOffsets(offsets) : null,
    children: (pieces[0]?.children ?? []).map((_, index) => [concatenate(childOf(index), true)]),
  };
}

function concatIndexed(
  pieces: readonly Piece[],
  copy: (entries: PlainPiece[]) => PlainPiece[],
): IndexedPiece {
  const indices = new Int32Array(countRows(pieces));
  const entries: PlainPiece[] = [];
  let latest: readonly PlainPiece[] = [];
  let base = 0;
  let row = 0;
  for (const piece of pieces) {
    const dictionary = isIndexed(piece) ? piece.dictionary : [piece as PlainPiece];
    // Neighbours mostly share a dictionary, or add to it.
    if (!latest.every((part, index) => part === dictionary[index])) {
      base += countRows(latest);
      latest = [];
    }
    for (const part of dictionary.slice(latest.length)) if (part.length > 0) entries.push(part);
    latest = dictionary;
    const into = indices.subarray(row, (row += piece.length));
    if (isIndexed(piece)) shiftIndices(piece, base, into);
    else for (let at = 0; at < into.length; at++) into[at] = base + at;
  }
  const validity = concatValidity(pieces);
  return { layout: "indexed", length: row, validity, indices, dictionary: copy(entries) };
}

function shiftIndices(piece: IndexedPiece, base: number, into: Int32Array): void {
  const { indices, validity } = piece;
  const entries = countRows(piece.dictionary);
  for (let row = 0; row < into.length; row++) {
    const index = indices[row] ?? -1;
    if (index >= 0 && index < entries) into[row] = base + index;
    else if (!validity || bitAt(validity, row)) {
      throw new Error("an index lies outside its dictionary");
    }
  }
}
