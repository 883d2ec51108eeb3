import { readVarInt } from "hyparquet/src/thrift.js";
import { Cursor } from "../cursor.ts";

/** Decodes Parquet's mix of repeated and bit-packed runs, which holds levels and indices. */
export function readHybrid(bytes: Uint8Array, width: number, count: number): Int32Array {
  if (width > 32) throw new Error(`an index takes ${width} bits`);
  const values = new Int32Array(count);
  const input = new Cursor(bytes);
  for (let done = 0; width > 0 && done < count;) {
    const header = readVarInt(input);
    const size = header >>> 1;
    const run = Math.min(header & 1 ? size * 8 : size, count - done);
    if (header & 1) {
      // Some writers leave out the last group's padding.
      unpack(input.take(Math.ceil((run * width) / 8)), width, values.subarray(done, done + run));
    } else {
      let value = 0;
      for (let shift = 0; shift < width; shift += 8) value |= input.byte() << shift;
      values.fill(value, done, done + run);
    }
    done += run;
  }
  return values;
}

/** The deprecated encoding of levels, which has no runs. */
export function readPacked(bytes: Uint8Array, width: number, count: number): Int32Array {
  const values = new Int32Array(count);
  unpack(bytes, width, values);
  return values;
}

function unpack(bytes: Uint8Array, width: number, values: Int32Array): void {
  const mask = -1 >>> (32 - width);
  let next = 0;
  let spare = 0;
  let spareBits = 0;
  for (let index = 0; index < values.length; index++) {
    let value = spare;
    if (spareBits >= width) {
      spare >>= width;
    } else {
      let byte = 0;
      for (; spareBits < width; spareBits += 8) value |= (byte = bytes[next++] ?? 0) << spareBits;
      spare = byte >> (8 - (spareBits - width));
    }
    spareBits -= width;
    values[index] = value & mask;
  }
}
