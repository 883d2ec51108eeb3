import type { Answer } from "../data/engine.ts";
import type { Sql } from "../data/sql.ts";

/** A part of the page that shows the answer to one query. */
export interface View {
  readonly name: string;
  readonly element: HTMLElement;
  /** Shows the filters as they are now, and returns the query for them. */
  prepare(): Sql;
  show(result: Answer): void;
  /** Takes the old answer away, as it no longer fits the filters. */
  fail(error: unknown): void;
}
