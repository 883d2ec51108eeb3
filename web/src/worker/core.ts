// A C++ module, as functions that take values and throw errors. By default it is the core, of
// `web/native/exports.cpp`.
import { type ErrorKind, messageOf, SluiceError } from "../error.ts";
import { inNode, workerScript } from "../platform.ts";
import type { CliffPoint, ModuleFiles, WireResult } from "../protocol.ts";
import type { Format, LoadedTable } from "../types.ts";
import type { ExportScripts } from "./private_files.ts";
import type { Heap } from "./sink.ts";
import { zoneImports } from "./zones.ts";

interface Notice {
  type: "notice";
  message: string;
}

interface Progress {
  type: "progress";
  done: number;
  total: number;
}

/** What a statement waits for. */
export type FileRequest =
  | {
      type: "fetch";
      format: Format | null;
      locations: string[];
      options: Record<string, string>;
    }
  | { type: "read"; handle: number; parts: number[]; columns: number[] }
  | { type: "write"; path: string; format: number[]; pointer: number; length: number }
  | { type: "commitExport"; folder: string; scripts: ExportScripts }
  | { type: "readExport"; folder: string };

export type CoreEvent =
  | ({ type: "result"; ticket: number } & Omit<WireResult, "rows">)
  | { type: "failed"; ticket: number; kind: ErrorKind; message: string }
  | ({ type: "table" } & LoadedTable)
  | FileRequest
  | { type: "labCount"; ticket: number; total: number; point: CliffPoint }
  | { type: "labEnded"; ticket: number };

type CoreExport =
  | "open"
  | "submit"
  | "start_lab"
  | "cancel"
  | "step"
  | "wait"
  | "result_schema"
  | "result_batch"
  | "builder_new"
  | "builder_delete"
  | "add_arrow"
  | "add_text"
  | "add_image"
  | "add_table"
  | "store"
  | "append"
  | "awaited_fetch"
  | "deliver"
  | "deliver_texts"
  | "deliver_error"
  | "forget_gpu"
  | "switch_to"
  | "look_for_gpu"
  | "bytes_in_use";

/** A string goes as text. Bytes or a list go as two arguments: their address and their length. */
type Argument = number | string | Uint8Array | readonly (number | string | null)[];
export type Imports = Record<string, (...words: number[]) => unknown>;

type Module<Export extends string> = Record<`_sluice_${Export}`, (...args: number[]) => number> & {
  wasmMemory: WebAssembly.Memory;
  _malloc(bytes: number): number;
  _free(pointer: number): void;
};

interface Glue<Export extends string> {
  default(settings: object): Promise<Module<Export>>;
}
type Instantiated = (instance: WebAssembly.Instance, module: WebAssembly.Module) => void;

function named<T>(url: string, loading: Promise<T>): Promise<T> {
  return loading.catch((error: unknown) => {
    throw new SluiceError("file", `${url} did not load: ${messageOf(error)}`);
  });
}

async function compile(url: string): Promise<WebAssembly.Module> {
  if (inNode()) {
    const files = process.getBuiltinModule("node:fs/promises");
    return WebAssembly.compile(await files.readFile(new URL(url)));
  }
  const response = await fetch(url);
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  // Only a streamed module is cached compiled, but streaming insists on this type.
  return response.headers.get("Content-Type") === "application/wasm"
    ? WebAssembly.compileStreaming(response)
    : WebAssembly.compile(await response.arrayBuffer());
}

const modules = new Map<string, WebAssembly.Module>();

async function compileOnce(url: string): Promise<WebAssembly.Module> {
  const module = modules.get(url) ?? (await compile(url));
  modules.set(url, module);
  return module;
}

const encoder = new TextEncoder();
const decoder = new TextDecoder();

export class Core<Export extends string = CoreExport, Event = CoreEvent> implements Heap {
  readonly #onNotice: (message: string) => void;
  /** Hears progress at once. Other events wait for `takeEvents`, as the core is not reentrant. */
  onProgress: ((done: number, total: number) => void) | null = null;
  #module!: Module<Export>;
  #view = new Uint8Array(0);
  #events: Event[] = [];
  #failure: SluiceError | null = null;

  /** Notices are heard at once too, whichever call makes them. */
  constructor(onNotice: (message: string) => void) {
    this.#onNotice = onNotice;
  }

