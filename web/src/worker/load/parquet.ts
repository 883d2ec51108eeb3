// Bundled apart, and fetched only for Parquet, compressed Arrow or Zstandard.
//
// hyparquet reads the footer and the page headers, and decompresses. Its rows would be an object
// for each value, with decimals as floats, so pages are decoded here, straight to Arrow's layouts.
import { parquetMetadata } from "hyparquet/src/metadata.js";
import type { Piece, PiecedTable } from "../../columnar/piece.ts";
import { faultAt } from "../../columnar/faults.ts";
import { decompressLz4Frame } from "./ipc/lz4_frame.ts";
import type { IpcCodecs } from "./ipc/open.ts";
import { assemble, type Levels } from "./parquet/nested.ts";
import { readChunk } from "./parquet/pages.ts";
import { fieldsOf, isReadable, type Leaf, type Tree } from "./parquet/schema.ts";
import { unpackZstd } from "./zstd_frames.ts";

export { prepareChecksums } from "./checksums.ts";
export { unpackZstd };

// It compressed pages that it marked as uncompressed. One that gives no version counts as old.
const HIDES_COMPRESSION = /^parquet-cpp(?! version ([2-9]|\d\d))( |$)/;

export const ipcCodecs: IpcCodecs = { lz4: decompressLz4Frame, zstd: unpackZstd };

/** Pages are decoded as the pieces are taken. */
export function openParquet(bytes: Uint8Array): PiecedTable {
  const metadata = parquetMetadata(bytes, { geoparquet: false });
  const groups = metadata.row_groups.map(({ columns, num_rows }) => ({
    columns,
    rows: Number(num_rows),
  }));
  if (!groups.every(({ rows }) => rows >= 0 && rows < 2 ** 31)) {
    throw new Error("a row group has an impossible number of rows");
  }
  const hidesCompression = HIDES_COMPRESSION.test(metadata.created_by ?? "");
  function* piecesOf(tree: Tree): Generator<Piece> {
    for (const [index, { columns, rows }] of groups.entries()) {
      const read = (leaf: Leaf, levels?: Levels[]) => {
        const chunk = columns[leaf.index];
        const entries = leaf.repetition > 0 ? Number(chunk?.meta_data?.num_values) : rows;
        return readChunk({ bytes, hidesCompression }, chunk, leaf, entries, levels);
      };
      try {
        if (rows > 0) yield* tree.leaf ? read(tree.leaf) : assemble(tree, read).pieces;
      } catch (error) {
        throw faultAt(`row group ${index}`, error, "file");
      }
    }
  }
  return {
    rows: groups.reduce((total, { rows }) => total + rows, 0),
    columns: fieldsOf(metadata).map((tree) => ({
      ...tree,
      pieces: tree.format !== "n" && isReadable(tree) ? piecesOf(tree) : null,
    })),
  };
}
