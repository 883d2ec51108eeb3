import type { Sluice } from "sluice";
import { repeatTable } from "sluice/internals";

import { formatCount, formatRows } from "../ui/format.ts";
import type { Dataset, Dimension, Loading } from "./dataset.ts";
import { hasTable, loadTable } from "./load.ts";
import { numberBins } from "./number-bins.ts";
import { sql } from "./sql.ts";
import { timeBins } from "./time-bins.ts";

const FILE = new URL("../../../../data/flights-3m.parquet", import.meta.url);
const AIRPORTS = new URL("../../../../data/airports.csv", import.meta.url);

const EXAMPLES = {
  "Slowest routes": `select origin, destination, count(*) as flights, round(avg(delay), 1) as mean_delay
from flights
group by all
having count(*) > 1000
order by mean_delay desc
limit 10`,
  "Late, by hour": `select hour(date) as hour,
       round(100 * count(*) filter (where delay > 15) / count(*), 1) as percent_late
from flights
group by all
order by hour`,
  "By state": `select a.state, count(*) as flights, round(avg(delay), 1) as mean_delay,
       rank() over (order by avg(delay) desc) as rank
from flights f join airports a on f.origin = a.iata
group by a.state
order by rank`,
  Explain: `explain analyze
select origin, avg(delay) from flights where distance > 500 group by all`,
};

function dimensions(): Dimension[] {
  const whole = { divisor: 1, isWhole: true };
  const delays = { offset: -12, count: 48, multiplier: 5, isOpenBelow: true, isOpenAbove: true };
  const distances = { offset: 0, count: 60, multiplier: 50, isOpenAbove: true };
  const hours = { offset: 0, count: 24, multiplier: 1 };
  const days = timeBins(sql`date`, new Date("2001-01-01"), new Date("2001-07-01"));
  return [
    {
      title: "Delay",
      column: "delay",
      unit: "minutes",
      bins: numberBins(sql`delay`, { ...whole, ...delays }),
    },
    { title: "Hour of day", bins: numberBins(sql`hour(date)`, { ...whole, ...hours }) },
    {
      title: "Distance",
      column: "distance",
      unit: "miles",
      bins: numberBins(sql`distance`, { ...whole, ...distances }),
    },
    ...(days ? [{ title: "Date", column: "date", bins: days }] : []),
  ];
}

export async function loadFlights(db: Sluice, copies: number, loading: Loading): Promise<Dataset> {
  // These are read once, and stay for the next change of size.
  for (const [table, file] of Object.entries({ airports: AIRPORTS, flights_original: FILE })) {
    if (!(await hasTable(db, table))) await loadTable(db, table, file, loading);
  }
  if (copies > 1) loading.report(`Making ${copies} copies`);
  const { rows, columns } = await repeatTable(db, "flights", "flights_original", copies);
  const real = `${formatCount(rows / copies)} real flights`;
  const made = copies === 1 ? real : `${copies} copies of ${real}, each stored and scanned`;
  const airports =
    await db.query(`select iata, lower(concat(name, '\n', state)) as text from airports
    where iata in (select origin from flights_original union select destination from flights_original)`);
  return {
    table: "flights",
    title: "US flights, January to June 2001",
    subtitle: (now) => (now === rows ? made : `${formatRows(now)}, after your changes`),
    rows,
    columns,
    dimensions: dimensions(),
    measure: columns.find(({ name }) => name === "delay") ?? null,
    lookup: {
      table: "airports",
      key: "iata",
      from: ["origin", "destination"],
      shown: ["name", "state"].map((name) => ({ name, type: "VARCHAR", supported: true })),
      texts: new Map(airports.toArray().map(({ iata, text }) => [iata as string, text as string])),
    },
    omissions: [],
    doubts: new Map(),
    examples: EXAMPLES,
  };
}
