// Turns the values of a result into JavaScript's, without losing digits.
import { bitAt } from "./columnar/bits.ts";
import { SluiceError } from "./error.ts";
import type { Value } from "./types.ts";
import { decimalOf, type WireColumn, type WireField } from "./wire_rows.ts";

const MS_PER_DAY = 86_400_000;
const FARTHEST_DAY = 100_000_000; // Of a Date, from 1970.
// As in DuckDB, the greatest value of each type is infinity, and its negative is -infinity.
const INFINITE_DAYS = 2 ** 31 - 1;
const INFINITE_TICKS = 2n ** 63n - 1n;
const DAYS_IN_400_YEARS = 146_097;
// A double tells apart all decimals of 15 digits, and holds the powers of ten up to the 22nd.
const LIMIT_OF_15_DIGITS = 1e15;
const EXACT_POWERS_OF_TEN = Array.from({ length: 23 }, (_, power) => Number(`1e${power}`));

const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

type Reader = (row: number) => Value;

export function cellReader(field: WireField, buffer: ArrayBuffer, column: WireColumn): Reader {
  const read = valueReader(field, buffer, column);
  if (column.nullCount === 0) return read;
  const validity = { bytes: new Uint8Array(buffer, ...column.validity), offset: 0 };
  return (row) => (bitAt(validity, row) ? read(row) : null);
}

function nestedReader(field: WireField, buffer: ArrayBuffer, column: WireColumn): Reader {
  const isMap = field.format === "+m";
  const fields = (isMap ? field.children[0] : field)?.children ?? [];
  const columns = (isMap ? column.children[0] : column)?.children ?? [];
  const readers = fields.map((own, index) => cellReader(own, buffer, columns[index] as WireColumn));
  const valuesAt = (row: number) => readers.map((read) => read(row));
  if (field.format === "+s") {
    if (fields[0]?.name === "") return valuesAt;
    return (row) =>
      Object.fromEntries(valuesAt(row).map((value, at) => [fields[at]?.name ?? "", value]));
  }
  const offsets = new Int32Array(buffer, column.values[0], column.length + 1);
  const each = <T>(row: number, read: (item: number) => T) => {
    const first = offsets[row] ?? 0;
    return Array.from({ length: (offsets[row + 1] ?? 0) - first }, (_, at) => read(first + at));
  };
  if (isMap) return (row) => new Map(each(row, valuesAt) as [Value, Value][]);
  return (row) => each(row, readers[0] as Reader);
}

/** The function must be given only rows that are not NULL. */
function valueReader(field: WireField, buffer: ArrayBuffer, column: WireColumn): Reader {
  const { format } = field;
  if (format.startsWith("+")) return nestedReader(field, buffer, column);
  const view = new DataView(buffer, ...column.values);
  if (column.text) {
    const bytes = new Uint8Array(buffer, ...column.text);
    if (format === "u") return textReader(view, bytes);
    return (row) => bytes.slice(view.getInt32(4 * row, true), view.getInt32(4 * row + 4, true));
  }
  const decimal = decimalOf(format);
  if (decimal) return (row) => decimalAt(view, 16 * row, decimal.scale);
  switch (format) {
    case "b":
      return (row) => ((view.getUint8(row >>> 3) >> (row & 7)) & 1) === 1;
    case "c":
      return (row) => view.getInt8(row);
    case "C":
      return (row) => view.getUint8(row);
    case "s":
      return (row) => view.getInt16(2 * row, true);
    case "S":
      return (row) => view.getUint16(2 * row, true);
    case "i":
      return (row) => view.getInt32(4 * row, true);
    case "I":
      return (row) => view.getUint32(4 * row, true);
    case "l":
      return (row) => int64At(view, 8 * row);
    case "L":
      return (row) => numberIfSafe(view.getBigUint64(8 * row, true));
    case "f":
      return (row) => view.getFloat32(4 * row, true);
    case "g":
      return (row) => view.getFloat64(8 * row, true);
    case "tdD":
      return (row) => dateOf(view.getInt32(4 * row, true), 0);
    case "tin":
      return (row) => ({
        months: view.getInt32(16 * row, true),
        days: view.getInt32(16 * row + 4, true),
        milliseconds: Number(view.getBigInt64(16 * row + 8, true)) / 1e6,
      });
    case "ttu":
    case "tDu":
      return (row) => Number(view.getBigInt64(8 * row, true)) / 1000;
    case "tsu:":
    case "tsu:UTC":
      return (row) => timestampOf(view.getBigInt64(8 * row, true), 1000n);
    case "tsn:":
      return (row) => timestampOf(view.getBigInt64(8 * row, true), 1_000_000n);
    default:
      throw new SluiceError("internal", `a result has the Arrow format "${format}"`);
  }
}

