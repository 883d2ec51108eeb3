// One device, from its opening to its first failure. WebGPU skips a command that fails and reports
// it later, so no read counts as arrived until every command before it is known to have run.
import { messageOf } from "../../error.ts";
import type { Offer } from "./adapter.ts";
import { Commands, type Pipeline, USAGE } from "./commands.ts";
import { tracked } from "./dawn.ts";
import { RoundTrip } from "./round_trip.ts";

const SCOPES: GPUErrorFilter[] = ["validation", "internal", "out-of-memory"];
const COMPUTE_STAGE = 4;
const MAP_READ = 1;
// Most results fit a small buffer, and some browsers copy all that is mapped.
const LEAST_STAGING_BYTES = 256 << 10;

/** Something that the core polls for. */
export interface Awaited<T> {
  value?: T;
}

export interface Read {
  buffer: GPUBuffer;
  offset: number;
  bytes: number;
}

export interface SessionEvents {
  onSettled(): void;
  onFailure(why: string, outOfMemory: boolean): void;
}

export class Session {
  readonly offer: Offer;
  /** Why the device is of no further use. */
  failure: string | null = null;
  bytesInUse = 0;
  readonly roundTrip = new RoundTrip(() => this.#travel());
  readonly #device: GPUDevice;
  readonly #events: SessionEvents;
  readonly #commands: Commands;
  #staging: GPUBuffer | null = null;
  #watching = false;
  #checked: Promise<unknown> = Promise.resolve();

  constructor(device: GPUDevice, offer: Offer, events: SessionEvents) {
    this.offer = offer;
    this.#device = device;
    this.#events = events;
    this.#watch();
    this.#commands = new Commands(device);
    void device.lost.then((lost) => this.#fail(`the device was lost (${lost.message.trim()})`));
  }

  /** Does nothing once the device has failed, and never throws. */
  record(give: (commands: Commands) => void): void {
    if (this.failure !== null) return;
    try {
      this.#watch();
      give(this.#commands);
    } catch (error) {
      this.#fail(messageOf(error));
    }
  }

  allocate(size: number): GPUBuffer | undefined {
    let buffer: GPUBuffer | undefined;
    this.record(() => {
      const usage = USAGE.storage | USAGE.copyFrom | USAGE.copyTo;
      buffer = this.#device.createBuffer({ size, usage });
      this.bytesInUse += size;
    });
    return buffer;
  }

  release(buffer: GPUBuffer): void {
    this.bytesInUse -= buffer.size;
    this.record((commands) => commands.release(buffer));
  }

  compile(code: string, writable: Uint8Array): Awaited<Pipeline> {
    return this.#await(async () => {
      const device = this.#device;
      // Spelled out, because a layout that is inferred leaves out the bindings not in use.
      const types = Array.from(writable, (w): GPUBufferBindingType =>
        w ? "storage" : "read-only-storage",
      );
      const entries = [...types, "uniform" as const].map((type, binding) => ({
        binding,
        visibility: COMPUTE_STAGE,
        buffer: { type },
      }));
      const layout = device.createBindGroupLayout({ entries });
      const module = device.createShaderModule({ code });
      const pipeline = device.createComputePipelineAsync({
        layout: device.createPipelineLayout({ bindGroupLayouts: [layout] }),
        compute: { module, entryPoint: "sluice_kernel" },
      });
      // The scope's message names the line at fault, and the pipeline's does not.
      await Promise.allSettled([this.#check(), pipeline]);
      return { layout, compute: await pipeline };
    });
  }

  /** Starts the commands so far, and then reads these bytes, back to back. */
  send(reads: Read[]): Awaited<Uint8Array> {
    return this.#await(() => this.#read(reads));
  }

  close(): void {
    this.failure ??= "the device was closed";
    this.#device.destroy();
    void tracked(this.#device.lost);
  }

  async #travel(): Promise<void> {
    if (this.failure !== null) return;
    await tracked(this.#read([])).catch((error: unknown) => this.#fail(messageOf(error)));
  }

  async #read(reads: Read[]): Promise<Uint8Array> {
    this.#watch();
    const total = reads.reduce((sum, read) => sum + read.bytes, 0);
    const staging = this.#takeStaging(total);
    // Without reads, a word is touched so that the mapping still waits for the batch.
    if (total === 0) this.#commands.clear(staging, 4);
    let at = 0;
    for (const { buffer, offset, bytes } of reads) {
      this.#commands.copy(staging, at, buffer, offset, bytes);
      at += bytes;
    }
    this.#commands.submit();
    const mapped = staging.mapAsync(MAP_READ, 0, Math.max(total, 4));
    await Promise.allSettled([mapped, this.#check()]);
    await mapped;
    const bytes = new Uint8Array(staging.getMappedRange(0, Math.max(total, 4)), 0, total).slice();
    staging.unmap();
    this.#staging?.destroy();
    this.#staging = staging;
    return bytes;
  }

  // A read that was abandoned still has its buffer.
  #takeStaging(bytes: number): GPUBuffer {
    const spare = this.#staging;
    this.#staging = null;
    if (spare !== null && spare.size >= bytes) return spare;
    spare?.destroy();
    const size = Math.max(bytes, LEAST_STAGING_BYTES);
    return this.#device.createBuffer({ size, usage: USAGE.mapRead | USAGE.copyTo });
  }

  #await<T>(start: () => Promise<T>): Awaited<T> {
    const awaited: Awaited<T> = {};
    this.record(() => {
      tracked(start()).then(
        (value) => {
          awaited.value = value;
          this.#events.onSettled();
        },
        (error: unknown) => this.#fail(messageOf(error)),
      );
    });
    return awaited;
  }

  #watch(): void {
    if (this.#watching) return;
    this.#watching = true;
    for (const scope of SCOPES) this.#device.pushErrorScope(scope);
  }

  // Ends when every command so far has been checked.
  #check(): Promise<unknown> {
    this.#watching = false;
    const verdicts = SCOPES.toReversed().map(async (scope) => {
      const error = await this.#device.popErrorScope().catch((thrown: unknown) => thrown as Error);
      if (error !== null) this.#fail(error.message.trim(), scope === "out-of-memory");
    });
    return (this.#checked = Promise.all([this.#checked, ...verdicts]).then(() => undefined));
  }

  #fail(why: string, outOfMemory = false): void {
    if (this.failure !== null) return;
    this.failure = why;
    this.#events.onFailure(why, outOfMemory);
    this.#device.destroy();
  }
}
