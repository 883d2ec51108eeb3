// Tells a file's format from its first bytes. CSV has no mark, so it is what remains.
import { SluiceError } from "../../error.ts";
import type { Format } from "../../types.ts";

export const HEAD_BYTES = 256;

const TITLES = { csv: "CSV", parquet: "Parquet", arrow: "Arrow" };

// A header such as "PAR1,PAR2" is CSV. In Parquet, a Thrift field follows the mark.
const PARQUET = /^PAR1(?![ -~\t\r\n]{4})/;
const ARROW_MARKS = ["ARROW1\0\0", "\xff\xff\xff\xff"];
const HTML = /^\s*<(!doctype html|html[\s>]|head[\s>]|script[\s>]|!--)/i;
// A header such as "[id],[name]" is CSV.
const JSON_TEXT = /^\s*(\{\s*("[^"]*"\s*:|\}\s*$)|\[\s*([{[]|\]\s*$))/;
const UTF8_BOM = /^\xef\xbb\xbf/;

const REFUSED_MARKS = {
  "\x1f\x8b": "gzip files are not supported; decompress it, or serve it with Content-Encoding",
  "\x28\xb5\x2f\xfd": "zstd files are not supported; decompress it",
  "PK\x03\x04": "zip files and spreadsheets are not supported",
  "PARE\x15": "encrypted Parquet is not supported",
  "FEA1\0": "version 1 of Feather is not supported",
};

export function chooseFormat(name: string, bytes: Uint8Array, asked: Format | undefined): Format {
  if (asked !== undefined && !Object.hasOwn(TITLES, asked)) {
    throw new SluiceError("binding", `the format must be csv, parquet or arrow, not "${asked}"`);
  }
  const head = String.fromCharCode(...bytes);
  const found = markedFormat(head);
  if (found === "csv") refuseOthers(name, head, asked);
  const expected = asked ?? (found === "csv" ? formatOfName(name) : found);
  if (found === expected) return found;
  const instead = found === "csv" ? "" : `, but ${TITLES[found]}`;
  throw new SluiceError("file", `it is not ${TITLES[expected]}${instead}`);
}

function markedFormat(head: string): Format {
  if (PARQUET.test(head)) return "parquet";
  return ARROW_MARKS.some((mark) => head.startsWith(mark)) ? "arrow" : "csv";
}

function formatOfName(name: string): Format {
  if (/\.(parquet|pq)$/i.test(name)) return "parquet";
  return /\.(arrows?|feather|ipc)$/i.test(name) ? "arrow" : "csv";
}

function refuseOthers(name: string, head: string, asked: Format | undefined): void {
  for (const [mark, reason] of Object.entries(REFUSED_MARKS)) {
    if (head.startsWith(mark)) throw new SluiceError("unsupported", reason);
  }
  const text = head.replace(UTF8_BOM, "");
  if (HTML.test(text)) {
    throw new SluiceError("file", "it is an HTML page, which a server may send for a missing file");
  }
  if (asked !== "csv" && (JSON_TEXT.test(text) || /\.(json|jsonl|ndjson)$/i.test(name))) {
    throw new SluiceError("unsupported", "JSON is not supported; parse it, and load the objects");
  }
}
