/** After it has been put off for this long, a job runs to its end, or it might never get there. */
const PATIENCE_MS = 1000;

type Job = (signal: AbortSignal) => Promise<unknown>;

/** Runs jobs one at a time while nothing else is asked. One that is stopped starts again later. */
export class IdleWork {
  #last: Promise<unknown> = Promise.resolve();
  #attempt: AbortController | undefined;
  readonly #others = new Set<Promise<unknown>>();

  add(job: Job): Promise<void> {
    const done = this.#last.then(() => this.#run(job));
    this.#last = done.catch(() => {});
    return done;
  }

  async pauseFor<Value>(start: () => Promise<Value>): Promise<Value> {
    this.#attempt?.abort();
    const other = start();
    this.#others.add(other);
    return other.finally(() => this.#others.delete(other));
  }

  async #run(job: Job): Promise<void> {
    const deadline = performance.now() + PATIENCE_MS;
    const isPatient = () => performance.now() < deadline;
    for (;;) {
      while (this.#others.size > 0 && isPatient()) await Promise.allSettled(this.#others);
      const attempt = new AbortController();
      this.#attempt = isPatient() ? attempt : undefined;
      try {
        await job(attempt.signal);
        return;
      } catch (error) {
        if (!attempt.signal.aborted) throw error;
      }
    }
  }
}
