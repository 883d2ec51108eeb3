// Tables that come from the page.
import type { Calls, Settings } from "../protocol.ts";
import type { LoadedTable, Progress } from "../types.ts";
import type { Core } from "./core.ts";
import { readSource } from "./load/read_source.ts";
import { TableBuilder } from "./table_builder.ts";
import { pause } from "./turns.ts";

export class Loader {
  readonly #core: Core;
  readonly #settings: Settings;

  constructor(core: Core, settings: Settings) {
    this.#core = core;
    this.#settings = settings;
  }

  load(
    { name, source, format, csv, schema, appends }: Calls["load"]["args"],
    signal: AbortSignal,
    report: (progress: Progress) => void,
  ): Promise<LoadedTable> {
    return TableBuilder.with(this.#core, async (sink) => {
      await readSource(source, {
        signal,
        pause: () => pause(signal),
        parquet: this.#settings.assets.parquet,
        sink,
        format,
        csv,
        schema,
        report,
      });
      await pause(signal);
      return appends ? sink.append(name) : sink.store(name, schema);
    });
  }

  repeat({ name, from, copies }: Calls["repeat"]["args"]): Promise<LoadedTable> {
    return TableBuilder.with(this.#core, (builder) => {
      for (let copy = 0; copy < copies; ++copy) builder.addTable(from);
      return Promise.resolve(builder.store(name));
    });
  }
}
