import type { Answer, Engine } from "../data/engine.ts";
import { isSame, run, type Sql } from "../data/sql.ts";
import type { View } from "./view.ts";

export interface Round {
  answers: { view: View; query: Sql; result: Answer }[];
  /** From sending the first query to receiving the last answer. */
  ms: number;
}

export interface RefresherOptions {
  signal: AbortSignal;
  onRound(round: Round): void;
  onBusy(isBusy: boolean): void;
}

/**
 * Keeps views up to date with one round of queries in flight. States that come and go during a
 * round are never queried, so a fast drag cannot build a backlog.
 */
export class Refresher {
  readonly #db: Engine;
  readonly #views: readonly View[];
  readonly #options: RefresherOptions;
  readonly #shown = new Map<View, Sql>();
  #isRunning = false;

  constructor(db: Engine, views: readonly View[], options: RefresherOptions) {
    this.#db = db;
    this.#views = views;
    this.#options = options;
  }

  async refresh(): Promise<void> {
    let stale = this.#stale();
    if (this.#isRunning) return;
    this.#isRunning = true;
    this.#options.onBusy(true);
    for (; stale.length > 0; stale = this.#stale()) {
      await this.#runRound(stale);
      if (this.#options.signal.aborted) return;
    }
    this.#isRunning = false;
    this.#options.onBusy(false);
  }

  #stale(): { view: View; query: Sql }[] {
    return this.#views
      .map((view) => ({ view, query: view.prepare() }))
      .filter(({ view, query }) => {
        const shown = this.#shown.get(view);
        const isStale = !shown || !isSame(shown, query);
        view.element.classList.toggle("stale", isStale);
        return isStale;
      });
  }

  async #runRound(stale: { view: View; query: Sql }[]): Promise<void> {
    const { signal } = this.#options;
    const start = performance.now();
    // Sent in one tick, so that they share a scan.
    const outcomes = await Promise.allSettled(
      stale.map(({ query }) => run(this.#db, query, signal)),
    );
    const round: Round = { answers: [], ms: performance.now() - start };
    if (signal.aborted) return;

    stale.forEach(({ view, query }, index) => {
      const outcome = outcomes[index];
      this.#shown.set(view, query);
      if (outcome?.status !== "fulfilled") return view.fail(outcome?.reason);
      view.show(outcome.value);
      round.answers.push({ view, query, result: outcome.value });
    });
    this.#options.onRound(round);
  }
}