  async start(assets: ModuleFiles, threads: number, imports: Imports): Promise<void> {
    const [glue, compiled] = await Promise.all([
      named(assets.script, import(/* @vite-ignore */ assets.script) as Promise<Glue<Export>>),
      named(assets.wasm, compileOnce(assets.wasm)),
    ]);
    const started = glue.default({
      host: { ...imports, ...this.#ownImports() },
      poolSize: threads - 1,
      instantiateWasm: (given: WebAssembly.Imports, done: Instantiated) =>
        done(new WebAssembly.Instance(compiled, given), compiled),
      // Node finds the script by itself, and would take a URL for a path.
      mainScriptUrlOrBlob: inNode() || threads === 1 ? undefined : workerScript(assets.script),
    });
    this.#module = await named(assets.wasm, started);
  }

  call(name: Export, ...args: Argument[]): number {
    const held: number[] = [];
    try {
      const exported = this.#module[`_sluice_${name}`] as (...args: number[]) => number;
      const value = exported(...args.flatMap((a) => this.#pass(a, held)));
      const failure = this.#failure;
      this.#failure = null;
      if (failure !== null) throw failure;
      return value >>> 0;
    } finally {
      for (const pointer of held) this.free(pointer);
    }
  }

  takeEvents(): Event[] {
    return this.#events.splice(0);
  }

  allocate(bytes: number): number {
    const pointer = bytes < 2 ** 32 ? this.#module._malloc(Math.max(bytes, 1)) >>> 0 : 0;
    if (pointer !== 0) return pointer;
    throw new SluiceError("memory", `out of memory: there is no room for ${bytes} more bytes`);
  }

  free(pointer: number): void {
    this.#module._free(pointer);
  }

  bytes(): Uint8Array {
    const { buffer } = this.#module.wasmMemory;
    if (this.#view.buffer !== buffer) this.#view = new Uint8Array(buffer);
    return this.#view;
  }

  /** A copy, since many browser functions refuse a view of shared memory. */
  read(pointer: number, length: number): Uint8Array<ArrayBuffer> {
    return this.bytes().slice(pointer, pointer + length);
  }

  readText(pointer: number, length: number): string {
    return decoder.decode(this.read(pointer, length));
  }

  words(pointer: number, count: number): Uint32Array {
    return new Uint32Array(this.bytes().buffer, pointer, count);
  }

  #ownImports(): Imports {
    const terminated = (at: number): string => this.readText(at, this.bytes().indexOf(0, at) - at);
    return {
      ...zoneImports((pointer, length) => this.readText(pointer, length)),
      host_event: (json, length) => {
        const event = JSON.parse(this.readText(json, length)) as CoreEvent | Notice | Progress;
        if (event.type === "progress") this.onProgress?.(event.done, event.total);
        else if (event.type === "notice") this.#onNotice(event.message);
        else this.#events.push(event as Event);
      },
      host_reject: (ticket, kind, message) => {
        const failure = { kind: terminated(kind) as ErrorKind, message: terminated(message) };
        this.#events.push({ type: "failed", ticket, ...failure } as Event);
      },
      host_fail: (kind, message) => {
        this.#failure = new SluiceError(terminated(kind) as ErrorKind, terminated(message));
      },
    };
  }

  #pass(argument: Argument, held: number[]): number[] {
    if (typeof argument === "number") return [argument];
    if (typeof argument === "string") return [this.#passText(argument, held)];
    if (argument instanceof Uint8Array) {
      const pointer = this.allocate(argument.length);
      held.push(pointer);
      this.bytes().set(argument, pointer);
      return [pointer, argument.length];
    }
    const words = argument.map((item) =>
      typeof item === "string" ? this.#passText(item, held) : (item ?? 0),
    );
    const pointer = this.allocate(4 * words.length);
    held.push(pointer);
    this.words(pointer, words.length).set(words);
    return [pointer, words.length];
  }

  #passText(text: string, held: number[]): number {
    const utf8 = encoder.encode(text);
    const pointer = this.allocate(4 + utf8.length + 1);
    held.push(pointer);
    this.words(pointer, 1)[0] = utf8.length;
    this.bytes().set(utf8, pointer + 4);
    this.bytes()[pointer + 4 + utf8.length] = 0;
    return pointer;
  }
}
