// The worker orders statements, but loads run beside them. This gives each load its place.
interface OpenCall {
  /** Null for a statement, which may use any table. */
  table: string | null;
  settled: Promise<unknown>;
}

export class CallOrder {
  readonly #open = new Set<OpenCall>();

  /** Notes a call, for later loads to wait for. */
  add<T>(table: string | null, call: Promise<T>): Promise<T> {
    const forget = (): boolean => this.#open.delete(entry);
    const entry = { table: table?.toLowerCase() ?? null, settled: call.then(forget, forget) };
    this.#open.add(entry);
    return call;
  }

  /** Resolves when the calls so far that may concern a table have ended, or on an abort. */
  ahead(table: string, signal: AbortSignal | undefined): Promise<void> {
    const calls = [...this.#open].filter((call) =>
      [null, table.toLowerCase()].includes(call.table),
    );
    return new Promise((resolve) => {
      const done = (): void => {
        signal?.removeEventListener("abort", done);
        resolve();
      };
      signal?.addEventListener("abort", done);
      void Promise.all(calls.map(({ settled }) => settled)).then(done);
    });
  }
}
