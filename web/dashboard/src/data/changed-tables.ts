import type { Sluice } from "sluice";
import { repeatTable } from "sluice/internals";

import { hasTable } from "./load.ts";

// The last part of a name after one of these words, past any comments. It also finds some in texts,
// or that only read a table, which costs a needless copy and no more.
const TARGET =
  /\b(?:into|table|view|exists|update|truncate|copy|delete\s+from)(?=(?:[\s"']|--.*|\/\*[^]*?\*\/)+(?:\w+["\s]*\.["\s]*)*(\w+))/gi;

async function copyOf(db: Sluice, table: string): Promise<string> {
  let number = 1;
  while (await hasTable(db, `${table}_${number}`)) number++;
  await repeatTable(db, `${table}_${number}`, table, 1);
  return `${table}_${number}`;
}

/** Keeps what the visitor has put in a table that the page is about to replace. */
export class ChangedTables {
  readonly #names = new Set<string>();

  noteStatement(statement: string): void {
    for (const [, name = ""] of statement.matchAll(TARGET)) {
      this.#names.add(name.toLowerCase());
    }
  }

  /** Calls `replace`, which must change nothing if it fails. Also returns the name of any copy. */
  async replacing<T>(
    db: Sluice,
    table: string,
    replace: () => Promise<T>,
  ): Promise<[T, string | null]> {
    const isChanged = this.#names.has(table) && (await hasTable(db, table));
    const copy = isChanged ? await copyOf(db, table) : null;
    try {
      const made = await replace();
      this.#names.delete(table);
      return [made, copy];
    } catch (error) {
      if (copy) await db.drop(copy);
      throw error;
    }
  }
}
