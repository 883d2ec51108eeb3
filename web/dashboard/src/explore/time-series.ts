import * as Plot from "@observablehq/plot";
import type { Column, Result } from "sluice";

import type { Bins } from "../data/bins.ts";
import { meanOf } from "../data/mean.ts";
import { sql, where, type Sql } from "../data/sql.ts";
import { cardHeader, element, onWidthChange, problem } from "../ui/dom.ts";
import { formatCompact, formatMean } from "../ui/format.ts";
import { axisOf, MARGINS } from "./bars.ts";
import type { Filters } from "./filters.ts";
import type { View } from "./view.ts";

export interface Series {
  table: Sql;
  /** Of time. */
  bins: Bins;
  measure: Column;
}

/** The measure's mean in each period, under every filter. A period without values is a gap. */
export class TimeSeries implements View {
  readonly name = "Time series";
  readonly element: HTMLElement;
  readonly #series: Series;
  readonly #filters: Filters;
  readonly #plot = element("div", { className: "plot" });
  #means: number[] | null = null;

  constructor(series: Series, filters: Filters) {
    this.#series = series;
    this.#filters = filters;
    this.element = element(
      "section",
      { className: "card series", ariaLabel: this.name },
      cardHeader(`Mean ${series.measure.name}, by ${series.bins.period}`),
      element("div", { className: "chart" }, this.#plot),
    );
    onWidthChange(this.#plot, () => this.#draw());
  }

  prepare(): Sql {
    const { table, bins, measure } = this.#series;
    return sql`select ${bins.key} as bin, ${meanOf(measure)} as mean from ${table}
      ${where(this.#filters.conditions())} group by 1`;
  }

  show(result: Result): void {
    const { bins } = this.#series;
    this.#means = new Array<number>(bins.count).fill(NaN);
    for (const { bin = null, mean = null } of result.toArray()) {
      if (bin !== null && mean !== null) this.#means[bins.indexOf(bin)] = Number(mean);
    }
    this.#draw();
  }

  fail(error: unknown): void {
    this.#means = null;
    this.#plot.replaceChildren(problem(error));
  }

  #draw(): void {
    const { clientWidth: width, clientHeight: height } = this.#plot;
    if (!this.#means || width === 0) return;
    const { bins } = this.#series;
    const isSmallScale = !this.#means.some((mean) => Math.abs(mean) >= 1);
    const place = { x: (_: number, bin: number) => bin + 0.5, y: (mean: number) => mean };
    const label = (mean: number, bin: number) =>
      `${bins.describe({ first: bin, last: bin })}: ${formatMean(mean, isSmallScale)}`;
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
        Plot.line(this.#means, { ...place, stroke: "var(--accent)" }),
        Plot.dot(this.#means, { ...place, r: 1.5, fill: "var(--accent)", ariaLabel: label }),
        Plot.tip(this.#means, Plot.pointerX({ ...place, title: label, fill: "var(--card)" })),
      ],
    });
    this.#plot.replaceChildren(chart);
  }
}
