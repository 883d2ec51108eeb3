import { CompressionType, Endianness, setCompressionCodec, tableFromIPC } from "@uwdata/flechette";
import { piecesOfTable } from "../../../columnar/arrow_table.ts";
import type { PiecedTable } from "../../../columnar/piece.ts";
import { SluiceError } from "../../../error.ts";

type Decompress = (bytes: Uint8Array, length: number) => Uint8Array;

export interface IpcCodecs {
  lz4: Decompress;
  zstd: Decompress;
}

/** The bytes must have passed `checkIpc`. */
export function openIpc(bytes: Uint8Array, codecs: IpcCodecs | null): PiecedTable {
  if (codecs) {
    setCompressionCodec(CompressionType.LZ4_FRAME, decodeOnly(codecs.lz4));
    setCompressionCodec(CompressionType.ZSTD, decodeOnly(codecs.zstd));
  }
  // Flechette converts dictionaries at once, and without these it refuses large integers in them.
  const exact = { useBigInt: true, useBigIntTimestamp: true, useDecimalInt: true };
  const table = tableFromIPC(bytes, exact);
  if (table.schema.endianness === Endianness.Big) {
    throw new SluiceError("unsupported", "big-endian Arrow is not supported");
  }
  return piecesOfTable(table);
}

function decodeOnly(decompress: Decompress) {
  return {
    decode(bytes: Uint8Array, length: number): Uint8Array {
      const decoded = decompress(bytes, length);
      if (decoded.length !== length) throw new Error("a compressed buffer has the wrong length");
      // Flechette views the bytes as wider numbers, so they must be aligned.
      return decoded.byteOffset % 8 === 0 ? decoded : decoded.slice();
    },
    encode(): never {
      throw new SluiceError("internal", "results are never compressed");
    },
  };
}
