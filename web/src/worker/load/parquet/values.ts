// Decodes the values of a page, which leave out its NULLs, as they are stored.
import type { Encoding } from "hyparquet";
import { alpDecode } from "hyparquet/src/alp.js";
import { deltaBinaryUnpack } from "hyparquet/src/delta.js";
import { readVarInt } from "hyparquet/src/thrift.js";
import { packBits } from "../../../columnar/bits.ts";
import { allocateText } from "../../../columnar/concatenate.ts";
import { fixedPiece, type PlainPiece, type TextPiece, textPiece } from "../../../columnar/piece.ts";
import { SluiceError } from "../../../error.ts";
import { Cursor } from "../cursor.ts";
import { readHybrid } from "./hybrid.ts";
import type { Leaf } from "./schema.ts";

export function readValues(
  bytes: Uint8Array,
  encoding: Encoding,
  { type, width }: Leaf,
  count: number,
): PlainPiece {
  const input = new Cursor(bytes);
  const require = (fits: boolean) => {
    if (!fits) throw new Error(`${type} cannot be encoded as ${encoding}`);
  };
  switch (encoding) {
    case "PLAIN":
      if (type === "BYTE_ARRAY") return readPlainText(input, count);
      if (type !== "BOOLEAN") return fixedPiece(input.take(count * width), width);
      return booleans(input.take(Math.ceil(count / 8)), count);
    case "RLE": {
      require(type === "BOOLEAN");
      const values = readHybrid(input.take(input.uint32()), 1, count);
      return booleans(packBits(count, (row) => values[row] !== 0).bytes, count);
    }
    case "BYTE_STREAM_SPLIT":
      require(width > 0 && bytes.length === count * width);
      return fixedPiece(interleave(bytes, width), width);
    case "ALP":
      require(type === "FLOAT" || type === "DOUBLE");
      return fixedPiece(alpDecode(input, count, type) as Float32Array | Float64Array, width);
    case "DELTA_BINARY_PACKED": {
      require(type === "INT32" || type === "INT64");
      const values = type === "INT32" ? new Int32Array(count) : new BigInt64Array(count);
      return fixedPiece(readDeltas(input, values), width);
    }
    case "DELTA_LENGTH_BYTE_ARRAY":
      require(type === "BYTE_ARRAY");
      return readDeltaText(input, new Int32Array(count));
    case "DELTA_BYTE_ARRAY": {
      const text = readDeltaText(input, readDeltas(input, new Int32Array(count)));
      if (type === "BYTE_ARRAY") return text;
      require(width > 0 && text.bytes.length === count * width);
      return fixedPiece(text.bytes, width);
    }
    default:
      throw new SluiceError("unsupported", `the encoding ${encoding} is not supported`);
  }
}

function booleans(bytes: Uint8Array, length: number): PlainPiece {
  return { layout: "bits", length, validity: null, values: { bytes, offset: 0 } };
}

function readPlainText(input: Cursor, count: number): TextPiece {
  if (4 * count > input.remaining) throw new Error("the data ends too soon");
  const bytes = new Uint8Array(input.remaining);
  const offsets = new Int32Array(count + 1);
  for (let row = 0, done = 0; row < count; row++) {
    const length = input.uint32();
    input.copyTo(bytes, done, length);
    offsets[row + 1] = done += length;
  }
  return textPiece(offsets, bytes);
}

function interleave(streams: Uint8Array, width: number): Uint8Array {
  const bytes = new Uint8Array(streams.length);
  let next = 0;
  for (let place = 0; place < width; place++) {
    for (let at = place; at < bytes.length; at += width) bytes[at] = streams[next++] ?? 0;
  }
  return bytes;
}

function readDeltas<T extends Int32Array | BigInt64Array>(input: Cursor, values: T): T {
  // hyparquet believes the header, and a damaged one can make it loop.
  const header = { view: input.view, offset: input.offset };
  const [block = 0, miniblocks = 0, count] = [0, 1, 2].map(() => readVarInt(header));
  if (!(block > 0 && miniblocks > 0 && block % miniblocks === 0 && count === values.length)) {
    throw new Error("the header of its deltas is malformed");
  }
  deltaBinaryUnpack(input, values.length, values);
  return values;
}

/** Each value starts with `shared[row]` bytes of the one before. */
function readDeltaText(input: Cursor, shared: Int32Array): TextPiece {
  const added = readDeltas(input, new Int32Array(shared.length));
  const offsets = new Int32Array(shared.length + 1);
  let total = 0;
  let previous = 0;
  shared.forEach((prefix, row) => {
    const suffix = added[row] ?? 0;
    if (prefix < 0 || prefix > previous || suffix < 0 || suffix > input.remaining) {
      throw new Error("a string has an impossible length");
    }
    offsets[row + 1] = total += previous = prefix + suffix;
  });
  const bytes = allocateText(total);
  shared.forEach((prefix, row) => {
    const start = offsets[row] ?? 0;
    if (prefix > 0)
      bytes.copyWithin(start, offsets[row - 1] ?? 0, (offsets[row - 1] ?? 0) + prefix);
    input.copyTo(bytes, start + prefix, added[row] ?? 0);
  });
  return textPiece(offsets, bytes);
}