function textReader(offsets: DataView, bytes: Uint8Array): (row: number) => string {
  const offset = (row: number) => offsets.getInt32(4 * row, true);
  // In ASCII, bytes and letters have the same offsets, and one call decodes the whole column.
  const LONGEST_WHOLE = 1 << 27;
  const whole = bytes.length <= LONGEST_WHOLE ? decoder.decode(bytes) : "";
  if (whole.length === bytes.length) return (row) => whole.slice(offset(row), offset(row + 1));
  return (row) => decoder.decode(bytes.subarray(offset(row), offset(row + 1)));
}

function numberIfSafe(value: bigint): number | bigint {
  const number = Number(value);
  return Number.isSafeInteger(number) ? number : value;
}

function int64At(view: DataView, at: number): number | bigint {
  const number = view.getInt32(at + 4, true) * 2 ** 32 + view.getUint32(at, true);
  return Number.isSafeInteger(number) ? number : view.getBigInt64(at, true);
}

function int128At(view: DataView, at: number): number | bigint {
  const sign = view.getInt32(at + 4, true) >> 31;
  const fits = view.getInt32(at + 8, true) === sign && view.getInt32(at + 12, true) === sign;
  if (fits) return int64At(view, at);
  return (view.getBigInt64(at + 8, true) << 64n) | view.getBigUint64(at, true);
}

/** A number if its shortest text is the exact value, and otherwise that text. */
function decimalAt(view: DataView, at: number, scale: number): Value {
  const unscaled = int128At(view, at);
  if (scale === 0) return unscaled;
  const unit = EXACT_POWERS_OF_TEN[scale];
  if (unit && typeof unscaled === "number" && Math.abs(unscaled) < LIMIT_OF_15_DIGITS) {
    return unscaled / unit;
  }
  const digits = String(unscaled)
    .replace("-", "")
    .padStart(scale + 1, "0");
  const text = `${unscaled < 0 ? "-" : ""}${digits.slice(0, -scale)}.${digits.slice(-scale)}`;
  const number = Number(text);
  return significant(number.toExponential()) === significant(digits) ? number : text;
}

function significant(text: string): string {
  return text.replace(/e.*|\D/g, "").replace(/^0+|0+$/g, "");
}

function timestampOf(ticks: bigint, ticksPerMs: bigint): Value {
  if (ticks === INFINITE_TICKS) return "infinity";
  if (ticks === -INFINITE_TICKS) return "-infinity";
  const ms = ticks / ticksPerMs - (ticks % ticksPerMs < 0n ? 1n : 0n);
  return dateOf(Number(ms / BigInt(MS_PER_DAY)), Number(ms % BigInt(MS_PER_DAY)));
}

/** Beyond the range of a Date, the ISO text that one would have. */
function dateOf(days: number, ms: number): Date | string {
  if (Math.abs(days) === INFINITE_DAYS) return days > 0 ? "infinity" : "-infinity";
  const time = days * MS_PER_DAY + ms;
  if (Math.abs(time) <= FARTHEST_DAY * MS_PER_DAY) return new Date(time);
  const cycles = Math.floor(days / DAYS_IN_400_YEARS);
  const near = new Date((days - cycles * DAYS_IN_400_YEARS) * MS_PER_DAY + ms);
  const year = near.getUTCFullYear() + 400 * cycles;
  return `${year > 0 ? "+" : ""}${year}${near.toISOString().slice(4)}`;
}
