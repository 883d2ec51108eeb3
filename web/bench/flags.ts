import { parseArgs } from "node:util";

import { FLIGHTS_ROWS } from "./queries.ts";

export interface Flags<Name> {
  /** Of the flights, for each table size. */
  copies: number[];
  engines: Name[];
  runs: number;
}

export function readFlags<Name extends string>(rows: string, known: readonly Name[]): Flags<Name> {
  const usage = `Flags, with their defaults:
  --rows ${rows}   millions, each a multiple of 3
  --engines ${known.join()}
  --runs 15`;
  const { values } = parseArgs({
    options: {
      rows: { type: "string", default: rows },
      engines: { type: "string", default: known.join() },
      runs: { type: "string", default: "15" },
      help: { type: "boolean" },
    },
  });
  const named = values.engines.split(",");
  const engines = known.filter((name) => named.includes(name));
  const copies = values.rows.split(",").map((millions) => (Number(millions) * 1e6) / FLIGHTS_ROWS);
  const runs = Number(values.runs);
  const isValid =
    engines.length === named.length && [runs, ...copies].every((n) => Number.isInteger(n) && n > 0);
  if (values.help || !isValid) {
    console.error(usage);
    process.exit(values.help ? 0 : 2);
  }
  return { copies, engines, runs };
}
