// Times the package's back ends in Node, where Dawn gives it WebGPU.
import { join } from "node:path";

import type { CliffPoint } from "../src/internals.ts";
import { readFlags } from "./flags.ts";
import { figure, geometricMean, printTable } from "./markdown.ts";
import { measure, requireSameAnswers, type Engine, type Measurement } from "./measure.ts";
import { FLIGHTS_ROWS, QUERIES } from "./queries.ts";

// The build has no types beside it, so they come from its sources.
const built = (name: string) => import(new URL(`../dist/${name}`, import.meta.url).href);
const { Sluice }: typeof import("../src/index.ts") = await built("index.js");
const { measureCliff, repeatTable }: typeof import("../src/internals.ts") =
  await built("internals.js");

const FLIGHTS = join(import.meta.dirname, "../../data/flights-3m.parquet");
const BACKENDS = ["cpu", "webgpu", "auto"] as const;
type Backend = (typeof BACKENDS)[number];

interface Timing extends Measurement {
  /** Those that the timed runs took. */
  tiers: string;
}

const flags = readFlags("3,30,90", BACKENDS);

async function runBackend(backend: Backend, copies: number): Promise<Timing[]> {
  const db = await Sluice.create({ backend });
  try {
    await db.load("original", FLIGHTS);
    await repeatTable(db, "flights", "original", copies);
    await db.drop("original");
    const timings = [];
    for (const query of QUERIES) {
      const tiers = new Set<string>();
      const engine: Engine = async ({ sql }, run) => {
        const result = await db.query(sql(run));
        if (run < flags.runs) tiers.add(result.route.tier);
        return { rows: () => result.toArray() };
      };
      const plan = { runs: flags.runs, warmUpMs: 500, mostMs: Infinity };
      timings.push({ ...(await measure(engine, query, plan)), tiers: [...tiers].join(" and ") });
    }
    return timings;
  } finally {
    await db.close();
  }
}

async function compareBackends(copies: number): Promise<void> {
  const reference = await runBackend("cpu", copies);
  const others = flags.engines.filter((backend) => backend !== "cpu");
  const columns = [reference];
  for (const backend of others) {
    const timings = await runBackend(backend, copies);
    timings.forEach((timing, at) => {
      const what = `${backend} against cpu on ${QUERIES[at]?.name}`;
      requireSameAnswers(what, timing, reference[at] ?? { ms: NaN, answers: [] });
    });
    columns.push(timings);
  }
  const cell = (timing?: Timing) => (timing ? `${figure(timing.ms)} (${timing.tiers})` : "");
  const meanOf = (timings: Timing[]) => figure(geometricMean(timings.map(({ ms }) => ms)));
  printTable(
    `${(copies * FLIGHTS_ROWS) / 1e6} million rows: median ms of ${flags.runs} runs, and the tier. Every answer matches the CPU's.`,
    ["Query", "cpu", ...others],
    [
      ...QUERIES.map(({ name }, at) => [name, ...columns.map((timings) => cell(timings[at]))]),
      ["Geometric mean", ...columns.map(meanOf)],
    ],
  );
}

async function printCliff(): Promise<void> {
  const db = await Sluice.create();
  const points: CliffPoint[] = [];
  const { gpu } = await measureCliff(db, { onPoint: (point) => points.push(point) }).finally(() =>
    db.close(),
  );
  const wrong = points.find(({ mistake }) => mistake);
  if (wrong) throw new Error(`${wrong.processor}, ${wrong.variant}: ${wrong.mistake}`);

  const device = gpu ? `${gpu.name}${gpu.software ? " (software)" : ""}` : "no GPU";
  console.log(`Node ${process.versions.node}, ${db.info.threads} threads, and ${device}.`);
  const densities = [...new Set(points.map(({ density }) => density))];
  const series = Map.groupBy(points, ({ processor, variant }) => `${processor}, ${variant}`);
  printTable(
    `One count of ${points[0]?.rows.toLocaleString("en-US")} rows: median ms, by the share that match.`,
    ["Variant", ...densities.map((density) => `${Number((100 * density).toPrecision(3))}%`)],
    [...series].map(([name, measured]) => [
      name,
      ...densities.map((share) =>
        figure(measured.find(({ density }) => density === share)?.ms ?? NaN),
      ),
    ]),
  );
}

await printCliff();
for (const copies of flags.copies) await compareBackends(copies);
