// The two forms that a result is given in.
import * as arrow from "@uwdata/flechette";
import { cellReader } from "./cells.ts";
import { SluiceError } from "./error.ts";
import type { Row } from "./types.ts";
import {
  decimalOf,
  type WireBatch,
  type WireColumn,
  type WireField,
  type WireRows,
} from "./wire_rows.ts";

export function rowsToObjects({ fields, batches }: WireRows, limit = Infinity): Row[] {
  const keys = distinctKeys(fields.map(({ name }) => name));
  // Copies of it own even a key named __proto__, so assigning to that sets no prototype.
  const blank: Row = Object.fromEntries(keys.map((key) => [key, null]));
  const rows: Row[] = [];
  for (const batch of batches) {
    if (rows.length >= limit) break;
    const columns = fields.map((field, index) => ({
      key: keys[index] ?? "",
      read: cellReader(field, batch.buffer, columnOf(batch, index)),
    }));
    for (let index = 0; index < batch.length && rows.length < limit; index++) {
      const row = { ...blank };
      for (const { key, read } of columns) row[key] = read(index);
      rows.push(row);
    }
  }
  return rows;
}

/** A repeated name gets the first free suffix: a, a_1, a_2. */
export function distinctKeys(names: readonly string[]): string[] {
  const taken = new Set(names);
  if (taken.size === names.length) return [...names];
  return names.map((name, index) => {
    if (names.indexOf(name) === index) return name;
    let suffix = 1;
    while (taken.has(`${name}_${suffix}`)) suffix++;
    taken.add(`${name}_${suffix}`);
    return `${name}_${suffix}`;
  });
}

/** In the stream format. */
export function rowsToIPC({ fields, batches }: WireRows): Uint8Array {
  const typed = fields.map(arrowFieldOf);
  const columns = typed.map(({ type }, index) => {
    const parts = batches.map((batch) => arrowBatchOf(batch.buffer, columnOf(batch, index), type));
    return new arrow.Column(parts, type);
  });
  const table = new arrow.Table({ fields: typed }, columns);
  return arrow.tableToIPC(table, { format: "stream" }) as Uint8Array;
}

function columnOf(batch: WireBatch, index: number): WireColumn {
  return batch.columns[index] as WireColumn;
}

function arrowBatchOf(
  buffer: ArrayBuffer,
  column: WireColumn,
  type: arrow.DataType,
): arrow.Batch<unknown> {
  const { length, nullCount, text, values } = column;
  const fields = "children" in type ? (type.children as arrow.Field[]) : [];
  const hasOffsets = text !== null || (fields.length > 0 && type.typeId !== arrow.Type.Struct);
  return new arrow.Batch({
    length,
    nullCount,
    type,
    validity: new Uint8Array(buffer, ...column.validity),
    values: new Uint8Array(buffer, ...(text ?? values)),
    offsets: hasOffsets ? new Int32Array(buffer, values[0], length + 1) : undefined,
    children: fields.map((own, at) =>
      arrowBatchOf(buffer, column.children[at] as WireColumn, own.type),
    ),
  });
}

function arrowFieldOf(field: WireField): arrow.Field {
  return arrow.field(field.name, arrowTypeOf(field));
}

function arrowTypeOf({ format, children }: WireField): arrow.DataType {
  const [first] = children;
  if (format === "+s") return arrow.struct(children.map(arrowFieldOf));
  if (first && format === "+l") return arrow.list(arrowFieldOf(first));
  if (first && format === "+m") {
    const [key, value] = first.children.map(arrowFieldOf) as [arrow.Field, arrow.Field];
    return arrow.map({ ...key, nullable: false }, value);
  }
  const decimal = decimalOf(format);
  if (decimal) return arrow.decimal(decimal.precision, decimal.scale);
  const types: Record<string, () => arrow.DataType> = {
    b: arrow.bool,
    c: arrow.int8,
    s: arrow.int16,
    i: arrow.int32,
    l: arrow.int64,
    C: arrow.uint8,
    S: arrow.uint16,
    I: arrow.uint32,
    L: arrow.uint64,
    f: arrow.float32,
    g: arrow.float64,
    u: arrow.utf8,
    z: arrow.binary,
    ttu: arrow.timeMicrosecond,
    tin: () => arrow.interval(arrow.IntervalUnit.MONTH_DAY_NANO),
    tdD: arrow.dateDay,
    "tsu:": () => arrow.timestamp(arrow.TimeUnit.MICROSECOND),
    "tsu:UTC": () => arrow.timestamp(arrow.TimeUnit.MICROSECOND, "UTC"),
    tDu: () => arrow.duration(arrow.TimeUnit.MICROSECOND),
    "tsn:": () => arrow.timestamp(arrow.TimeUnit.NANOSECOND),
  };
  const make = types[format];
  if (!make) throw new SluiceError("internal", `a result has the Arrow format "${format}"`);
  return make();
}
