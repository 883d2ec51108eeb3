// Answers a page's calls. The core does all the work on tables; this passes it along.
import { SluiceError } from "../error.ts";
import type { Call, Calls, Settings, ToPage } from "../protocol.ts";
import { Core, type CoreEvent } from "./core.ts";
import { failureOf, isCrash } from "./failure.ts";
import { FileRequests } from "./file_requests.ts";
import { Loader } from "./loader.ts";
import { Pump } from "./pump.ts";
import { readResult } from "./read_result.ts";
import { Gpu } from "./webgpu/gpu.ts";

export type Post = (message: ToPage, transfer?: Transferable[]) => void;

export class Engine {
  readonly #post: Post;
  readonly #core: Core;
  readonly #gpu: Gpu;
  readonly #loader: Loader;
  readonly #files: FileRequests;
  readonly #pump: Pump;
  /** The calls that are not in the core's hands, or not yet. */
  readonly #aborts = new Map<number, AbortController>();

  constructor(settings: Settings, post: Post) {
    this.#post = post;
    const notify = (message: string): void => post({ type: "notice", message });
    this.#core = new Core(notify);
    this.#gpu = new Gpu(this.#core, settings, { wake: () => this.#pump.wake(), notify });
    this.#loader = new Loader(this.#core, settings);
    this.#files = new FileRequests(this.#core, settings);
    this.#pump = new Pump({
      core: this.#core,
      gpu: this.#gpu,
      files: this.#files,
      onEvent: (event) => this.#handle(event),
      onFailure: (error) => this.#crash(error),
    });
  }

  /** Ends in a value or an error for the page. A query's comes later, from the pump. */
  async answer(call: Call): Promise<void> {
    const { id } = call;
    try {
      if (call.method === "query") {
        const { sql, parameters, single } = call.args;
        this.#core.call("submit", id, sql, parameters.flat(), Number(single));
        this.#pump.wake();
        return;
      }
      const abort = new AbortController();
      this.#aborts.set(id, abort);
      const value = await this.#run(call, abort.signal);
      if (value !== undefined) this.#post({ type: "value", id, value });
    } catch (error) {
      this.#fail(id, error);
    } finally {
      this.#aborts.delete(id);
    }
  }

  abort(id: number): void {
    const own = this.#aborts.get(id);
    own?.abort();
    this.#core.call("cancel", id);
    // The page ignores this if the statement has already had its answer.
    if (!own) this.#fail(id, new SluiceError("closed", "the call was aborted"));
    this.#files.dropUnwanted();
    this.#pump.wake();
  }

  async #run(call: Exclude<Call, { method: "query" }>, signal: AbortSignal): Promise<unknown> {
    const { id } = call;
    switch (call.method) {
      case "open":
        return this.#open(call.args);
      case "backend":
        return this.#gpu.switchTo(call.args.backend);
      case "load":
        return this.#loader.load(call.args, signal, (event) =>
          this.#post({ type: "event", id, event }),
        );
      case "repeat":
        return this.#loader.repeat(call.args);
      case "cliff":
        await this.#gpu.openAny();
        signal.throwIfAborted();
        this.#core.call("start_lab", id);
        this.#pump.wake();
        return undefined;
      case "memory":
        return {
          used: this.#core.call("bytes_in_use"),
          reserved: this.#core.bytes().length,
          gpu: this.#gpu.bytesInUse,
        };
      case "close":
        this.#gpu.close();
        return null;
    }
  }

  async #open(settings: Settings): Promise<Calls["open"]["value"]> {
    const { backend, policy, threads, memoryLimit } = settings;
    const [found] = await Promise.all([
      this.#gpu.start(),
      this.#core.start(settings.assets.core, threads, {
        ...this.#gpu.imports(),
        ...this.#files.imports,
      }),
    ]);
    this.#core.call("open", backend, policy, threads, memoryLimit ?? -1);
    return found;
  }

  #handle(event: CoreEvent): void {
    switch (event.type) {
      case "result":
        return this.#sendResult(event);
      case "failed":
        return this.#fail(event.ticket, new SluiceError(event.kind, event.message));
      case "fetch":
      case "read":
      case "write":
      case "commitExport":
      case "readExport":
        return void this.#files.answer(event).then(
          () => this.#pump.wake(),
          (error: unknown) => this.#crash(error),
        );
      case "labCount":
        return this.#post({ type: "event", id: event.ticket, event });
      case "labEnded":
        return this.#post({ type: "value", id: event.ticket, value: { gpu: this.#gpu.identity } });
    }
  }

  #sendResult(event: CoreEvent & { type: "result" }): void {
    const { ticket: id, columns, numRows, route, explanation } = event;
    const core = this.#core;
    try {
      const next = (): number => core.call("result_batch");
      const { rows, transfer } = readResult(core, core.call("result_schema"), next);
      const value = { columns, numRows, route, explanation, rows };
      this.#post({ type: "value", id, value }, transfer);
    } catch (error) {
      this.#fail(id, error);
    }
  }

  #fail(id: number, error: unknown): void {
    if (isCrash(error)) this.#crash(error);
    else this.#post({ type: "error", id, ...failureOf(error) });
  }

  #crash(error: unknown): void {
    this.#post({ type: "crash", message: failureOf(error).message });
  }
}
