// Feather's default codec. Its blocks refer back to earlier ones, which the block decoder of
// hyparquet-compressors cannot follow.
import { requireChecksum } from "../checksums.ts";
import { Cursor } from "../cursor.ts";

const MARK = 0x184d2204;
const FLAGS = { dictionary: 1, contentChecksum: 4, contentSize: 8, blockChecksum: 16 };
const STORED_BLOCK = 2 ** 31;
const SHORTEST_MATCH = 4;
const BEST_RATIO = 255;

export function decompressLz4Frame(bytes: Uint8Array, length: number): Uint8Array {
  const input = new Cursor(bytes);
  if (input.uint32() !== MARK) throw new Error("a buffer is not an LZ4 frame");
  const flags = input.byte();
  input.take(2 + (flags & FLAGS.contentSize ? 8 : 0) + (flags & FLAGS.dictionary ? 4 : 0));
  const output = new Uint8Array(Math.min(length, BEST_RATIO * bytes.length));
  let done = 0;
  for (let header; (header = input.uint32()) !== 0;) {
    const block = input.take(header % STORED_BLOCK);
    if (header >= STORED_BLOCK) {
      output.set(block, done);
      done += block.length;
    } else {
      done = expandBlock(new Cursor(block), output, done);
    }
    if (flags & FLAGS.blockChecksum) requireChecksum("create32", block, input.uint32());
  }
  const content = output.subarray(0, done);
  if (flags & FLAGS.contentChecksum) requireChecksum("create32", content, input.uint32());
  return content;
}

function expandBlock(input: Cursor, output: Uint8Array, done: number): number {
  for (;;) {
    const token = input.byte();
    const literals = runLength(input, token >> 4);
    if (done + literals > output.length) break;
    input.copyTo(output, done, literals);
    done += literals;
    if (input.remaining === 0) return done;
    const distance = input.byte() | (input.byte() << 8);
    const end = done + runLength(input, token & 15) + SHORTEST_MATCH;
    if (distance === 0 || distance > done || end > output.length) break;
    for (; done < end; done++) output[done] = output[done - distance] ?? 0;
  }
  throw new Error("an LZ4 block is malformed");
}

function runLength(input: Cursor, nibble: number): number {
  let length = nibble;
  for (let more = nibble === 15; more;) {
    const byte = input.byte();
    length += byte;
    more = byte === 255;
  }
  return length;
}
