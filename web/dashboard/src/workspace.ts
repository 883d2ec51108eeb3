import { Sluice, type Options } from "sluice";

import type { Dataset, Loading } from "./data/dataset.ts";
import { loadFlights } from "./data/flights.ts";
import { loadOwnFile } from "./data/own-file.ts";
import type { EnginePanel } from "./engine-panel.ts";

export type Backend = NonNullable<Options["backend"]>;

export interface Choice {
  backend: Backend;
  /** A number of copies of the flights, or the visitor's file. */
  source: number | File;
}

/** Owns the engine, which holds one dataset at a time. Calls must not overlap. */
export class Workspace {
  readonly #panel: EnginePanel;
  #engine: { db: Sluice; backend: Backend } | null = null;

  constructor(panel: EnginePanel) {
    this.#panel = panel;
  }

  async open({ backend, source }: Choice, loading: Loading): Promise<[Sluice, Dataset]> {
    loading.report("Starting the engine");
    const db = await this.#engineOn(backend);
    // Dropped first, since two large tables may not fit together.
    await db.query("drop table if exists flights; drop table if exists data");
    const dataset = await (source instanceof File
      ? loadOwnFile(db, source, loading)
      : loadFlights(db, source, loading));
    return [db, dataset];
  }

  /** An engine keeps the back end that it starts with, so a change means a new one. */
  async #engineOn(backend: Backend): Promise<Sluice> {
    if (this.#engine?.backend === backend) return this.#engine.db;
    const db = await Sluice.create({ backend, onNotice: (note) => this.#panel.addNote(note) });
    await this.#engine?.db.close();
    this.#engine = { db, backend };
    this.#panel.showEngine(db.info);
    return db;
  }
}
