import { cumsum } from "d3";
import type { Column, Row } from "sluice";

import type { Bins } from "./bins.ts";
import { isInteger, isTemporal } from "./column-types.ts";
import { edgeOf, gridOver, numberBins, type Grid } from "./number-bins.ts";
import { identifier, sql, where, type Sql } from "./sql.ts";
import { timeBins } from "./time-bins.ts";

/** Runs `select ${list} from the table ${rest}`. */
export type Select = (list: Sql, rest?: Sql) => Promise<Row[]>;

const OUTLIER_SHARE = 0.005;
const MOST_ZOOMS = 4;

/** A finer grid, if a few outliers squeeze the other rows into a third of this one or less. */
async function zoomed(select: Select, value: Sql, grid: Grid): Promise<Grid | null> {
  const bins = numberBins(value, grid);
  const counts = new Float64Array(grid.count);
  for (const { bin = null, n } of await select(
    sql`${bins.key} as bin, count(*) as n`,
    sql`group by 1`,
  )) {
    if (bin !== null) counts[bins.indexOf(bin)] = Number(n);
  }
  const running = cumsum(counts);
  const total = running.at(-1) ?? 0;
  const first = running.findIndex((rows) => rows > total * OUTLIER_SHARE);
  const last = running.findIndex((rows) => rows >= total * (1 - OUTLIER_SHARE));
  if (last - first + 1 > grid.count / 3) return null;
  const finer = gridOver(edgeOf(grid, first), edgeOf(grid, last + 1), grid.isWhole);
  if (!finer || (grid.isWhole && finer.multiplier === grid.multiplier)) return null;
  return {
    ...finer,
    isOpenBelow: grid.isOpenBelow || first > 0,
    isOpenAbove: grid.isOpenAbove || last < grid.count - 1,
  };
}

/** Chooses bins from a numeric or temporal column's values, or says why it cannot. */
export async function fitBins(select: Select, { name, type }: Column): Promise<Bins | string> {
  // `date_trunc` rounds nanoseconds first, so a brush must compare the rounded values too.
  const column = type === "TIMESTAMP_NS" ? sql`${identifier(name)}::timestamp` : identifier(name);
  const value = isTemporal(type) ? column : sql`${column}::double`;
  const [extent] = await select(
    sql`min(${value}) as least, max(${value}) as greatest`,
    where(isTemporal(type) ? [] : [sql`isfinite(${value})`]),
  );
  const { least = null, greatest = null } = extent ?? {};
  if (least === null) return "no finite values";
  if (least instanceof Date && greatest instanceof Date) {
    return timeBins(column, least, greatest) ?? "dates out of range";
  }

  let grid = gridOver(Number(least), Number(greatest), isInteger(type));
  if (!grid) return "values too extreme to bin";
  for (let zooms = 0; zooms < MOST_ZOOMS; zooms++) {
    const finer: Grid | null = await zoomed(select, column, grid);
    if (!finer) break;
    grid = finer;
  }
  return numberBins(column, grid);
}
