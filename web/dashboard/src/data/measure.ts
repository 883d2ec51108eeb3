import type { Column } from "sluice";

import { isInteger } from "./column-types.ts";
import { identifier, sql, type Sql } from "./sql.ts";

export const AGGREGATES = { mean: sql`avg`, sum: sql`sum`, min: sql`min`, max: sql`max` };

export interface Measure {
  aggregate: keyof typeof AGGREGATES;
  column: Column;
}

export const nameOf = ({ aggregate, column }: Measure) => `${aggregate} ${column.name}`;

/** Of the finite values. */
export function valueOf(measure: Measure | null): Sql {
  if (!measure) return sql`null::double`;
  const column = identifier(measure.column.name);
  const call = sql`${AGGREGATES[measure.aggregate]}(${column})`;
  return isInteger(measure.column.type)
    ? call
    : sql`${call} filter (where isfinite(${column}::double))`;
}
