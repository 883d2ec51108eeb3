import * as d3 from "d3";

import type { Bins } from "./bins.ts";
import { sql, type Sql } from "./sql.ts";

interface Unit {
  /** As `date_trunc` spells it. */
  name: string;
  interval: d3.TimeInterval | null;
  format: string;
}

const UNITS: Unit[] = [
  { name: "second", interval: d3.utcSecond, format: "%H:%M:%S" },
  { name: "minute", interval: d3.utcMinute, format: "%b %-d %H:%M" },
  { name: "hour", interval: d3.utcHour, format: "%b %-d %H:%M" },
  { name: "day", interval: d3.utcDay, format: "%b %-d, %Y" },
  { name: "week", interval: d3.utcMonday, format: "%b %-d, %Y" },
  { name: "month", interval: d3.utcMonth, format: "%b %Y" },
  { name: "year", interval: d3.utcYear, format: "%Y" },
  { name: "decade", interval: d3.utcYear.every(10), format: "%Y" },
  { name: "century", interval: d3.utcYear.every(100), format: "%Y" },
];

const MOST_BINS = 200;

/** Null if the unit is too fine. */
function edgesOf(interval: d3.TimeInterval, least: Date, greatest: Date): Date[] | null {
  const edges = [interval.floor(least)];
  for (let edge = edges[0] ?? least; edge <= greatest; edges.push(edge)) {
    if (edges.length > MOST_BINS) return null;
    edge = interval.ceil(new Date(edge.getTime() + 1));
  }
  return edges;
}

function binsOf(column: Sql, unit: Unit, edges: Date[], isCut: boolean): Bins {
  const edge = (index: number) => edges[index] ?? new Date(NaN);
  const count = edges.length - 1;
  const format = d3.utcFormat(unit.format);
  const key = sql`date_trunc(${unit.name}, ${column})`;
  const cut = sql`case when ${column} >= ${edge(0)} and ${column} < ${edge(count)} then ${key} end`;
  return {
    count,
    key: isCut ? cut : key,
    period: unit.name,
    indexOf: (time) => (time instanceof Date ? d3.bisectRight(edges, time) - 1 : -1),
    condition: ({ first, last }) =>
      sql`${column} >= ${edge(first)} and ${column} < ${edge(last + 1)}`,
    describe({ first, last }) {
      const [from, to] = [format(edge(first)), format(new Date(edge(last + 1).getTime() - 1))];
      return from === to ? from : `${from} to ${to}`;
    },
    ticks(most) {
      const scale = d3.scaleUtc(edges, d3.range(edges.length));
      // Months are cut to three letters.
      const label = (time: Date) =>
        scale
          .tickFormat()(time)
          .replace(/^([A-Z]\w\w)\w+$/, "$1");
      return scale.ticks(most - 1).map((time) => ({ position: scale(time), label: label(time) }));
    },
  };
}

/** Takes the finest calendar unit that fits. Null outside the years 1 to 9999. If it `isCut`, other times have no key. */
export function timeBins(column: Sql, least: Date, greatest: Date, isCut = false): Bins | null {
  if (!(least.getUTCFullYear() >= 1 && greatest.getUTCFullYear() <= 9999)) return null;
  const isWholeDays = [least, greatest].every((time) => +d3.utcDay.floor(time) === +time);
  const units = UNITS.slice(isWholeDays ? UNITS.findIndex((u) => u.interval === d3.utcDay) : 0);
  for (const unit of units) {
    const edges = unit.interval && edgesOf(unit.interval, least, greatest);
    if (edges) return binsOf(column, unit, edges, isCut);
  }
  return null;
}
