// Keeps a device open for the core, and opens another when it fails.
import { messageOf, SluiceError } from "../../error.ts";
import type { Calls, Settings } from "../../protocol.ts";
import type { Core, Imports } from "../core.ts";
import { findAdapter, openDevice } from "./adapter.ts";
import { holdDawn, letGoOfDawn, tracked } from "./dawn.ts";
import { gpuImports, type GpuState } from "./imports.ts";
import { Session } from "./session.ts";

// A driver that has just been reset may offer no adapter for a while.
const RETRY_DELAYS_MS = [0, 100, 1000, 3000];
const LEAST_MEMORY_MIB = 64;
const BUSY_DELAY_MS = 5;
const IN_WORKER_THREAD =
  "Dawn would abort the process if this worker thread were terminated; the option device uses it anyway";

const sleep = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));
const whyNotSoftware = (name: string) => `${name} is software, which only backend: "webgpu" uses`;

interface Hooks {
  wake(): void;
  notify(message: string): void;
}

export class Gpu {
  readonly #core: Core;
  #backend: Settings["backend"];
  readonly #device: string;
  readonly #avoidsDawn: boolean;
  readonly #hooks: Hooks;
  readonly #state: GpuState = { session: null, whyNone: "", mostMemoryMib: 0, isAwaited: false };
  #isClosed = false;
  #lastFailure = "";
  #recovering: Promise<void> | null = null;
  /** Takes the place of the session as soon as the core can let go of that. */
  #successor: Session | string | null = null;

  constructor(core: Core, settings: Settings, hooks: Hooks) {
    this.#core = core;
    this.#backend = settings.backend;
    this.#device = settings.device;
    this.#avoidsDawn =
      settings.mayBeTerminated && settings.backend === "auto" && settings.device === "";
    this.#hooks = hooks;
  }

  /** Whether the last step ended in a wait for the device, which will wake the pump. */
  get isAwaited(): boolean {
    return this.#state.isAwaited;
  }

  get bytesInUse(): number {
    return this.#state.session?.bytesInUse ?? 0;
  }

  get identity(): Calls["cliff"]["value"]["gpu"] {
    const offer = this.#state.session?.offer;
    return offer === undefined ? null : { name: offer.name, software: offer.kind === "software" };
  }

  imports(): Imports {
    return gpuImports(this.#core, this.#state);
  }

  async start(): Promise<Calls["open"]["value"]> {
    if (this.#backend === "cpu") return this.#found();
    this.#adopt(await this.#open(this.#backend === "webgpu"));
    if (this.#state.session === null) {
      await letGoOfDawn();
      if (this.#device !== "") throw new SluiceError("backend", this.#state.whyNone);
    }
    return this.#found();
  }

  /** Waits for the statements in hand. If a forced device is absent, it changes nothing. */
  async switchTo(backend: Settings["backend"]): Promise<Calls["open"]["value"]> {
    await this.#recovering;
    if (backend !== "cpu" && !((this.#successor ?? this.#state.session) instanceof Session)) {
      const opened = await this.#open(backend === "webgpu");
      if (typeof opened === "string" && backend === "webgpu") {
        throw new SluiceError("backend", `webgpu is unavailable: ${opened}`);
      }
      this.#successor = opened;
    }
    while (this.#core.call("forget_gpu") === 0) await sleep(BUSY_DELAY_MS);
    this.#takeSuccessor();
    this.#backend = backend;
    this.#core.call("switch_to", backend);
    return this.#found();
  }

  /** For the lab, which also measures a device that queries leave alone. */
  async openAny(): Promise<void> {
    await this.#recovering;
    if (this.#state.session === null) this.#successor ??= await this.#open(true);
    this.#takeSuccessor();
  }

  /** False once closed, and while statements wait for a forced back end to be reopened. */
  beginStep(): boolean {
    if (this.#isClosed) return false;
    this.#state.isAwaited = false;
    this.#takeSuccessor();
    return this.#backend !== "webgpu" || this.#recovering === null;
  }

  /** Call when the core has nothing to do, so that no query's work is timed. */
  useIdleTime(): void {
    if (this.#backend === "auto") this.#state.session?.roundTrip.refine();
  }

  close(): void {
    if (this.#isClosed) return;
    this.#isClosed = true;
    this.#state.session?.close();
    void letGoOfDawn();
  }

  #found(): Calls["open"]["value"] {
    if (this.#backend === "cpu") return { gpu: null, whyNoGpu: null };
    const gpu = this.identity;
    if (gpu && (!gpu.software || this.#backend === "webgpu"))
      return { gpu: gpu.name, whyNoGpu: null };
    const why = gpu ? whyNotSoftware(gpu.name) : this.#state.whyNone;
    return { gpu: null, whyNoGpu: `Sluice uses no GPU: ${why}.` };
  }

  // A string says why there is none.
  async #open(takesSoftware: boolean): Promise<Session | string> {
    if (this.#avoidsDawn) return IN_WORKER_THREAD;
    if (this.#isClosed || !holdDawn()) return "the engine is closed";
    return tracked(this.#openSession(takesSoftware));
  }

  async #openSession(takesSoftware: boolean): Promise<Session | string> {
    try {
      const { adapter, offer } = await findAdapter(this.#device);
      if (offer.kind === "software" && !takesSoftware) return whyNotSoftware(offer.name);
      let opened = false;
      const session: Session = new Session(await openDevice(adapter, offer), offer, {
        onSettled: () => this.#hooks.wake(),
        onFailure: (why, outOfMemory) => opened && this.#onFailure(session, why, outOfMemory),
      });
      await session.roundTrip.measure();
      opened = true;
      return session.failure ?? session;
    } catch (error) {
      return messageOf(error);
    }
  }

  #adopt(opened: Session | string): void {
    this.#state.session = typeof opened === "string" ? null : opened;
    this.#state.whyNone = typeof opened === "string" ? opened : "";
  }

  #takeSuccessor(): void {
    if (this.#successor === null || this.#core.call("forget_gpu") === 0) return;
    this.#adopt(this.#successor);
    this.#successor = null;
    if (this.#backend !== "cpu") this.#core.call("look_for_gpu");
  }

  #onFailure(session: Session, why: string, outOfMemory: boolean): void {
    if (outOfMemory) {
      this.#state.mostMemoryMib = Math.max(
        Math.floor(session.bytesInUse / 2 ** 21),
        LEAST_MEMORY_MIB,
      );
    }
    // A kernel that the device cannot run fails in the same way at each warm-up.
    if (why !== this.#lastFailure) {
      this.#hooks.notify(`WebGPU failed: ${why}; Sluice is opening the device again`);
    }
    this.#lastFailure = why;
    this.#recovering = this.#reopen(session.offer.kind === "software");
    this.#hooks.wake();
  }

  async #reopen(takesSoftware: boolean): Promise<void> {
    let opened: Session | string = "";
    for (const delay of RETRY_DELAYS_MS) {
      await sleep(delay);
      opened = await this.#open(takesSoftware);
      if (typeof opened !== "string") break;
    }
    if (typeof opened === "string") this.#hooks.notify(`WebGPU could not be reopened: ${opened}`);
    this.#successor = opened;
    this.#recovering = null;
    this.#hooks.wake();
  }
}
