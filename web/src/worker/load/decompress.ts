import { within } from "../../columnar/faults.ts";
import { SluiceError } from "../../error.ts";
import { type Contents, ofBlob, ofBytes } from "./contents.ts";

type Codec = (bytes: Uint8Array) => Uint8Array;

const GZIP_MARK = "\x1f\x8b";
// Parallel compressors start with a frame that is to be skipped.
const ZSTD_MARKS = ["\x28\xb5\x2f\xfd", "P*M\x18"];

/** Unpacks gzip or Zstandard, which their first bytes tell. Other contents stay as they are. */
export async function decompress(
  contents: Contents,
  fetchZstd: () => Promise<Codec>,
): Promise<Contents> {
  const mark = String.fromCharCode(...(await contents.read(0, Math.min(4, contents.size))));
  if (mark.startsWith(GZIP_MARK))
    return ofBlob(await gunzip(await contents.read(0, contents.size)));
  if (!ZSTD_MARKS.includes(mark)) return contents;
  const [bytes, zstd] = await Promise.all([contents.read(0, contents.size), fetchZstd()]);
  return ofBytes(within("its zstd data is damaged", "file", () => zstd(bytes)));
}

// A file may be several members, and a browser unpacks just one. Each ends where the next seems to
// start, unless its checksum says otherwise.
async function gunzip(bytes: Uint8Array): Promise<Blob> {
  const MOST_FALSE_ENDS = 32;
  const members: Blob[] = [];
  let start = 0;
  for (let end = 0, misses = 0; end < bytes.length && misses < MOST_FALSE_ENDS; ++misses) {
    end = nextMember(bytes, end + 1);
    const unpack = end === bytes.length ? unpackLastMember : unpackMember;
    const member = await unpack(bytes.slice(start, end));
    if (!member) continue;
    members.push(member);
    start = end;
    misses = 0;
  }
  if (start === bytes.length) return new Blob(members);
  throw new SluiceError("file", "its gzip data is damaged, or ends too soon");
}

function nextMember(bytes: Uint8Array, from: number): number {
  for (let at = bytes.indexOf(0x1f, from); at >= 0; at = bytes.indexOf(0x1f, at + 1)) {
    if (bytes[at + 1] === 0x8b && bytes[at + 2] === 8 && (bytes[at + 3] ?? 0) < 32) return at;
  }
  return bytes.length;
}

// Tapes and some archivers pad a file with zeros, and a member's trailer may end in a few.
async function unpackLastMember(bytes: Uint8Array<ArrayBuffer>): Promise<Blob | null> {
  const MOST_OWN_ZEROS = 9;
  let member = await unpackMember(bytes);
  const filled = bytes.findLastIndex((byte) => byte !== 0) + 1;
  const longest = Math.min(filled + MOST_OWN_ZEROS, bytes.length - 1);
  for (let end = filled; !member && end <= longest; ++end)
    member = await unpackMember(bytes.subarray(0, end));
  return member;
}

async function unpackMember(bytes: Uint8Array<ArrayBuffer>): Promise<Blob | null> {
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).blob().catch(() => null);
}
