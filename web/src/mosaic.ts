// Runs Mosaic and vgplot on Sluice. Their types are described here, so that neither is a dependency.
import { IdleWork } from "./idle_work.ts";
import { Sluice } from "./sluice.ts";
import type { Options } from "./types.ts";

/** A connection, or the options to open one with on the first query. */
export type Database = Sluice | Promise<Sluice> | Options;

export interface RequestOptions {
  signal?: AbortSignal;
}

export class SluiceConnector {
  readonly #database: Database;
  readonly #indexes = new IdleWork();
  #opened: Promise<Sluice> | undefined;

  constructor(database: Database = {}) {
    this.#database = database;
  }

  /** The connection, such as to `load` a File or an array of objects. */
  getSluice(): Promise<Sluice> {
    const given = this.#database;
    return (this.#opened ??=
      "query" in given || "then" in given ? Promise.resolve(given) : Sluice.create(given));
  }

  query(request: { type: "arrow"; sql: string }, options?: RequestOptions): Promise<Uint8Array>;
  query(request: { type: "exec"; sql: string }, options?: RequestOptions): Promise<void>;
  async query(
    { type, sql }: { type: string; sql: string },
    { signal }: RequestOptions = {},
  ): Promise<unknown> {
    const db = await this.getSluice();
    const result = await this.#indexes.pauseFor(() => db.query(sql, [], { signal }));
    return type === "exec" ? undefined : result.toIPC();
  }

  /** @internal */
  async buildIndex(sql: string): Promise<void> {
    const db = await this.getSluice();
    await this.#indexes.add((signal) => db.query(sql, [], { signal }));
  }
}

/** Mosaic's record of one pre-aggregated table. */
interface Index {
  result?: Promise<unknown> | null;
}

export interface Coordinator {
  databaseConnector(connector?: SluiceConnector): unknown;
  exec(statements: never): Promise<unknown>;
  readonly preaggregator: { request(...args: never[]): unknown };
}

const patched = new WeakSet<Coordinator>();

/**
 * Mosaic holds every query back while it builds an index. Here a build takes the engine's idle time
 * instead, and until it ends Mosaic is told that there is no index, and so scans.
 */
function buildIndexesAside(coordinator: Coordinator): void {
  const { preaggregator } = coordinator;
  const request = preaggregator.request.bind(preaggregator);
  const exec = coordinator.exec.bind(coordinator);
  const building = new Set<Promise<unknown>>();
  preaggregator.request = (...args) => {
    const connector = coordinator.databaseConnector();
    if (!(connector instanceof SluiceConnector)) return request(...args);
    coordinator.exec = (statements: unknown[]) => {
      const built = connector
        .buildIndex(statements.join(";\n"))
        .finally(() => building.delete(built));
      building.add(built);
      return built;
    };
    try {
      const index = request(...args) as Index | null;
      return index?.result && building.has(index.result) ? null : index;
    } finally {
      coordinator.exec = exec;
    }
  };
}

/** `connectSluice(vg.coordinator())` takes the place of setting a DuckDB connector. */
export function connectSluice(coordinator: Coordinator, database?: Database): SluiceConnector {
  const connector = new SluiceConnector(database);
  coordinator.databaseConnector(connector);
  if (!patched.has(coordinator)) buildIndexesAside(coordinator);
  patched.add(coordinator);
  return connector;
}
