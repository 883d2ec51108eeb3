// Dawn aborts Node if the worker that uses it ends with GPU work under way. So the worker is asked
// to let go first, and answers in shared memory, since an exiting process gets no more messages.

const [UNUSED, HELD, ENDED] = [0, 1, 2];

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
    return Atomics.compareExchange(this.#word, 0, UNUSED, HELD) !== ENDED;
  }

  letGo(): void {
    Atomics.store(this.#word, 0, ENDED);
    Atomics.notify(this.#word, 0);
  }

  /** For the worker's owner. False if it is too late, as the worker holds Dawn. */
  forbid(): boolean {
    return Atomics.compareExchange(this.#word, 0, UNUSED, ENDED) !== HELD;
  }

  blockWhileHeld(mostMs: number): void {
    Atomics.wait(this.#word, 0, HELD, mostMs);
  }
}
