// Answers a statement that waits for a file: one that FROM names, or one of COPY, EXPORT or IMPORT.
import type { Settings } from "../protocol.ts";
import { type WireFile, wireForLocation } from "../wire_source.ts";
import type { Core, FileRequest } from "./core.ts";
import { failureOf, isCrash } from "./failure.ts";
import { openContents } from "./load/contents.ts";
import type { ParquetFile } from "./load/parquet_file.ts";
import { ParquetModule } from "./load/parquet_module.ts";
import { naming, openIfParquet, readSource } from "./load/read_source.ts";
import { commitExport, pendingScripts, writePrivateFile } from "./private_files.ts";
import type { LoadContext } from "./sink.ts";
import { TableBuilder } from "./table_builder.ts";
import { pause } from "./turns.ts";

type Of<Type> = FileRequest & { type: Type };
type Context = LoadContext & { sink: TableBuilder };

interface OpenFile {
  source: WireFile;
  file: ParquetFile;
  /** Ends its downloads. */
  abort: AbortController;
}

export class FileRequests {
  readonly #core: Core;
  readonly #settings: Settings;
  readonly #open = new Map<number, OpenFile>();
  #handles = 0;
  #pending: AbortController | null = null;

  constructor(core: Core, settings: Settings) {
    this.#core = core;
    this.#settings = settings;
  }

  get isAwaited(): boolean {
    return this.#pending !== null;
  }

  readonly imports = {
    host_close_file: (handle = 0) => {
      this.#open.get(handle)?.abort.abort();
      this.#open.delete(handle);
    },
    host_random: () => crypto.getRandomValues(new Int32Array(1))[0],
  };

  async answer(request: FileRequest): Promise<void> {
    const abort = (this.#pending = new AbortController());
    const { signal } = abort;
    try {
      await TableBuilder.with(this.#core, (sink) =>
        this.#answer(request, abort, {
          sink,
          format: undefined,
          csv: {},
          signal,
          report: () => undefined,
          pause: () => pause(signal),
          parquet: this.#settings.assets.parquet,
        }),
      );
    } catch (error) {
      if (isCrash(error)) throw error;
      const { kind, message } = failureOf(error);
      if (!signal.aborted) this.#core.call("deliver_error", kind, message);
    }
    if (this.#pending === abort) this.#pending = null;
  }

  /** Ends a request whose statement has been cancelled. */
  dropUnwanted(): void {
    if (this.#pending === null || this.#core.call("awaited_fetch") !== 0) return;
    this.#pending.abort();
    this.#pending = null;
  }

  async #answer(request: FileRequest, abort: AbortController, context: Context): Promise<void> {
    if (request.type === "fetch") return this.#fetch(request, abort, context);
    if (request.type === "read") return this.#read(request, context);
    let texts: string[] = [];
    if (request.type === "write") await this.#write(request, context.signal);
    if (request.type === "commitExport") await commitExport(request.folder, request.scripts);
    if (request.type === "readExport") texts = await this.#scriptsIn(request.folder, context);
    await context.pause();
    this.#core.call("deliver_texts", texts);
  }

  async #fetch(request: Of<"fetch">, abort: AbortController, plain: Context): Promise<void> {
    const context = { ...plain, format: request.format ?? undefined, csv: request.options };
    const sources = request.locations.map((each) => wireForLocation(each, this.#settings.base));
    const [source] = sources;
    const file = source && sources.length === 1 && (await openIfParquet(source, context));
    if (file && file.hasRows) {
      await context.pause();
      file.addOutline(context);
      this.#open.set(++this.#handles, { source, file, abort });
      return context.sink.deliver(this.#handles);
    }
    for (const each of sources) await readSource(each, context);
    await context.pause();
    context.sink.deliver();
  }

  async #read({ handle, parts, columns }: Of<"read">, context: Context): Promise<void> {
    const { source, file } = this.#open.get(handle) as OpenFile;
    await naming(source, context, () => file.addParts(parts, columns, context));
    await context.pause();
    context.sink.deliver();
  }

  async #write({ path, format, pointer, length }: Of<"write">, signal: AbortSignal): Promise<void> {
    const image = this.#core.read(pointer, length);
    const module = await ParquetModule.load(this.#settings.assets.parquet);
    await writePrivateFile(path, new Blob(module.writeFile(image, format)), signal);
  }

  async #scriptsIn(folder: string, context: Context): Promise<string[]> {
    const pending = folder.startsWith("opfs://") && (await pendingScripts(folder));
    if (pending) return [pending.schema, pending.load];
    const textOf = (name: string) => {
      const source = wireForLocation(`${folder}/${name}`, this.#settings.base);
      return naming(source, context, async () => {
        const contents = await openContents(source, context);
        return new TextDecoder().decode(await contents.read(0, contents.size));
      });
    };
    return Promise.all(["schema.sql", "load.sql"].map(textOf));
  }
}
