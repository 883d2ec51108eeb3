// Runs Mosaic and vgplot on Sluice. Their types are described here, so that neither is a dependency.
import { Sluice } from "./sluice.ts";
import type { Options } from "./types.ts";

/** A connection, or the options to open one with on the first query. */
export type Database = Sluice | Promise<Sluice> | Options;

export interface RequestOptions {
  signal?: AbortSignal;
}

export class SluiceConnector {
  readonly #database: Database;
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
    const result = await db.query(sql, [], { signal });
    return type === "exec" ? undefined : result.toIPC();
  }
}

export interface Coordinator {
  databaseConnector(connector: SluiceConnector): unknown;
  readonly preaggregator: { enabled: boolean };
}

/**
 * `connectSluice(vg.coordinator())` takes the place of setting a DuckDB connector. It also turns
 * pre-aggregation off, which needs schemas that Sluice lacks.
 */
export function connectSluice(coordinator: Coordinator, database?: Database): SluiceConnector {
  const connector = new SluiceConnector(database);
  coordinator.preaggregator.enabled = false;
  coordinator.databaseConnector(connector);
  return connector;
}
