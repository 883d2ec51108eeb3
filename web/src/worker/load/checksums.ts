// The hashes that Parquet's pages and Zstandard's and LZ4's frames carry. The decoders in use skip
// them.
import xxhash, { type XXHash, type XXHashAPI } from "xxhash-wasm";

// The hasher copies what it is given into a memory that never shrinks.
const BYTES_PER_UPDATE = 1 << 20;

const MISMATCH = "the data does not match its checksum";
const CRC_POLYNOMIAL = 0xedb88320;
const CRC_STEPS = Int32Array.from({ length: 256 }, (_, byte) => {
  for (let bit = 0; bit < 8; bit++) byte = (byte >>> 1) ^ (byte & 1 ? CRC_POLYNOMIAL : 0);
  return byte;
});

let hashes: XXHashAPI | undefined;

export async function prepareChecksums(): Promise<void> {
  hashes ??= await xxhash();
}

/** `stated` is the hash's low 32 bits. */
export function requireChecksum(
  kind: "create32" | "create64",
  bytes: Uint8Array,
  stated: number,
): void {
  if (!hashes) throw new Error("the checksums are not prepared");
  const hash: XXHash<number | bigint> = hashes[kind]();
  for (let at = 0; at < bytes.length; at += BYTES_PER_UPDATE) {
    hash.update(bytes.subarray(at, at + BYTES_PER_UPDATE));
  }
  if (BigInt.asUintN(32, BigInt(hash.digest())) !== BigInt(stated)) throw new Error(MISMATCH);
}

export function requireCrc32(bytes: Uint8Array, stated: number): void {
  let crc = -1;
  for (let at = 0; at < bytes.length; at++) {
    crc = (crc >>> 8) ^ (CRC_STEPS[(crc ^ (bytes[at] ?? 0)) & 255] ?? 0);
  }
  if (~crc !== (stated | 0)) throw new Error(MISMATCH);
}
