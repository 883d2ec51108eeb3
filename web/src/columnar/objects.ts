import { SluiceError } from "../error.ts";
import { ObjectColumn } from "./object_column.ts";
import type { Pace } from "./pace.ts";
import type { Piece, PiecedColumn, PiecedTable } from "./piece.ts";

const ROWS_PER_INFERENCE_STEP = 1 << 10;
const ROWS_PER_PIECE = 1 << 15;

/** A column for each own key of any object, in order of first appearance, or else for each name. */
export async function piecesOfObjects(
  objects: readonly unknown[],
  names: readonly string[],
  pace: Pace,
): Promise<PiecedTable> {
  const rows = objects.length;
  const byKey = new Map<string, ObjectColumn>();
  for (let start = 0; start < rows; start += ROWS_PER_INFERENCE_STEP) {
    await pace();
    const end = Math.min(start + ROWS_PER_INFERENCE_STEP, rows);
    for (let row = start; row < end; row++) {
      const object = requireObject(objects[row], row);
      for (const key of Object.keys(object)) {
        let column = byKey.get(key);
        if (!column) byKey.set(key, (column = new ObjectColumn(key, rows)));
        column.put(row, object[key]);
      }
    }
  }
  if (byKey.size === 0) for (const name of names) byKey.set(name, new ObjectColumn(name, rows));
  if (byKey.size === 0) throw new SluiceError("data", "the array has no keys to make columns of");
  const columns: PiecedColumn[] = [];
  for (const column of byKey.values()) {
    const pieces = column.readable ? await encode(column, rows, pace) : null;
    columns.push({ name: column.name, format: column.format, pieces });
  }
  return { rows, columns };
}

// These have no keys for what they hold, so each would be a row of NULLs.
const KEYLESS = [Map, Set, Date, Promise];

function hidesContents(value: object): boolean {
  return Array.isArray(value) || KEYLESS.some((kind) => value instanceof kind);
}

function requireObject(value: unknown, row: number): Record<string, unknown> {
  if (typeof value !== "object" || value === null || hidesContents(value)) {
    throw new SluiceError("data", `row ${row} is not an object with a key for each column`);
  }
  return value as Record<string, unknown>;
}

async function encode(column: ObjectColumn, rows: number, pace: Pace): Promise<Piece[]> {
  const pieces = [];
  for (let start = 0; start < rows; start += ROWS_PER_PIECE) {
    await pace();
    pieces.push(column.piece(start, Math.min(start + ROWS_PER_PIECE, rows)));
  }
  return pieces;
}
