import { cumsum } from "d3";
import type { Column, Row, Value } from "sluice";

import type { Bins, Span } from "./bins.ts";
import { isInteger, isTemporal } from "./column-types.ts";
import { edgeOf, gridOver, numberBins, type Grid } from "./number-bins.ts";
import { identifier, sql, where, type Sql } from "./sql.ts";
import { timeBins } from "./time-bins.ts";

/** Runs `select ${list} from the table ${rest}`. */
export type Select = (list: Sql, rest?: Sql) => Promise<Row[]>;

const OUTLIER_SHARE = 0.005;
/** From so many rows on, one at each end may be an outlier. */
const LEAST_ROWS = 20;
const MOST_ZOOMS = 4;

/** The bins that hold all but a few outliers, if those squeeze them into a third or less. */
async function crowdedSpan(select: Select, bins: Bins): Promise<Span | null> {
  const counts = new Float64Array(bins.count);
  for (const { bin = null, n } of await select(
    sql`${bins.key} as bin, count(*) as n`,
    sql`group by 1`,
  )) {
    if (bin !== null) counts[bins.indexOf(bin)] = Number(n);
  }
  const running = cumsum(counts);
  const total = running.at(-1) ?? 0;
  const outliers = total < LEAST_ROWS ? 0 : Math.max(total * OUTLIER_SHARE, 1);
  const first = running.findIndex((rows) => rows > outliers);
  const last = running.findIndex((rows) => rows >= total - outliers);
  return last - first + 1 > bins.count / 3 ? null : { first, last };
}

async function extentOf(select: Select, value: Sql, ...conditions: Sql[]): Promise<[Value, Value]> {
  const [{ least = null, greatest = null } = {}] = await select(
    sql`min(${value}) as least, max(${value}) as greatest`,
    where([sql`isfinite(${value})`, ...conditions]),
  );
  return [least, greatest];
}

async function zoomed(select: Select, column: Sql, grid: Grid): Promise<Grid | null> {
  const bins = numberBins(column, grid);
  const span = await crowdedSpan(select, bins);
  if (!span) return null;
  const { first, last } = span;
  let [least, greatest] = [edgeOf(grid, first), edgeOf(grid, last + 1)];
  // One or two bins say nothing of how far away the outliers are.
  if (last - first < 2) {
    const value = sql`${column}::double`;
    const extent = await extentOf(select, value, sql`${value} between ${least} and ${greatest}`);
    [least, greatest] = [Number(extent[0]), Number(extent[1])];
  }
  const finer = gridOver(least, greatest, grid.isWhole);
  if (!finer || (grid.isWhole && finer.multiplier === grid.multiplier)) return null;
  return {
    ...finer,
    isOpenBelow: grid.isOpenBelow || first > 0,
    isOpenAbove: grid.isOpenAbove || last < grid.count - 1,
  };
}

async function fitNumbers(select: Select, column: Sql, type: string): Promise<Bins | string> {
  const [least, greatest] = await extentOf(select, sql`${column}::double`);
  if (least === null) return "no finite values";
  let grid = gridOver(Number(least), Number(greatest), isInteger(type));
  if (!grid) return "values too extreme to bin";
  for (let zooms = 0; zooms < MOST_ZOOMS; zooms++) {
    const finer: Grid | null = await zoomed(select, column, grid);
    if (!finer) break;
    grid = finer;
  }
  return numberBins(column, grid);
}

/** Such as 1970-01-01 or 9999-12-31, an outlying date often stands for none. It gets no bar. */
async function fitTimes(select: Select, column: Sql): Promise<Bins | string> {
  let bins: Bins | null = null;
  let within: Sql[] = [];
  for (let zooms = 0; zooms <= MOST_ZOOMS; zooms++) {
    const [least, greatest] = await extentOf(select, column, ...within);
    if (least === null) return "no finite values";
    bins =
      least instanceof Date && greatest instanceof Date
        ? timeBins(column, least, greatest, zooms > 0)
        : null;
    const span: Span | null = bins && (await crowdedSpan(select, bins));
    if (!bins || !span) break;
    within = [bins.condition(span)];
  }
  return bins ?? "dates out of range";
}

/** Chooses bins from a numeric or temporal column's values, or says why it cannot. */
export function fitBins(select: Select, { name, type }: Column): Promise<Bins | string> {
  // `date_trunc` rounds nanoseconds first, so a brush must compare the rounded values too.
  const column = type === "TIMESTAMP_NS" ? sql`${identifier(name)}::timestamp` : identifier(name);
  return isTemporal(type) ? fitTimes(select, column) : fitNumbers(select, column, type);
}
