import { measure, type Measurement, type Plan } from "../measure.ts";
import { QUERIES } from "../queries.ts";
import { startArquero } from "./arquero.ts";
import { startDuckDb } from "./duckdb.ts";
import { startSluice } from "./sluice.ts";

const STARTERS = {
  "duckdb-eh": (copies: number) => startDuckDb("eh", copies),
  "duckdb-coi": (copies: number) => startDuckDb("coi", copies),
  arquero: startArquero,
  sluice: startSluice,
  "sluice-single": startSluice,
};

export type EngineName = keyof typeof STARTERS;

export interface Outcome {
  threads: number;
  /** One for each query. */
  measurements: Measurement[];
}

declare global {
  /** Returns an `Outcome` as JSON, which leaves the page far faster than objects do. */
  function benchmark(name: EngineName, copies: number, plan: Plan): Promise<string>;
}

globalThis.benchmark = async (name, copies, plan) => {
  const { engine, threads } = await STARTERS[name](copies);
  const outcome: Outcome = { threads, measurements: [] };
  for (const query of QUERIES) outcome.measurements.push(await measure(engine, query, plan));
  return JSON.stringify(outcome);
};
