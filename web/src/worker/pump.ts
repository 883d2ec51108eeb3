// Steps the core for as long as it has work, and lets messages in between steps.
import type { Core, CoreEvent } from "./core.ts";
import type { FileRequests } from "./file_requests.ts";
import { nextTurn } from "./turns.ts";
import type { Gpu } from "./webgpu/gpu.ts";

// The longest that a cancellation goes unheard, beyond the step in hand.
const SLICE_MS = 6;
const [IDLE, WAITS] = [0, 2];

interface Parts {
  core: Core;
  gpu: Gpu;
  files: FileRequests;
  onEvent(event: CoreEvent): void;
  onFailure(error: unknown): void;
}

export class Pump {
  readonly #parts: Parts;
  #running = false;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Call when there may be something new to do. */
  wake(): void {
    if (this.#running) return;
    this.#running = true;
    // After the caller's other statements have joined the queue.
    queueMicrotask(() => void this.#run());
  }

  async #run(): Promise<void> {
    try {
      for (;;) {
        const deadline = performance.now() + SLICE_MS;
        do {
          if (!this.#step()) return;
        } while (performance.now() < deadline);
        await nextTurn();
      }
    } catch (error) {
      this.#parts.onFailure(error);
    } finally {
      this.#running = false;
    }
  }

  // False if there is nothing to do until something wakes the pump.
  #step(): boolean {
    const { core, gpu, files } = this.#parts;
    if (!gpu.beginStep()) return false;
    const step = core.call("step");
    for (const event of core.takeEvents()) this.#parts.onEvent(event);
    if (step === IDLE) gpu.useIdleTime();
    if (step !== WAITS) return step !== IDLE;
    if (gpu.isAwaited || files.isAwaited) return false;
    core.call("wait");
    return true;
  }
}
