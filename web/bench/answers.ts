import type { Query } from "./queries.ts";

export type Answer = (number | string)[][];

/** Puts an engine's rows in one form and order. */
export function answerOf({ compared }: Query, rows: object[]): Answer {
  const cells = rows.map((row) =>
    Object.values(row).map((cell) => (typeof cell === "string" ? cell : Number(cell))),
  );
  if (compared !== undefined) return cells.map((row) => row.slice(compared, compared + 1));
  const keyOf = (row: Answer[number]) => row.slice(0, 2).join();
  return cells.sort((a, b) => Number(keyOf(a) > keyOf(b)) - Number(keyOf(a) < keyOf(b)));
}

function isSameCell(a: unknown, b: unknown): boolean {
  if (typeof a !== "number" || typeof b !== "number") return a === b;
  // The peers' averages are not correctly rounded.
  return Math.abs(a - b) <= 1e-9 * Math.max(Math.abs(b), 1e-3);
}

export function requireSame(what: string, found: Answer, expected: Answer): void {
  if (found.length !== expected.length) {
    throw new Error(`${what}: ${found.length} rows, not ${expected.length}`);
  }
  expected.forEach((wanted, index) => {
    const row = found[index] ?? [];
    if (row.length !== wanted.length || !wanted.every((cell, at) => isSameCell(row[at], cell))) {
      throw new Error(`${what}: the row (${row.join(", ")}), not (${wanted.join(", ")})`);
    }
  });
}
