import type { Column } from "sluice";

import { isInteger } from "./column-types.ts";
import { identifier, sql, type Sql } from "./sql.ts";

/** Of the finite values. */
export function meanOf(measure: Column | null): Sql {
  if (!measure) return sql`null::double`;
  const column = identifier(measure.name);
  return isInteger(measure.type)
    ? sql`avg(${column})`
    : sql`avg(${column}) filter (where isfinite(${column}::double))`;
}
