// A page's calls to its worker.
import { messageOf, SluiceError } from "./error.ts";
import type { Call, Calls, Method, ToPage, ToWorker } from "./protocol.ts";
import { spawnWorker, type WorkerPort } from "./spawn.ts";

export interface CallOptions<Event> {
  signal?: AbortSignal;
  onEvent?: (event: Event) => void;
  transfer?: Transferable[];
  /** If so, it may have taken effect before an abort arrives, so the worker says how it ended. */
  mayWrite?: boolean;
}

interface OpenCall {
  resolve(value: unknown): void;
  reject(reason: unknown): void;
  onEvent?: (event: never) => void;
  signal?: AbortSignal;
  stopListening(): void;
}

export class Channel {
  readonly #port: WorkerPort = spawnWorker((message) => this.#receive(message));
  readonly #onNotice: (message: string) => void;
  readonly #open = new Map<number, OpenCall>();
  #outbox: ToWorker[] = [];
  #transfer: Transferable[] = [];
  #lastId = 0;
  #whyClosed: string | null = null;

  constructor(onNotice: (message: string) => void) {
    this.#onNotice = onNotice;
  }

  call<M extends Method>(
    method: M,
    args: Calls[M]["args"],
    { signal, onEvent, transfer = [], mayWrite }: CallOptions<Calls[M]["event"]> = {},
  ): Promise<Calls[M]["value"]> {
    return new Promise((resolve, reject) => {
      if (this.#whyClosed !== null) throw new SluiceError("closed", this.#whyClosed);
      signal?.throwIfAborted();
      const id = ++this.#lastId;
      const abort = (): void => {
        if (!mayWrite) this.#take(id)?.reject(signal?.reason);
        this.#send({ id, method: "abort" }, []);
      };
      signal?.addEventListener("abort", abort);
      const stopListening = (): void => signal?.removeEventListener("abort", abort);
      this.#open.set(id, { resolve, reject, onEvent, signal, stopListening });
      this.#port.hold(true);
      this.#send({ id, method, args } as Call, transfer);
    });
  }

  async close(): Promise<void> {
    // An idle worker lets go of its GPU first. A busy one might not answer for seconds.
    const idle = this.#whyClosed === null && this.#open.size === 0;
    const released = idle ? this.call("close", {}).catch(() => null) : null;
    this.#whyClosed ??= "the connection is closed";
    await released;
    await this.#end(this.#whyClosed);
  }

  #end(why: string): Promise<void> {
    this.#whyClosed = why;
    for (const id of [...this.#open.keys()]) this.#take(id)?.reject(new SluiceError("closed", why));
    return this.#port.terminate();
  }

  // What is sent in one tick travels together, so that its queries can share a scan.
  #send(message: ToWorker, transfer: Transferable[]): void {
    if (this.#outbox.length === 0) queueMicrotask(() => this.#flush());
    this.#outbox.push(message);
    for (const item of transfer) this.#transfer.push(item);
  }

  #flush(): void {
    const [messages, transfer] = [this.#outbox, this.#transfer];
    this.#outbox = [];
    this.#transfer = [];
    try {
      this.#port.post(messages, transfer);
    } catch (error) {
      const failure = new SluiceError("memory", `could not reach the worker: ${messageOf(error)}`);
      for (const { id } of messages) this.#take(id)?.reject(failure);
    }
  }

  #take(id: number): OpenCall | undefined {
    const call = this.#open.get(id);
    call?.stopListening();
    this.#open.delete(id);
    // A late answer must not let Node end under a `close` that is awaited.
    if (this.#open.size === 0 && this.#whyClosed === null) this.#port.hold(false);
    return call;
  }

  #receive(message: ToPage): void {
    switch (message.type) {
      case "value":
        return this.#take(message.id)?.resolve(message.value);
      case "error": {
        const call = this.#take(message.id);
        const { kind, message: text } = message;
        return call?.reject(
          call.signal?.aborted ? call.signal.reason : new SluiceError(kind, text),
        );
      }
      case "event": {
        const call = this.#open.get(message.id);
        return call?.signal?.aborted ? undefined : call?.onEvent?.(message.event as never);
      }
      case "notice":
        return this.#onNotice(message.message);
      case "crash":
        return void this.#end(`the engine's worker has failed: ${message.message}`);
    }
  }
}
