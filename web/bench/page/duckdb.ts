import { AsyncDuckDB, VoidLogger, type AsyncDuckDBConnection } from "@duckdb/duckdb-wasm";

import { fetchArrow, type Contender } from "./contender.ts";

const MOST_THREADS = 16;

export async function openDuckDb(
  build: "eh" | "coi",
  copies: number,
): Promise<{ duckdb: AsyncDuckDB; connection: AsyncDuckDBConnection }> {
  const asset = (name: string) =>
    `${location.origin}/node_modules/@duckdb/duckdb-wasm/dist/${name}`;
  const threads = build === "coi" ? Math.min(navigator.hardwareConcurrency, MOST_THREADS) : 1;
  const db = new AsyncDuckDB(
    new VoidLogger(),
    new Worker(asset(`duckdb-browser-${build}.worker.js`)),
  );
  await db.instantiate(
    asset(`duckdb-${build}.wasm`),
    build === "coi" ? asset("duckdb-browser-coi.pthread.worker.js") : null,
  );
  await db.open({ maximumThreads: threads });
  const connection = await db.connect();

  await connection.insertArrowFromIPCStream(await fetchArrow(), { name: "original" });
  await connection.query(`
    create type airport as enum (select origin from original union select destination from original);
    create table flights (date timestamp, delay smallint, distance smallint, origin airport, destination airport)`);
  for (let copy = 0; copy < copies; copy++)
    await connection.query("insert into flights from original");
  await connection.query("drop table original");
  return { duckdb: db, connection };
}

export async function startDuckDb(build: "eh" | "coi", copies: number): Promise<Contender> {
  const { connection } = await openDuckDb(build, copies);
  const setting = await connection.query("select current_setting('threads')");
  return {
    threads: Number(setting.getChildAt(0)?.get(0)),
    async engine(query, run) {
      const table = await connection.query(query.sql(run));
      return { rows: () => table.toArray().map((row) => row.toJSON()) };
    },
  };
}
