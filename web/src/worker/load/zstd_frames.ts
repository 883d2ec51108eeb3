// Finds where each frame of Zstandard ends (RFC 8878), so that its checksum can be checked.
import { decompressZstd } from "hyparquet-compressors";
import { requireChecksum } from "./checksums.ts";
import { Cursor } from "./cursor.ts";

const MARK = 0xfd2fb528;
const SKIPPED_MARK = 0x184d2a50; // With any last digit.
const FLAGS = { checksum: 4, singleSegment: 32 };
const REPEATED_BYTE = 1;

export function unpackZstd(bytes: Uint8Array): Uint8Array {
  const input = new Cursor(bytes);
  const frames: Uint8Array[] = [];
  while (input.remaining > 0) {
    const start = input.offset;
    const mark = input.uint32();
    if (mark >>> 4 === SKIPPED_MARK >>> 4) {
      input.take(input.uint32());
      continue;
    }
    if (mark !== MARK) throw new Error(`no frame starts at byte ${start}`);
    const checksum = passFrame(input);
    const frame = decompressZstd(bytes.subarray(start, input.offset));
    if (checksum !== null) requireChecksum("create64", frame, checksum);
    frames.push(frame);
  }
  return concatenated(frames);
}

/** Returns its checksum, if it has one. */
function passFrame(input: Cursor): number | null {
  const flags = input.byte();
  const isSingle = (flags & FLAGS.singleSegment) !== 0;
  const dictionaryBytes = (1 << (flags & 3)) >> 1;
  const sizeBytes = flags >> 6 === 0 ? Number(isSingle) : 1 << (flags >> 6);
  input.take(Number(!isSingle) + dictionaryBytes + sizeBytes);
  for (let isLast = false; !isLast;) {
    const header = input.byte() | (input.byte() << 8) | (input.byte() << 16);
    isLast = (header & 1) !== 0;
    input.take(((header >> 1) & 3) === REPEATED_BYTE ? 1 : header >> 3);
  }
  return flags & FLAGS.checksum ? input.uint32() : null;
}

function concatenated(frames: readonly Uint8Array[]): Uint8Array {
  if (frames.length === 1 && frames[0]) return frames[0];
  const whole = new Uint8Array(frames.reduce((bytes, frame) => bytes + frame.length, 0));
  let done = 0;
  for (const frame of frames) {
    whole.set(frame, done);
    done += frame.length;
  }
  return whole;
}
