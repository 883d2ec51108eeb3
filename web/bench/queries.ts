export interface Query {
  name: string;
  /** `run` moves the literals, as a slider would. */
  sql(run: number): string;
  /** Engines may break a tie at a LIMIT differently, so there only this column is compared. */
  compared?: number;
}

export const FLIGHTS_ROWS = 3_000_000;

/** The headline queries of `bench/flight_queries.py`. */
export const QUERIES: Query[] = [
  {
    name: "Filtered count",
    sql: (run) => `select count(*) from flights where delay > ${(run % 10) - 6}`,
  },
  {
    name: "Histogram",
    sql: (run) =>
      `select distance // ${121 + run} as bin, count(*) from flights ` +
      `where delay between ${-6 - run} and ${56 + run} group by bin`,
  },
  {
    name: "By origin",
    sql: () => "select origin, count(*), avg(delay) from flights group by origin",
  },
  {
    name: "By route",
    sql: () =>
      "select origin, destination, count(*), avg(delay), max(distance) from flights " +
      "group by origin, destination",
  },
  {
    name: "Top 10",
    sql: (run) => `select * from flights order by delay desc limit ${9 + (run % 3)}`,
    compared: 1,
  },
];
