import { range, tickIncrement } from "d3";

import { formatCompact, formatNumber } from "../ui/format.ts";
import type { Bins, Span, Tick } from "./bins.ts";
import { joined, sql, type Sql } from "./sql.ts";

/**
 * Edge `n` is `n * multiplier / divisor`, and the bins start at edge `offset`. One division of
 * whole numbers gives the double nearest to an edge such as 0.3, in SQL and in JavaScript alike.
 */
export interface Grid {
  offset: number;
  count: number;
  multiplier: number;
  divisor: number;
  /** The values are integers, so a label can name a bin's last one. */
  isWhole: boolean;
  /** The end bins also take the outliers beyond them. */
  isOpenBelow?: boolean;
  isOpenAbove?: boolean;
}

const TARGET_BINS = 50;
const SHORT_LABEL = 7;

export const edgeOf = (grid: Grid, index: number) =>
  ((grid.offset + index) * grid.multiplier) / grid.divisor;

/** Null if doubles cannot tell the edges apart. */
export function gridOver(least: number, greatest: number, isInteger: boolean): Grid | null {
  const isWhole = isInteger && Math.max(-least, greatest) < 2 ** 50;
  // d3 gives a step below 1 as its negated reciprocal.
  let increment = least === greatest ? 1 : tickIncrement(least, greatest, TARGET_BINS);
  if (isWhole && increment < 0) increment = 1;
  const [multiplier, divisor] = increment > 0 ? [increment, 1] : [1, -increment];
  const binOf = (value: number) => {
    const nearest = Math.round((value * divisor) / multiplier);
    return value < (nearest * multiplier) / divisor ? nearest - 1 : nearest;
  };
  const [offset, last] = [binOf(least), binOf(greatest)];
  const grid = { offset, count: last - offset + 1, multiplier, divisor, isWhole };
  const isUsable =
    Math.max(-offset, last) < 2 ** 50 &&
    Number.isFinite(edgeOf(grid, grid.count) - edgeOf(grid, 0));
  return isUsable ? grid : null;
}

/** The number of the edge at or below the value. */
function edgeBelow(value: Sql, grid: Grid): Sql {
  if (grid.isWhole)
    return grid.multiplier === 1 ? value : sql`floor(${value} / ${grid.multiplier})`;
  const [multiplier, divisor] = [sql`${grid.multiplier}::double`, sql`${grid.divisor}::double`];
  // Flooring the quotient would misplace a value that rounding takes just across an edge.
  const nearest = sql`round(${value}::double * ${divisor} / ${multiplier})`;
  return sql`${nearest} - (${value}::double < ${nearest} * ${multiplier} / ${divisor})::integer`;
}

function keyOf(value: Sql, grid: Grid): Sql {
  const edge = edgeBelow(value, grid);
  if (grid.isWhole && !grid.isOpenBelow && !grid.isOpenAbove) return edge;
  const clamped = sql`least(greatest(${edge}, ${grid.offset}), ${grid.offset + grid.count - 1})`;
  return sql`case when isfinite(${value}::double) then ${clamped}::bigint end`;
}

/** The span holds `low <= value < high`. An open end has no bound. */
function boundsOf(grid: Grid, { first, last }: Span): { low: number | null; high: number | null } {
  return {
    low: first === 0 && grid.isOpenBelow ? null : edgeOf(grid, first),
    high: last === grid.count - 1 && grid.isOpenAbove ? null : edgeOf(grid, last + 1),
  };
}

function conditionOf(value: Sql, grid: Grid, span: Span): Sql {
  const { low, high } = boundsOf(grid, span);
  const compared = grid.isWhole ? value : sql`${value}::double`;
  const terms = [];
  if (low !== null) terms.push(sql`${compared} >= ${low}`);
  if (high !== null) terms.push(sql`${compared} < ${high}`);
  if (terms.length < 2) {
    terms.push(grid.isWhole ? sql`${value} is not null` : sql`isfinite(${compared})`);
  }
  return joined(terms, " and ");
}

/** Years are written without a separator, and no other number suffers from that in their range. */
function formatOf(grid: Grid): (edge: number) => string {
  return edgeOf(grid, 0) >= 1000 && edgeOf(grid, grid.count) <= 3000 ? String : formatNumber;
}

function describe(grid: Grid, span: Span): string {
  const format = formatOf(grid);
  const { low, high } = boundsOf(grid, span);
  if (high === null) return low === null ? "any value" : `${format(low)} or more`;
  if (low === null) return `under ${format(high)}`;
  if (!grid.isWhole) return `${format(low)} to under ${format(high)}`;
  return low === high - 1 ? format(low) : `${format(low)} to ${format(high - 1)}`;
}

function ticksOf(grid: Grid, most: number): Tick[] {
  const step = grid.multiplier / grid.divisor;
  const isCompact = step >= 1e4 && step < 1e12 && Math.abs(grid.offset) < 100;
  const labelOf = (index: number) =>
    (isCompact ? formatCompact : formatOf(grid))(edgeOf(grid, index));
  const fitting = most * Math.min(1, SHORT_LABEL / labelOf(grid.count).length);
  const isRound = (n: number) => /^[125]\.00e/.test((n * step).toExponential(2));
  const stride = range(1, 100).find((n) => grid.count / n <= fitting && isRound(n)) ?? grid.count;
  // A bar of one value has its label under its middle.
  const isCentred = grid.isWhole && step === 1;
  return range(isCentred ? grid.count : grid.count + 1)
    .filter((index) => (grid.offset + index) % stride === 0)
    .map((index) => ({ position: isCentred ? index + 0.5 : index, label: labelOf(index) }));
}

export function numberBins(value: Sql, grid: Grid): Bins {
  return {
    count: grid.count,
    key: keyOf(value, grid),
    indexOf: (key) => Number(key) - grid.offset,
    condition: (span) => conditionOf(value, grid, span),
    describe: (span) => describe(grid, span),
    ticks: (most) => ticksOf(grid, most),
  };
}
