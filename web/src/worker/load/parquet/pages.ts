// Turns the pages of one column in one row group into pieces.
import type { ColumnChunk, CompressionCodec, Encoding, PageHeader } from "hyparquet";
import { parquetHeader } from "hyparquet/src/column.js";
import { decompressPage } from "hyparquet/src/datapage.js";
import { compressors } from "hyparquet-compressors";
import { inflate } from "pako";
import { setBit, zeroBits } from "../../../columnar/bits.ts";
import type { IndexedPiece, Piece, PlainPiece } from "../../../columnar/piece.ts";
import { SluiceError } from "../../../error.ts";
import { requireCrc32 } from "../checksums.ts";
import { Cursor } from "../cursor.ts";
import { unpackZstd } from "../zstd_frames.ts";
import { readHybrid, readPacked } from "./hybrid.ts";
import type { Levels } from "./nested.ts";
import type { Leaf } from "./schema.ts";
import { readValues } from "./values.ts";

// These two check the checksums.
const CODECS = { ...compressors, GZIP: (bytes: Uint8Array) => inflate(bytes), ZSTD: unpackZstd };

interface ParquetFile {
  bytes: Uint8Array;
  hidesCompression: boolean;
}

interface DataPage {
  rows: number;
  encoding: Encoding;
  /** Null where the column has no NULLs by its schema. */
  levels: Uint8Array | null;
  /** Null outside a list. */
  repetitions: Uint8Array | null;
  readLevels: typeof readHybrid;
  /** Not called for a page of NULLs, which may hold nothing that a codec accepts. */
  values(): Uint8Array;
}

/** In a list, `rows` counts the leaf's entries. `seen` gains their levels. */
export function* readChunk(
  file: ParquetFile,
  chunk: ColumnChunk | undefined,
  leaf: Leaf,
  rows: number,
  seen?: Levels[],
): Generator<Piece> {
  const { input, codec } = openChunk(file.bytes, chunk, leaf);
  let dictionary: PlainPiece[] = [];
  while (rows > 0) {
    const header = parquetHeader(input);
    const body = input.take(header.compressed_page_size);
    if (header.crc !== undefined) requireCrc32(body, header.crc);
    if (header.type === "DICTIONARY_PAGE") {
      const bytes = decompress(body, header.uncompressed_page_size, codec);
      const entries = header.dictionary_page_header?.num_values ?? 0;
      dictionary = [leaf.convert(readValues(bytes, "PLAIN", leaf, entries))];
    } else if (header.type !== "INDEX_PAGE") {
      if (file.hidesCompression && header.data_page_header_v2)
        header.data_page_header_v2.is_compressed = true;
      const page = openPage(header, body, codec, leaf);
      if (!(page.rows >= 0 && page.rows <= rows)) throw new Error("a page has too many rows");
      rows -= page.rows;
      const levels = levelsOf(page, leaf);
      seen?.push(levels);
      yield readPage(page, levels, leaf, dictionary);
    }
  }
}

function openChunk(file: Uint8Array, chunk: ColumnChunk | undefined, leaf: Leaf) {
  if (chunk?.crypto_metadata) throw new SluiceError("unsupported", "it is encrypted");
  if (chunk?.file_path) throw new SluiceError("unsupported", "its data is in another file");
  if (chunk?.meta_data?.type !== leaf.type) throw new Error("it does not match the schema");
  const { codec, data_page_offset, dictionary_page_offset } = chunk.meta_data;
  if (codec === "LZO") throw new SluiceError("unsupported", "the codec LZO is not supported");
  // Some writers give 0 for no dictionary. Others understate the chunk's size, so rows end it.
  const start = Math.min(Number(data_page_offset), Number(dictionary_page_offset) || Infinity);
  const input = new Cursor(file);
  input.take(start);
  return { input, codec };
}

function decompress(bytes: Uint8Array, length: number, codec: CompressionCodec): Uint8Array {
  return length === 0 ? new Uint8Array() : decompressPage(bytes, length, codec, CODECS);
}

