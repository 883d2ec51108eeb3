import { Column, Table, tableFromIPC } from "@uwdata/flechette";
import { desc, fromArrow, op, table, type ColumnTable } from "arquero";

import { fetchArrow, type Contender } from "./contender.ts";

const VERBS: Record<string, (flights: ColumnTable, run: number) => ColumnTable> = {
  "Filtered count": (flights, run) =>
    table({ count: [flights.filter(`d.delay > ${(run % 10) - 6}`).numRows()] }),
  Histogram: (flights, run) =>
    flights
      .filter(`d.delay >= ${-6 - run} && d.delay <= ${56 + run}`)
      .groupby({ bin: `op.floor(d.distance / ${121 + run})` })
      .count(),
  "By origin": (flights) =>
    flights.groupby("origin").rollup({ count: op.count(), mean: op.mean("delay") }),
  "By route": (flights) =>
    flights
      .groupby("origin", "destination")
      .rollup({ count: op.count(), mean: op.mean("delay"), longest: op.max("distance") }),
  "Top 10": (flights, run) => flights.orderby(desc("delay")).slice(0, 9 + (run % 3)),
};

/** Numbers are in typed arrays, and airports in Arquero's dictionary columns. */
function repeated(original: Table, copies: number): ColumnTable {
  const columns = original.children.map(({ data }) => new Column(Array(copies).fill(data).flat()));
  const arrow = new Table(original.schema, columns);
  const airports = fromArrow(arrow as unknown as Parameters<typeof fromArrow>[0], {
    columns: ["origin", "destination"],
  });
  const numbers = ["date", "delay", "distance"].map((name) => [
    name,
    arrow.getChild(name).toArray(),
  ]);
  return table({ ...Object.fromEntries(numbers), ...airports.data() });
}

export async function startArquero(copies: number): Promise<Contender> {
  const flights = repeated(tableFromIPC(await fetchArrow()), copies);
  return {
    threads: 1,
    async engine({ name }, run) {
      const verbs = VERBS[name];
      if (!verbs) throw new Error(`Arquero has no form of the query "${name}"`);
      const result = verbs(flights, run);
      return { rows: () => result.objects() };
    },
  };
}
