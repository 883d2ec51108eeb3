import type { Scalar } from "sluice";

import type { Span } from "../data/bins.ts";
import type { Sql } from "../data/sql.ts";
import type { Order } from "../ui/table.ts";

/** What the visitor has chosen to see. Whatever is absent has its default. */
export interface Layout {
  charts?: string[];
  /** The titles of its axes. */
  heatMap?: string[];
  aggregate?: string;
  measure?: string;
  group?: string;
  groupOrder?: Order;
  rowOrder?: Order;
}

export interface Filter {
  title: string;
  description: string;
  condition: Sql;
  /** What a histogram has brushed. */
  span?: Span;
  /** What the group-by table has picked. */
  keys?: Scalar[];
  /** As JSON, from which its view can make it again. */
  saved: unknown;
}

/** The active filters, each under the name of the view that set it, and the views' layout. */
export class Filters extends EventTarget {
  readonly #byOwner = new Map<string, Filter>();
  readonly #saved: Map<string, unknown>;
  readonly layout: Layout;

  constructor(layout: Layout = {}, saved: Record<string, unknown> = {}) {
    super();
    this.layout = layout;
    this.#saved = new Map(Object.entries(saved));
  }

  /** What a link held for this view. It is given only once. */
  takeSaved(owner: string): unknown {
    const saved = this.#saved.get(owner);
    this.#saved.delete(owner);
    return saved;
  }

  arrange(part: Layout): void {
    Object.assign(this.layout, part);
    this.dispatchEvent(new Event("change"));
  }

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