function openPage(
  header: PageHeader,
  body: Uint8Array,
  codec: CompressionCodec,
  { definition, repetition }: Leaf,
): DataPage {
  const nullable = definition > 0;
  const { data_page_header: first, data_page_header_v2: second } = header;
  if (header.type === "DATA_PAGE" && first) {
    const isBare = first.definition_level_encoding === "BIT_PACKED";
    if (nullable && !isBare && first.definition_level_encoding !== "RLE") {
      throw new Error("a page's levels have an unknown encoding");
    }
    const input = new Cursor(decompress(body, header.uncompressed_page_size, codec));
    if (
      (isBare && definition > 1) ||
      (repetition > 0 && first.repetition_level_encoding !== "RLE")
    ) {
      throw new SluiceError(
        "unsupported",
        "BIT_PACKED levels in a nested column are not supported",
      );
    }
    const repetitions = repetition > 0 ? input.take(input.uint32()) : null;
    const levels = nullable
      ? input.take(isBare ? Math.ceil(first.num_values / 8) : input.uint32())
      : null;
    const values = () => input.take(input.remaining);
    const readLevels = isBare ? readPacked : readHybrid;
    return {
      rows: first.num_values,
      encoding: first.encoding,
      levels,
      repetitions,
      readLevels,
      values,
    };
  }
  if (header.type !== "DATA_PAGE_V2" || !second) throw new Error("a page's header is malformed");
  const input = new Cursor(body);
  const repeats = input.take(second.repetition_levels_byte_length);
  const repetitions = repetition > 0 ? repeats : null;
  const levels = input.take(second.definition_levels_byte_length);
  const length = header.uncompressed_page_size - input.offset;
  const values = () =>
    decompress(input.take(input.remaining), length, second.is_compressed ? codec : "UNCOMPRESSED");
  const { num_values: rows, encoding } = second;
  return {
    rows,
    encoding,
    levels: nullable ? levels : null,
    repetitions,
    readLevels: readHybrid,
    values,
  };
}

function levelsOf(page: DataPage, leaf: Leaf): Levels {
  const read = (bytes: Uint8Array | null, greatest: number) =>
    bytes && page.readLevels(bytes, 32 - Math.clz32(greatest), page.rows);
  return {
    definition: read(page.levels, leaf.definition),
    repetition: read(page.repetitions, leaf.repetition),
    count: page.rows,
  };
}

function readPage(
  page: DataPage,
  { definition }: Levels,
  leaf: Leaf,
  dictionary: readonly PlainPiece[],
): Piece {
  // Only an entry that is an item of its list takes a row. It is then 0 for NULL.
  const levels =
    definition && leaf.definition + leaf.slot > 1
      ? definition
          .filter((level) => level >= leaf.slot)
          .map((level) => +(level === leaf.definition))
      : definition;
  const rows = levels?.length ?? page.rows;
  const present = levels?.includes(0) ? countPresent(levels) : rows;
  let indices: Int32Array = new Int32Array();
  if (present > 0 && page.encoding.endsWith("_DICTIONARY")) {
    const input = new Cursor(page.values());
    const width = input.byte();
    indices = readHybrid(input.take(input.remaining), width, present);
  } else if (present > 0) {
    const values = leaf.convert(readValues(page.values(), page.encoding, leaf, present));
    if (present === rows) return values;
    // Indices make room for the NULLs, whatever the layout of the values.
    dictionary = [values];
    indices = new Int32Array(present).map((_, index) => index);
  }
  const piece = { layout: "indexed", length: rows, dictionary } as const;
  if (!levels || present === rows) return { ...piece, validity: null, indices };
  return { ...piece, ...spread(indices, levels) };
}

function countPresent(levels: Int32Array): number {
  let present = 0;
  for (let row = 0; row < levels.length; row++) if (levels[row] !== 0) present++;
  return present;
}

function spread(dense: Int32Array, levels: Int32Array): Pick<IndexedPiece, "validity" | "indices"> {
  const validity = zeroBits(levels.length);
  const indices = new Int32Array(levels.length);
  for (let row = 0, next = 0; row < levels.length; row++) {
    if (levels[row] === 0) continue;
    setBit(validity, row);
    indices[row] = dense[next++] ?? -1;
  }
  return { validity, indices };
}
