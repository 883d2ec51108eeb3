// Three Mosaic clients on `sluice serve`, which a brush filters. They draw nothing.
import { tableFromIPC, type Table } from "@uwdata/flechette";
import {
  clauseInterval,
  Coordinator,
  makeClient,
  restConnector,
  Selection,
} from "@uwdata/mosaic-core";
import { count, Query, sql } from "@uwdata/mosaic-sql";

export interface Session {
  /** As the server prints it. */
  link: string;
  preaggregates: boolean;
  /** Picks the brush's column and place. */
  client: number;
  steps: number;
  /** Of the table `once`, in the table `flights`. */
  copies: number;
}

/** Each runs from the first request of its kind to the last answer. */
export interface SessionTimes {
  preaggregation: number;
  updates: number[];
}

const CHARTS = [
  { column: "delay", low: -60, high: 180, bar: 10 },
  { column: "minute", low: 0, high: 1440, bar: 60 },
  { column: "distance", low: 0, high: 5000, bar: 200 },
] as const;
type Chart = (typeof CHARTS)[number];
type Bars = Map<number, number>;

function barsOf(rows: Table): Bars {
  return new Map(rows.toArray().map(({ bar, n }) => [Number(bar), Number(n)]));
}

function countBars(rows: Table, chart: Chart, brushed: Chart, [low, high]: [number, number]): Bars {
  const tested = rows.getChild(brushed.column).toArray() as ArrayLike<number>;
  const bars: Bars = new Map();
  (rows.getChild(chart.column).toArray() as number[]).forEach((value, row) => {
    const bar = Math.floor(value / chart.bar);
    const own = tested[row] ?? NaN;
    if (own >= low && own <= high) bars.set(bar, (bars.get(bar) ?? 0) + 1);
  });
  return bars;
}

/** Brushes, and gives a function that checks the last charts against a plain loop. */
async function brush(session: Session): Promise<[SessionTimes, () => Promise<void>]> {
  const { origin, hash } = new URL(session.link);
  const headers = { Authorization: `Bearer ${hash.replace("#token=", "")}` };
  const rest = restConnector({ uri: origin, headers });
  let spans: Record<string, { start: number; end: number }> = {};
  const query = async (request: { type: string }) => {
    const span = (spans[request.type] ??= { start: performance.now(), end: NaN });
    const answer: unknown = await rest.query(request as never);
    span.end = performance.now();
    return answer;
  };
  const taken = (type: string) => (spans[type] ? spans[type].end - spans[type].start : NaN);
  const coordinator = new Coordinator({ query } as never, {
    logger: null,
    preagg: { enabled: session.preaggregates },
  });

  const selection = Selection.intersect();
  const shown = new Map<Chart, Bars>();
  const clients = CHARTS.map((chart) =>
    makeClient({
      coordinator,
      selection,
      query: (filter) =>
        Query.from("flights")
          .select({ bar: sql`floor(${chart.column} / ${chart.bar})`, n: count() })
          .where(filter)
          .groupby("bar"),
      queryResult: (rows) => shown.set(chart, barsOf(rows as Table)),
    }),
  );
  await Promise.all(clients.map(({ pending }) => pending));

  // A pixel is one unit, so that pre-aggregated answers are exact.
  const brushed = CHARTS[session.client % CHARTS.length] ?? CHARTS[0];
  const width = brushed.high - brushed.low;
  const scale = { type: "linear" as const, domain: [brushed.low, brushed.high], range: [0, width] };
  const source = {};
  let range: [number, number] = [0, 0];
  const times: SessionTimes = { preaggregation: NaN, updates: [] };
  for (let step = 0; step <= session.steps; step++) {
    const start = brushed.low + ((session.client + step) % (width / 2));
    range = [start, start + width / 8 + Math.floor(step / 20) + session.client];
    spans = {};
    selection.update(clauseInterval(brushed.column, range, { source, scale: scale as never }));
    await selection.pending("value");
    if (step === 0) times.preaggregation = taken("exec");
    else times.updates.push(taken("arrow"));
  }

  const check = async () => {
    const rows = tableFromIPC(await rest.query({ type: "arrow", sql: "from once" }));
    for (const chart of CHARTS) {
      const [found, expected] = [shown.get(chart), countBars(rows, chart, brushed, range)];
      const agrees = [...expected].every(([bar, n]) => found?.get(bar) === n * session.copies);
      if (!agrees || found?.size !== expected.size) throw new Error(`${chart.column} is wrong`);
    }
  };
  return [times, check];
}

const report = (path: string, value: unknown = null) =>
  fetch(path, { method: "POST", body: JSON.stringify(value) });

/** The page's fragment has its session. */
export async function runClient(): Promise<void> {
  try {
    await report("/ready");
    const [times, check] = await brush(JSON.parse(decodeURIComponent(location.hash.slice(1))));
    await report("/timed", times);
    await check();
    await report("/checked");
  } catch (error) {
    await report("/failed", String(error));
  }
}
