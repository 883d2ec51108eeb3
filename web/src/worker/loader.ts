// Tables that come from the page, and the files that a FROM clause names.
import type { Calls, Settings } from "../protocol.ts";
import type { LoadedTable, Progress } from "../types.ts";
import { wireForLocation } from "../wire_source.ts";
import type { Core, CoreEvent } from "./core.ts";
import { failureOf, isCrash } from "./failure.ts";
import { readSource } from "./load/read_source.ts";
import type { LoadContext } from "./sink.ts";
import { TableBuilder } from "./table_builder.ts";
import { nextTurn } from "./turns.ts";

async function pause(signal: AbortSignal): Promise<void> {
  await nextTurn();
  signal.throwIfAborted();
}

export class Loader {
  readonly #core: Core;
  readonly #settings: Settings;
  #fetch: AbortController | null = null;

  constructor(core: Core, settings: Settings) {
    this.#core = core;
    this.#settings = settings;
  }

  /** Whether a statement waits for a file. */
  get isFetching(): boolean {
    return this.#fetch !== null;
  }

  load(
    { name, source, format, csv, schema, appends }: Calls["load"]["args"],
    signal: AbortSignal,
    report: (progress: Progress) => void,
  ): Promise<LoadedTable> {
    return TableBuilder.with(this.#core, async (sink) => {
      await readSource(source, { ...this.#context(signal), sink, format, csv, schema, report });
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

  async fetch({ format, locations, options }: CoreEvent & { type: "fetch" }): Promise<void> {
    const { signal } = (this.#fetch = new AbortController());
    try {
      await TableBuilder.with(this.#core, async (sink) => {
        const reading = {
          sink,
          format: format ?? undefined,
          csv: options,
          report: () => undefined,
        };
        for (const location of locations) {
          const source = wireForLocation(location, this.#settings.base);
          await readSource(source, { ...this.#context(signal), ...reading });
        }
        await pause(signal);
        sink.deliver();
      });
    } catch (error) {
      if (isCrash(error)) throw error;
      const { kind, message } = failureOf(error);
      if (!signal.aborted) this.#core.call("deliver_error", kind, message);
    }
    if (!signal.aborted) this.#fetch = null;
  }

  /** Ends a fetch whose statement has been cancelled. */
  dropUnwantedFetch(): void {
    if (this.#fetch === null || this.#core.call("awaited_fetch") !== 0) return;
    this.#fetch.abort();
    this.#fetch = null;
  }

  #context(signal: AbortSignal): Pick<LoadContext, "signal" | "pause" | "parquetUrl"> {
    return { signal, pause: () => pause(signal), parquetUrl: this.#settings.assets.parquet };
  }
}
