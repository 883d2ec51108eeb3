import type { Value } from "sluice";

import type { Span } from "../data/bins.ts";
import type { Sql } from "../data/sql.ts";

export interface Filter {
  title: string;
  description: string;
  condition: Sql;
  /** What a histogram has brushed. */
  span?: Span;
  /** What the group-by table has picked. */
  keys?: Value[];
}

/** The active filters, each under the name of the view that set it. */
export class Filters extends EventTarget {
  readonly #byOwner = new Map<string, Filter>();

  get(owner: string): Filter | undefined {
    return this.#byOwner.get(owner);
  }

  set(owner: string, filter: Filter | null): void {
    if (filter) this.#byOwner.set(owner, filter);
    else this.#byOwner.delete(owner);
    this.dispatchEvent(new Event("change"));
  }

  entries(): [string, Filter][] {
    return [...this.#byOwner];
  }

  /** A view leaves out its own filter, so that it still shows what could be chosen instead. */
  conditions(except?: string): Sql[] {
    return this.entries()
      .filter(([owner]) => owner !== except)
      .map(([, { condition }]) => condition);
  }
}
