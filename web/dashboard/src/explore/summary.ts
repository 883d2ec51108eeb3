import type { Answer } from "../data/engine.ts";
import { sql, where, type Sql } from "../data/sql.ts";
import { element, messageOf } from "../ui/dom.ts";
import { formatCount, formatMs, formatRows, formatShare } from "../ui/format.ts";
import type { Filters } from "./filters.ts";
import type { Round } from "./refresher.ts";
import type { View } from "./view.ts";

function figure(id: string) {
  const value = element("strong", { id }, "–");
  const caption = element("span", { className: "quiet" });
  return { value, caption, element: element("div", { className: "figure" }, value, caption) };
}

/** How many rows match, how long the last update took, and the filters. */
export class Summary implements View {
  readonly name = "Total";
  readonly element: HTMLElement;
  readonly #table: Sql;
  readonly #rows: number;
  readonly #filters: Filters;
  readonly #matches = figure("matches");
  readonly #time = figure("update-time");
  readonly #chips = element("div", { className: "chips" });
  #shownFilters = "";

  constructor(table: Sql, rows: number, filters: Filters) {
    this.#table = table;
    this.#rows = rows;
    this.#filters = filters;
    this.element = element(
      "section",
      { className: "card summary", ariaLabel: "Summary" },
      this.#matches.element,
      this.#time.element,
      this.#chips,
    );
  }

  prepare(): Sql {
    this.#showFilters();
    return sql`select count(*) as n from ${this.#table} ${where(this.#filters.conditions())}`;
  }

  show(result: Answer): void {
    const matches = Number(result.toArray()[0]?.n);
    const share = matches < this.#rows ? `, or ${formatShare(matches / this.#rows)}` : "";
    this.#matches.value.textContent = formatCount(matches);
    this.#matches.caption.textContent = `of ${formatRows(this.#rows)}${share}`;
  }

  fail(error: unknown): void {
    this.#matches.value.textContent = "–";
    this.#matches.caption.textContent = messageOf(error);
  }

  showRound({ answers: { length }, ms }: Round): void {
    this.#time.value.textContent = length > 0 ? formatMs(ms) : "–";
    this.#time.caption.textContent = `to answer ${length} ${length === 1 ? "query" : "queries"}`;
  }

  #showFilters(): void {
    const entries = this.#filters.entries();
    const filters = JSON.stringify(entries.map(([owner, filter]) => [owner, filter.description]));
    if (filters === this.#shownFilters) return;
    this.#shownFilters = filters;
    const chips = entries.map(([owner, { title, description }]) =>
      element(
        "button",
        {
          className: "chip removable",
          title: `Clear the filter on ${title}`,
          onclick: () => this.#filters.set(owner, null),
        },
        element("span", {}, element("b", {}, title), " ", description),
      ),
    );
    const hint = element("span", { className: "quiet" }, "Drag across a chart, or click a group.");
    this.#chips.replaceChildren(...(chips.length > 0 ? chips : [hint]));
  }
}
