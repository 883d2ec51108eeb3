import * as arrow from "@uwdata/flechette";
import type { Column, Route, Row, Value } from "sluice";

import { distinctKeys } from "../../../src/rows.ts";
import type { Answer } from "../data/engine.ts";

const { Type, TimeUnit } = arrow;
const INTEGERS: Record<number, string> = {
  8: "TINYINT",
  16: "SMALLINT",
  32: "INTEGER",
  64: "BIGINT",
};

function nameOf(type: arrow.DataType): string {
  switch (type.typeId) {
    case Type.Int:
      return `${type.signed ? "" : "U"}${INTEGERS[type.bitWidth]}`;
    case Type.Float:
      return type.precision === arrow.Precision.DOUBLE ? "DOUBLE" : "FLOAT";
    case Type.Decimal:
      return `DECIMAL(${type.precision},${type.scale})`;
    case Type.Timestamp:
      return type.unit === TimeUnit.NANOSECOND ? "TIMESTAMP_NS" : "TIMESTAMP";
    case Type.Bool:
      return "BOOLEAN";
    case Type.Utf8:
    case Type.LargeUtf8:
      return "VARCHAR";
    case Type.Duration:
      return "INTERVAL";
    default:
      return (Object.entries(Type).find(([, id]) => id === type.typeId)?.[0] ?? "").toUpperCase();
  }
}

function exactly(value: bigint): number | bigint {
  return Number.isSafeInteger(Number(value)) ? Number(value) : value;
}

function decimalText(unscaled: bigint, scale: number): string {
  const digits = String(unscaled < 0 ? -unscaled : unscaled).padStart(scale + 1, "0");
  return `${unscaled < 0 ? "-" : ""}${digits.slice(0, -scale)}.${digits.slice(-scale)}`;
}

/** As the package would give it, except that a fraction is always text. */
function valueOf(cell: unknown, type: arrow.DataType): Value {
  if (cell === null || cell === undefined) return null;
  switch (type.typeId) {
    case Type.Decimal:
      return type.scale === 0 ? exactly(cell as bigint) : decimalText(cell as bigint, type.scale);
    case Type.Duration:
      return Number(cell) / 1000;
    case Type.Time:
      return new Date(Number(cell) / 1000).toISOString().slice(11, -1);
    case Type.List:
      return Array.from(cell as unknown[], (item) => valueOf(item, type.children[0].type));
    case Type.Struct:
      return Object.fromEntries(
        type.children.map(({ name, type }) => [name, valueOf((cell as Row)[name], type)]),
      );
    case Type.Interval:
      return ["months", "days", "ns"]
        .map((unit, at) => `${(cell as number[])[at]} ${unit}`)
        .join(" ");
    default:
      return typeof cell === "bigint" ? exactly(cell) : (cell as Value);
  }
}

export function answerOf(stream: Uint8Array, route: Route): Answer {
  const options = { useDate: true, useBigInt: true, useDecimalInt: true, useMap: true };
  const table = arrow.tableFromIPC(stream, options);
  const { fields } = table.schema;
  const columns: Column[] = fields.map(({ name, type }) => ({ name, type: nameOf(type) }));
  const keys = distinctKeys(fields.map(({ name }) => name));
  const rowAt = (row: number): Row =>
    Object.fromEntries(
      fields.map(({ type }, at) => [keys[at] ?? "", valueOf(table.getChildAt(at).at(row), type)]),
    );
  const toArray = (limit = Infinity) =>
    Array.from({ length: Math.min(limit, table.numRows) }, (_, row) => rowAt(row));
  return { columns, keys, numRows: table.numRows, route, toArray };
}
