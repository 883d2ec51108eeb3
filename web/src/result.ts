import type { WireResult } from "./protocol.ts";
import { distinctKeys, rowsToIPC, rowsToObjects } from "./rows.ts";
import type { Column, Route, Row } from "./types.ts";
import type { WireRows } from "./wire_rows.ts";

/** A statement's rows. They belong to the page, and stay valid after `close`. */
export class Result<R extends object = Row> {
  readonly columns: readonly Column[];
  readonly numRows: number;
  readonly route: Route;
  readonly #rows: WireRows;

  /** @internal */
  constructor({ columns, numRows, route, rows }: WireResult) {
    this.columns = columns;
    this.numRows = numRows;
    this.route = route;
    this.#rows = rows;
  }

  /** Each column's key in the objects of `toArray`. A repeated name has a suffix: a, a_1. */
  get keys(): string[] {
    return distinctKeys(this.#rows.fields.map(({ name }) => name));
  }

  /** An object of plain values for each row, or for each of the first `limit`. */
  toArray(limit: number = this.numRows): R[] {
    if (!(limit >= 0)) throw new RangeError(`limit must not be negative, and is ${limit}`);
    return rowsToObjects(this.#rows, Math.floor(limit)) as R[];
  }

  /** The rows as an Arrow IPC stream, with every value exact. */
  toIPC(): Uint8Array {
    return rowsToIPC(this.#rows);
  }
}
