// Tells a file's format from its first bytes and its name. Text has no mark, so it is what remains.
import { SluiceError } from "../../error.ts";
import type { Format } from "../../types.ts";

export const HEAD_BYTES = 256;

const TITLES = { csv: "CSV", json: "JSON", parquet: "Parquet", arrow: "Arrow" };

const EXTENSIONS = {
  csv: /\.[ct]sv(\.gz|\.zstd?)?$/i,
  json: /\.(jsonl?|ndjson)(\.gz|\.zstd?)?$/i,
  parquet: /\.(parquet|pq)$/i,
  arrow: /\.(arrows?|feather|ipc)$/i,
};

// A header such as "PAR1,PAR2" is CSV. In Parquet, a Thrift field follows the mark.
const PARQUET = /^PAR1(?![ -~\t\r\n]{4})/;
const ARROW_MARKS = ["ARROW1\0\0", "\xff\xff\xff\xff"];
// Of gzip and Zstandard. Parallel compressors start with a frame that is to be skipped.
const COMPRESSED_MARKS = ["\x1f\x8b", "\x28\xb5\x2f\xfd", "P*M\x18"];
const UNMARKED_ARROW = /^.{3}\0.\0\0\0/s;
const HTML = /^(\xef\xbb\xbf)?\s*<(!doctype html|html[\s>]|head[\s>]|script[\s>]|!--)/i;

const REFUSED_MARKS = {
  "PARE\x15": "encrypted Parquet is not supported",
  "FEA1\0": "version 1 of Feather is not supported",
};

/** Undefined for text whose name does not tell which kind. */
export function chooseFormat(
  name: string,
  bytes: Uint8Array,
  asked: Format | undefined,
): Format | undefined {
  const head = String.fromCharCode(...bytes);
  const marked = markedFormat(head);
  if (!marked) refuseOthers(head);
  const expected = asked ?? marked ?? formatOfName(name);
  if (expected === undefined || expected === marked) return marked;
  if (!marked && (expected === "csv" || expected === "json")) return expected;
  // Before Arrow 0.15, a stream started with a length alone.
  if (!marked && expected === "arrow" && UNMARKED_ARROW.test(head)) return expected;
  const instead = marked ? `, but ${TITLES[marked]}` : "";
  throw new SluiceError("file", `it is not ${TITLES[expected]}${instead}`);
}

export function isCompressed(bytes: Uint8Array): boolean {
  return COMPRESSED_MARKS.some((mark) => String.fromCharCode(...bytes).startsWith(mark));
}

function markedFormat(head: string): Format | undefined {
  if (PARQUET.test(head)) return "parquet";
  return ARROW_MARKS.some((mark) => head.startsWith(mark)) ? "arrow" : undefined;
}

export function formatOfName(name: string): Format | undefined {
  return (Object.keys(EXTENSIONS) as Format[]).find((format) => EXTENSIONS[format].test(name));
}

function refuseOthers(head: string): void {
  for (const [mark, reason] of Object.entries(REFUSED_MARKS)) {
    if (head.startsWith(mark)) throw new SluiceError("unsupported", reason);
  }
  if (HTML.test(head)) {
    throw new SluiceError("file", "it is an HTML page, which a server may send for a missing file");
  }
}
