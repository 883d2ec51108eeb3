import type { Value } from "sluice";

import type { Sql } from "./sql.ts";

/** Neighbouring bins, both ends included. */
export interface Span {
  first: number;
  last: number;
}

export interface Tick {
  /** In bins, from 0 to their count. */
  position: number;
  label: string;
}

/** How a column is cut into bars. A row passes `condition(span)` just if its bin is in `span`. */
export interface Bins {
  count: number;
  /** What to group by. It is NULL for a row that has no bin. */
  key: Sql;
  /** What one bin spans, if that is a unit of time. */
  period?: string;
  indexOf(key: Value): number;
  condition(span: Span): Sql;
  describe(span: Span): string;
  ticks(most: number): Tick[];
}
