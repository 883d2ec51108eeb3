import type { Answer } from "../data/engine.ts";
import type { Span } from "../data/bins.ts";
import type { Dimension } from "../data/dataset.ts";
import { sql, where, type Sql } from "../data/sql.ts";
import { cardHeader, element, onWidthChange, problem } from "../ui/dom.ts";
import { exportButtons, type Sheet } from "../ui/export.ts";
import { formatRows } from "../ui/format.ts";
import { describeBar, drawBars, MARGINS } from "./bars.ts";
import { Brush } from "./brush.ts";
import type { Filters } from "./filters.ts";
import type { View } from "./view.ts";

export const brushOwner = (title: string) => `histogram of ${title}`;

export class Histogram implements View {
  readonly name: string;
  readonly element: HTMLElement;
  readonly #table: Sql;
  readonly #dimension: Dimension;
  readonly #filters: Filters;
  readonly #owner: string;
  readonly #brush: Brush;
  readonly #plot = element("div", { className: "plot" });
  readonly #caption = element("span", { className: "quiet caption" });
  #counts: number[] | null = null;
  #unbinned = 0;
  #span: Span | null = null;
  #hovered: number | null = null;

  constructor(table: Sql, dimension: Dimension, filters: Filters) {
    this.name = dimension.title;
    this.#table = table;
    this.#dimension = dimension;
    this.#filters = filters;
    this.#owner = brushOwner(dimension.title);
    this.#brush = new Brush({
      label: dimension.title,
      bins: dimension.bins.count,
      onBrush: (span) => this.#filterBy(span),
      onHover: (bin) => {
        this.#hovered = bin;
        this.#showCaption();
      },
    });
    const { marginTop, marginRight, marginBottom, marginLeft } = MARGINS;
    this.#brush.element.style.inset = `${marginTop}px ${marginRight}px ${marginBottom}px ${marginLeft}px`;
    this.element = element(
      "section",
      { className: "card histogram", ariaLabel: dimension.title },
      cardHeader(
        dimension.title,
        this.#caption,
        exportButtons(dimension.title, () => this.#sheet()),
      ),
      element("div", { className: "chart" }, this.#plot, this.#brush.element),
    );
    onWidthChange(this.#plot, () => this.#draw());
    const saved = filters.takeSaved(this.#owner);
    const [first = -1, last = -1] = Array.isArray(saved)
      ? (saved.filter(Number.isInteger) as number[])
      : [];
    if (first >= 0 && first <= last && last < dimension.bins.count) this.#filterBy({ first, last });
  }

  prepare(): Sql {
    const span = this.#filters.get(this.#owner)?.span ?? null;
    if (span !== this.#span) {
      this.#span = span;
      this.#brush.show(span);
      this.#draw();
    }
    return sql`select ${this.#dimension.bins.key} as bin, count(*) as n from ${this.#table}
      ${where(this.#filters.conditions(this.#owner))} group by 1`;
  }

  show(result: Answer): void {
    const { bins } = this.#dimension;
    this.#counts = new Array<number>(bins.count).fill(0);
    this.#unbinned = 0;
    for (const { bin = null, n } of result.toArray()) {
      const index = bin === null ? -1 : bins.indexOf(bin);
      if (index in this.#counts) this.#counts[index] = Number(n);
      else this.#unbinned += Number(n);
    }
    this.#draw();
    this.#showCaption();
  }

  fail(error: unknown): void {
    this.#counts = null;
    this.#plot.replaceChildren(problem(error));
    this.#caption.textContent = "";
  }

  #filterBy(span: Span | null): void {
    const { title, bins } = this.#dimension;
    this.#filters.set(
      this.#owner,
      span && {
        title,
        description: bins.describe(span),
        condition: bins.condition(span),
        span,
        saved: [span.first, span.last],
      },
    );
  }

  #sheet(): Sheet | null {
    const { title, bins } = this.#dimension;
    const columns = [
      { name: title, type: "VARCHAR" },
      { name: "rows", type: "BIGINT" },
    ];
    const rows = this.#counts?.map((count, bin) => [
      bins.describe({ first: bin, last: bin }),
      count,
    ]);
    return rows ? { columns, rows } : null;
  }

  #draw(): void {
    const { clientWidth: width, clientHeight: height } = this.#plot;
    if (!this.#counts || width === 0) return;
    const { bins } = this.#dimension;
    this.#plot.replaceChildren(
      drawBars({ bins, counts: this.#counts, span: this.#span, width, height }),
    );
  }

  #showCaption(): void {
    const { bins, unit = "" } = this.#dimension;
    if (!this.#counts) return;
    if (this.#hovered !== null) {
      this.#caption.textContent = describeBar(
        bins,
        this.#hovered,
        this.#counts[this.#hovered] ?? 0,
      );
    } else {
      this.#caption.textContent =
        this.#unbinned > 0 ? `${formatRows(this.#unbinned)} NULL or off the axis` : unit;
    }
  }
}
