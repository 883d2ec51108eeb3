// Mosaic's cross-filter of three histograms, with its defaults, on either engine.
import * as vg from "@uwdata/vgplot";
import { connectSluice } from "sluice/mosaic";

import { openDuckDb } from "./duckdb.ts";

export type MosaicEngine = "sluice" | "duckdb-eh" | "duckdb-coi";

export interface MosaicTimes {
  firstChart: number;
  firstBrush: number;
  steps: number[];
  /** Each chart's bars after the last step. */
  answer: string;
}

interface Chart {
  marks: { pending: Promise<unknown>; data: { columns: Record<string, Iterable<number>> } }[];
  interactors: { activate(): void; publish(pixels: number[]): void }[];
  synch: { promise: Promise<unknown> };
}

const TABLE = `create table shown as select greatest(-60, least(delay, 180))::double as delay,
  (hour(date) + minute(date) / 60)::float as time, distance::float as distance from flights;
  drop table flights`;

async function connect(engine: MosaicEngine, copies: number): Promise<void> {
  if (engine === "sluice") {
    const db = await sluice.Sluice.create({ backend: "cpu" });
    // The package's types leave its internals out, and Mosaic has its own copy of DuckDB's.
    connectSluice(vg.coordinator(), db as never);
    await db.load("original", "/data/flights-3m.parquet");
    await internals.repeatTable(db, "flights", "original", copies);
  } else {
    const opened = await openDuckDb(engine === "duckdb-eh" ? "eh" : "coi", copies);
    vg.coordinator().databaseConnector(new vg.DuckDBWASMConnector(opened as never));
  }
  await vg.coordinator().exec(TABLE);
}

async function timed(work: () => Promise<unknown>): Promise<number> {
  await new Promise(requestAnimationFrame);
  const start = performance.now();
  await work();
  return performance.now() - start;
}

function barsOf({ marks }: Chart): number[][] {
  const { x1 = [], y = [] } = marks[0]?.data.columns ?? {};
  const counts = [...y];
  return [...x1].map((x, at) => [x, counts[at] ?? 0]).sort(([a = 0], [b = 0]) => a - b);
}

export async function measureMosaic(
  engine: MosaicEngine,
  copies: number,
  steps: number,
): Promise<MosaicTimes> {
  await connect(engine, copies);
  const brush = vg.Selection.crossfilter();
  const histogram = (column: string) => {
    const plot = vg.plot(
      vg.rectY(vg.from("shown", { filterBy: brush }), { x: vg.bin(column), y: vg.count() }),
      vg.intervalX({ as: brush }),
      vg.xDomain(vg.Fixed),
      vg.width(600),
      vg.height(200),
    );
    return (document.body.appendChild(plot) as unknown as { value: Chart }).value;
  };
  let charts: Chart[] = [];
  const firstChart = await timed(() => {
    charts = ["delay", "time", "distance"].map(histogram);
    return Promise.all(charts.map(({ synch }) => synch.promise));
  });
  const interactor = charts[0]?.interactors[0];
  const moveTo = (step: number) => {
    interactor?.publish([150 + step, 300 + step]);
    return brush.pending("value");
  };
  // The pointer presses as soon as it arrives, so no index has a head start.
  const firstBrush = await timed(() => {
    interactor?.activate();
    return moveTo(0);
  });
  const times = [];
  for (let step = 1; step <= steps; step++) times.push(await timed(() => moveTo(step)));
  return { firstChart, firstBrush, steps: times, answer: JSON.stringify(charts.map(barsOf)) };
}
