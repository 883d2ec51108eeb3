// Dawn aborts Node if the worker that uses it ends with GPU work under way. So the worker is asked
// to let go first, and answers in shared memory, since an exiting process gets no more messages.

const [FREE, HELD, FORBIDDEN] = [0, 1, 2];
// A driver that hangs must not keep the process from ending.
const PATIENCE_MS = 10_000;

export class DawnState {
  readonly memory: SharedArrayBuffer;
  readonly #word: Int32Array;

  constructor(memory = new SharedArrayBuffer(4)) {
    this.memory = memory;
    this.#word = new Int32Array(memory);
  }

  get isHeld(): boolean {
    return Atomics.load(this.#word, 0) === HELD;
  }

  /** For the worker. False if it is about to be ended. */
  hold(): boolean {
    return Atomics.compareExchange(this.#word, 0, FREE, HELD) !== FORBIDDEN;
  }

  letGo(): void {
    Atomics.compareExchange(this.#word, 0, HELD, FREE);
    Atomics.notify(this.#word, 0);
  }

  /** For the worker's owner. False while the worker holds Dawn. */
  forbid(): boolean {
    return Atomics.compareExchange(this.#word, 0, FREE, FORBIDDEN) !== HELD;
  }

  async waitToForbid(): Promise<void> {
    while (!this.forbid()) {
      if ((await Atomics.waitAsync(this.#word, 0, HELD, PATIENCE_MS).value) === "timed-out") return;
    }
  }

  blockToForbid(): void {
    while (!this.forbid()) {
      if (Atomics.wait(this.#word, 0, HELD, PATIENCE_MS) === "timed-out") return;
    }
  }
}
