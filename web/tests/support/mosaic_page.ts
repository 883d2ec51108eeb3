// A vgplot app that runs on either engine. The Mosaic tests bundle it and import it in a page.
import * as duckdb from "@duckdb/duckdb-wasm";
import * as vg from "@uwdata/vgplot";
import { connectSluice } from "sluice/mosaic";

const DUCKDB = "/node_modules/@duckdb/duckdb-wasm/dist";
const COLUMNS = [
  "greatest(-60, least(delay, 180))::DOUBLE AS delay",
  "hour(date) + minute(date) / 60 AS time",
  "distance",
  "origin",
];

const coordinator = vg.coordinator();

/** Mosaic swallows some failures, so they are caught at the connector. */
export const traffic = { sent: [] as string[], errors: [] as string[], builds: [] as unknown[] };

let gate = Promise.withResolvers<unknown>();
gate.resolve(null);

/** Until it is called again, no index is built. */
export function toggleBuilds(hold: boolean): void {
  gate.resolve(null);
  if (hold) gate = Promise.withResolvers<unknown>();
}

function watchConnector(): void {
  const connector = coordinator.databaseConnector();
  const query = connector.query.bind(connector);
  connector.query = (request: { sql: string }, options: object) => {
    traffic.sent.push(request.sql);
    return query(request, options).catch((error: Error) => {
      traffic.errors.push(`${error.message} in ${request.sql}`);
      throw error;
    });
  };
}

export function useSluice(): void {
  const connector = connectSluice(vg.coordinator());
  const build = connector.buildIndex.bind(connector);
  connector.buildIndex = (sql) => {
    const built = gate.promise.then(() => build(sql));
    traffic.builds.push(built.catch((error: Error) => traffic.errors.push(error.message)));
    return built;
  };
  watchConnector();
}

export async function startSluice(parquetUrl: string): Promise<void> {
  useSluice();
  await coordinator.exec([vg.loadParquet("flights", parquetUrl, { select: COLUMNS })]);
}

export async function startDuckDB(arrowUrl: string): Promise<void> {
  const worker = new Worker(`${DUCKDB}/duckdb-browser-eh.worker.js`);
  const db = new duckdb.AsyncDuckDB(new duckdb.VoidLogger(), worker);
  await db.instantiate(new URL(`${DUCKDB}/duckdb-eh.wasm`, location.href).href);
  const connection = await db.connect();
  const bytes = new Uint8Array(await (await fetch(arrowUrl)).arrayBuffer());
  await connection.insertArrowFromIPCStream(bytes, { name: "raw" });
  coordinator.databaseConnector(new vg.DuckDBWASMConnector({ duckdb: db, connection }));
  watchConnector();
  await coordinator.exec(`CREATE TABLE flights AS SELECT ${COLUMNS.join(", ")} FROM raw`);
}

export function showCrossFilter(): void {
  const brush = vg.Selection.crossfilter();
  const histogram = (column: string) =>
    vg.plot(
      vg.rectY(vg.from("flights", { filterBy: brush }), { x: vg.bin(column), y: vg.count() }),
      vg.intervalX({ as: brush }),
      vg.xDomain(vg.Fixed),
      vg.width(600),
      vg.height(200),
    );
  document.body.append(vg.vconcat(...["delay", "time", "distance"].map(histogram)));
}

export function showMarksAndInputs(): void {
  const filter = vg.Selection.crossfilter();
  const flights = (options = {}) => vg.from("flights", { filterBy: filter, ...options });
  const plot = (...parts: unknown[]) => vg.plot(...parts, vg.width(600), vg.height(120));
  const input = { from: "flights", as: filter };
  document.body.append(
    vg.vconcat(
      vg.menu({ ...input, column: "origin", label: "Origin" }),
      vg.search({ ...input, column: "origin", label: "Search" }),
      vg.slider({ ...input, column: "distance", select: "interval", label: "Distance" }),
      plot(
        vg.barX(flights(), { x: vg.count(), y: "origin", sort: { y: "-x", limit: 4 } }),
        vg.toggleY({ as: filter }),
      ),
      plot(vg.dot(flights(), { x: vg.bin("time"), y: vg.bin("delay"), r: vg.count() })),
      // A line keeps each pixel's extremes, and among ties either engine may take any.
      plot(vg.lineY(flights(), { x: "time", y: vg.max("time") })),
      vg.table({ from: "flights", filterBy: filter, height: 100 }),
    ),
  );
}

export function showLongLine(): void {
  const points = vg.from("points");
  document.body.append(vg.plot(vg.lineY(points, { x: "x", y: "y" }), vg.width(300)));
}

export async function execute(sql: string): Promise<void> {
  await coordinator.exec(sql);
}

export async function loadCsv(name: string, url: string): Promise<object[]> {
  await coordinator.exec([vg.loadCSV("whole", url), vg.loadCSV(name, url, { where: "n > 1" })]);
  return (await coordinator.query(`FROM ${name}`)).toArray();
}

/** The rows that each client holds, as sorted text, once Mosaic has nothing left to ask. */
export async function settle(): Promise<string[][]> {
  const frame = () => new Promise(requestAnimationFrame);
  for (let seen = -1; seen !== traffic.sent.length;) {
    seen = traffic.sent.length;
    await Promise.all([...coordinator.clients].map((client) => client.pending));
    for (let frames = 0; frames < 5; frames++) await frame();
  }
  return [...coordinator.clients].map((client) =>
    rowsOf(client)
      .map((row) => JSON.stringify(row))
      .sort(),
  );
}

interface Client {
  data?: object[] | { numRows: number; columns: Record<string, ArrayLike<unknown>> };
  min?: number;
  max?: number;
}

function rowsOf({ data, min, max }: Client): object[] {
  if (!data) return [{ min, max }];
  const batches = (Array.isArray(data) ? data : [data]) as NonNullable<Client["data"]>[];
  return batches.flatMap((batch) => {
    if ("toArray" in batch) return (batch.toArray as () => object[])();
    if (!("columns" in batch)) return [batch];
    const columns = Object.entries(batch.columns);
    return Array.from({ length: batch.numRows }, (_, row) =>
      Object.fromEntries(columns.map(([name, values]) => [name, values[row]])),
    );
  });
}

export { vg };

interface Plot {
  interactors: { selection?: unknown; activate?(): void }[];
}

/** Shows an example of the gallery, and has each of its interactors ask for its indexes. */
export async function tryExample(url: string, preAggregates: boolean): Promise<object> {
  useSluice();
  coordinator.preaggregator.enabled = preAggregates;
  const example = (await import(url)) as { default: HTMLElement };
  document.body.append(example.default);
  await settle();
  const plots = [...document.querySelectorAll<HTMLElement & { value: Plot }>(".plot")];
  for (const each of plots.flatMap(({ value }) => value.interactors))
    if (each.selection instanceof vg.Selection) each.activate?.();
  await Promise.all(traffic.builds);
  await settle();
  const marks = "svg :is(path, circle, rect, line, image, text), td";
  return {
    errors: traffic.errors,
    blank: plots.filter((plot) => !plot.querySelector(marks)).length,
    showsAny: document.querySelector(marks) !== null,
  };
}
