import * as Plot from "@observablehq/plot";
import type { Answer } from "../data/engine.ts";
import type { Bins } from "../data/bins.ts";
import { nameOf, valueOf, type Measure } from "../data/measure.ts";
import { sql, where, type Sql } from "../data/sql.ts";
import { cardHeader, element, onWidthChange, problem } from "../ui/dom.ts";
import { exportButtons, type Sheet } from "../ui/export.ts";
import { formatCompact, formatMean } from "../ui/format.ts";
import { axisOf, MARGINS } from "./bars.ts";
import type { Filters } from "./filters.ts";
import type { View } from "./view.ts";

export interface Series {
  table: Sql;
  /** Of time. */
  bins: Bins;
  measure: Measure;
}

/** The measure in each period, under every filter. A period without values is a gap. */
export class TimeSeries implements View {
  readonly name = "Time series";
  readonly element: HTMLElement;
  readonly #series: Series;
  readonly #filters: Filters;
  readonly #plot = element("div", { className: "plot" });
  #values: number[] | null = null;

  constructor(series: Series, filters: Filters) {
    this.#series = series;
    this.#filters = filters;
    this.element = element(
      "section",
      { className: "card series", ariaLabel: this.name },
      cardHeader(
        `${nameOf(series.measure).replace(/./, (first) => first.toUpperCase())}, by ${series.bins.period}`,
        exportButtons(this.name, () => this.#sheet()),
      ),
      element("div", { className: "chart" }, this.#plot),
    );
    onWidthChange(this.#plot, () => this.#draw());
  }

  prepare(): Sql {
    const { table, bins, measure } = this.#series;
    return sql`select ${bins.key} as bin, ${valueOf(measure)} as value from ${table}
      ${where(this.#filters.conditions())} group by 1`;
  }

  show(result: Answer): void {
    const { bins } = this.#series;
    this.#values = new Array<number>(bins.count).fill(NaN);
    for (const { bin = null, value = null } of result.toArray()) {
      const index = bin === null ? -1 : bins.indexOf(bin);
      if (index in this.#values && value !== null) this.#values[index] = Number(value);
    }
    this.#draw();
  }

  fail(error: unknown): void {
    this.#values = null;
    this.#plot.replaceChildren(problem(error));
  }

  #sheet(): Sheet | null {
    const { bins, measure } = this.#series;
    const columns = [
      { name: bins.period ?? "", type: "VARCHAR" },
      { name: nameOf(measure), type: "DOUBLE" },
    ];
    const rows = this.#values?.map((value, bin) => [
      bins.describe({ first: bin, last: bin }),
      Number.isNaN(value) ? null : value,
    ]);
    return rows ? { columns, rows } : null;
  }

  #draw(): void {
    const { clientWidth: width, clientHeight: height } = this.#plot;
    if (!this.#values || width === 0) return;
    const { bins } = this.#series;
    const isSmallScale = !this.#values.some((value) => Math.abs(value) >= 1);
    const place = { x: (_: number, bin: number) => bin + 0.5, y: (value: number) => value };
    const label = (value: number, bin: number) =>
      `${bins.describe({ first: bin, last: bin })}: ${formatMean(value, isSmallScale)}`;
    const chart = Plot.plot({
      ...MARGINS,
      width,
      height,
      x: { domain: [0, bins.count], label: null },
      y: { label: null, nice: true },
      marks: [
        Plot.gridY({ ticks: 3, stroke: "var(--line)", strokeOpacity: 1 }),
        Plot.axisY({ ticks: 3, tickSize: 0, tickPadding: 6, tickFormat: formatCompact }),
        axisOf(bins, width),
        Plot.line(this.#values, { ...place, stroke: "var(--accent)" }),
        Plot.dot(this.#values, { ...place, r: 1.5, fill: "var(--accent)", ariaLabel: label }),
        Plot.tip(this.#values, Plot.pointerX({ ...place, title: label, fill: "var(--card)" })),
      ],
    });
    this.#plot.replaceChildren(chart);
  }
}
