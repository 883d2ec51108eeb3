import type { Page } from "@playwright/test";

import type { Options, Sluice } from "../../src/index.ts";

declare global {
  var db: Sluice;
  var notices: string[];
  /** Queries `db`, and gives each row as a list. */
  var rowsOf: (sql: string) => Promise<unknown[][]>;
  /** The kind and message of a call's error, or "no error". */
  var failureOf: (call: Promise<unknown>) => Promise<string>;
}

/** Opens `db` on the page, with a table `t` of `id` from 0, `k = id % 7` and `x = id / 4`. */
export function openNumbers(page: Page, rows: number, options: Options = {}): Promise<void> {
  return page.evaluate(
    async ([rows, options]) => {
      globalThis.notices = [];
      globalThis.db = await sluice.Sluice.create({ ...options, onNotice: (n) => notices.push(n) });
      globalThis.rowsOf = async (sql) => (await db.query(sql)).toArray().map(Object.values);
      globalThis.failureOf = (call) =>
        call.then(
          () => "no error",
          (error) => `${error.kind ?? error.name}: ${error.message}`,
        );
      const id = Int32Array.from({ length: rows }, (_, row) => row);
      const columns = {
        id,
        k: id.map((row) => row % 7),
        x: Float64Array.from(id, (row) => row / 4),
      };
      await db.load("t", flechette.tableFromArrays(columns));
    },
    [rows, options] as const,
  );
}
