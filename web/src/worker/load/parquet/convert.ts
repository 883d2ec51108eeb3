// For the types whose bytes in Parquet differ from Arrow's.
import {
  type FixedPiece,
  fixedPiece,
  type PlainPiece,
  type TextPiece,
} from "../../../columnar/piece.ts";

const DECIMAL_BYTES = 16;
const JULIAN_DAY_OF_1970 = 2_440_588;
const MICROS_PER_DAY = 86_400_000_000n;

function viewOf(stored: PlainPiece): DataView {
  const { bytes } = stored as FixedPiece;
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

export function narrowIntegers(stored: PlainPiece, width: number): PlainPiece {
  const view = viewOf(stored);
  const values = width === 1 ? new Int8Array(stored.length) : new Int16Array(stored.length);
  for (let row = 0; row < values.length; row++) values[row] = view.getInt32(4 * row, true);
  return fixedPiece(values, width);
}

/** Spark adds the Julian epoch in wrapping arithmetic, so the same arithmetic takes it off. */
export function microsecondsOfInt96(stored: PlainPiece): PlainPiece {
  const view = viewOf(stored);
  const values = new BigInt64Array(stored.length);
  for (let row = 0; row < values.length; row++) {
    const days = BigInt(view.getInt32(12 * row + 8, true) - JULIAN_DAY_OF_1970);
    values[row] = days * MICROS_PER_DAY + view.getBigInt64(12 * row, true) / 1000n;
  }
  return fixedPiece(values, 8);
}

export function decimalsOfBigEndian(piece: PlainPiece): PlainPiece {
  const stored = piece as FixedPiece | TextPiece;
  const { bytes, length } = stored;
  const startOf = (row: number) =>
    stored.layout === "text" ? (stored.offsets[row] ?? 0) : row * stored.width;
  const values = new Uint8Array(length * DECIMAL_BYTES);
  for (let row = 0; row < length; row++) {
    const start = startOf(row);
    const end = startOf(row + 1);
    if (end === start || end - start > DECIMAL_BYTES) {
      throw new Error(`a decimal takes ${end - start} bytes`);
    }
    const sign = (bytes[start] ?? 0) >= 128 ? 255 : 0;
    for (let place = 0; place < DECIMAL_BYTES; place++) {
      const from = end - 1 - place;
      values[row * DECIMAL_BYTES + place] = from >= start ? (bytes[from] ?? 0) : sign;
    }
  }
  return fixedPiece(values, DECIMAL_BYTES);
}
