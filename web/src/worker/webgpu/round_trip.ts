// The time to hear back from a device. Browsers differ a hundredfold in it, and it decides where
// small queries run.

const FIRST_TRIPS = 4;
const MOST_TRIPS = 32;
const PAUSE_MS = 1000;

export class RoundTrip {
  /** Noise only adds time, so this is the shortest trip so far. `measure` makes the first. */
  ms = Infinity;
  readonly #travel: () => Promise<unknown>;
  #trips = 0;
  #nextAt = 0;

  /** `travel` makes one trip, and never rejects. */
  constructor(travel: () => Promise<unknown>) {
    this.#travel = travel;
  }

  async measure(): Promise<void> {
    while (this.#trips < FIRST_TRIPS) await this.#time();
  }

  /** A page that is loading can slow all the first trips, and no query would then try the GPU. */
  refine(): void {
    if (this.#trips < MOST_TRIPS && performance.now() >= this.#nextAt) void this.#time();
  }

  async #time(): Promise<void> {
    const start = performance.now();
    this.#trips += 1;
    this.#nextAt = start + PAUSE_MS;
    await this.#travel();
    this.ms = Math.min(this.ms, performance.now() - start);
  }
}
