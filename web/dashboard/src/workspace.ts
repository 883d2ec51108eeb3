import { Sluice, type CsvOptions, type Info, type Options } from "sluice";
import { switchBackend } from "sluice/internals";

import { ChangedTables } from "./data/changed-tables.ts";
import type { Dataset, Loading } from "./data/dataset.ts";
import { loadFlights } from "./data/flights.ts";
import { loadOwnFile } from "./data/own-file.ts";
import type { EnginePanel } from "./engine-panel.ts";

export type Backend = NonNullable<Options["backend"]>;

/** A number of copies of the flights, or the visitor's file. */
export type Source = number | { file: File; csv: CsvOptions };

export interface Choice {
  backend: Backend;
  source: Source;
}

/**
 * Owns the one engine, which lasts as long as the page, and so do the visitor's tables. What fails
 * here changes nothing. Calls must not overlap.
 */
export class Workspace {
  readonly changes = new ChangedTables();
  readonly #panel: EnginePanel;
  readonly #onKept: (table: string, copy: string) => void;
  #engine: { db: Sluice; info: Info } | null = null;
  #backend: Backend = "auto";
  #held: { source: Source; dataset: Dataset } | null = null;

  /** `onKept` hears where a table that the visitor had changed went, when it was replaced. */
  constructor(panel: EnginePanel, onKept: (table: string, copy: string) => void) {
    this.#panel = panel;
    this.#onKept = onKept;
  }

  get backend(): Backend {
    return this.#backend;
  }

  /** What it holds, and so can open without reading anything. */
  get source(): Source | undefined {
    return this.#held?.source;
  }

  async open({ backend, source }: Choice, loading: Loading): Promise<[Sluice, Dataset]> {
    loading.report("Starting the engine");
    const engine = (this.#engine ??= await this.#start());
    const { db } = engine;
    if (backend !== this.#backend) {
      engine.info = await switchBackend(db, backend);
      this.#backend = backend;
      this.#panel.showEngine(engine.info);
    }
    if (source !== this.#held?.source) {
      // This also clears the notes about the last file.
      this.#panel.showEngine(engine.info);
      this.#held = { source, dataset: await this.#load(db, source, loading) };
    }
    return [db, await recounted(db, this.#held.dataset)];
  }

  async #start(): Promise<{ db: Sluice; info: Info }> {
    const db = await Sluice.create({ onNotice: (note) => this.#panel.addNote(note) });
    return { db, info: db.info };
  }

  async #load(db: Sluice, source: Source, loading: Loading): Promise<Dataset> {
    const [dataset, copy] = await (typeof source === "number"
      ? this.changes.replacing(db, "flights", () => loadFlights(db, source, loading))
      : this.changes.replacing(db, "data", () =>
          loadOwnFile(db, source.file, source.csv, loading),
        ));
    if (copy) this.#onKept(dataset.table, copy);
    return dataset;
  }
}

/** The visitor may have added rows, or dropped the table, which the charts will then report. */
function recounted(db: Sluice, dataset: Dataset): Promise<Dataset> {
  return db.query(`select count(*) as n from ${dataset.table}`).then(
    (result) => ({ ...dataset, rows: Number(result.toArray()[0]?.n) }),
    () => dataset,
  );
}
