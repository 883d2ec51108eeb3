import * as Plot from "@observablehq/plot";

import type { Dimension } from "../data/dataset.ts";
import type { Answer } from "../data/engine.ts";
import { sql, where, type Sql } from "../data/sql.ts";
import { cardHeader, chooser, element, onWidthChange, problem } from "../ui/dom.ts";
import { exportButtons, type Sheet } from "../ui/export.ts";
import { formatRows } from "../ui/format.ts";
import { axisOf, MARGINS } from "./bars.ts";
import type { Filters } from "./filters.ts";
import type { View } from "./view.ts";

interface Cell {
  x: number;
  y: number;
  rows: number;
}

export interface HeatMapOptions {
  table: Sql;
  axes: [x: Dimension, y: Dimension];
  /** The titles that an axis can take. */
  choices: string[];
  onChoose(titles: string[]): void;
}

const describeBin = ({ bins }: Dimension, bin: number) => bins.describe({ first: bin, last: bin });

/** The rows in each pair of two columns' bins, under every filter. */
export class HeatMap implements View {
  readonly name = "Heat map";
  readonly element: HTMLElement;
  readonly #options: HeatMapOptions;
  readonly #filters: Filters;
  readonly #plot = element("div", { className: "plot" });
  readonly #caption = element("span", { className: "quiet caption" });
  #cells: Cell[] | null = null;

  constructor(options: HeatMapOptions, filters: Filters) {
    this.#options = options;
    this.#filters = filters;
    const [x, y] = [options.axes[0].title, options.axes[1].title];
    this.element = element(
      "section",
      { className: "card heat", ariaLabel: this.name },
      cardHeader(
        this.name,
        chooser("Up", options.choices, y, (title) => options.onChoose([x, title])),
        element("span", { className: "quiet" }, "by"),
        chooser("Across", options.choices, x, (title) => options.onChoose([title, y])),
        this.#caption,
        exportButtons(this.name, () => this.#sheet()),
      ),
      element("div", { className: "chart" }, this.#plot),
    );
    onWidthChange(this.#plot, () => this.#draw());
  }

  prepare(): Sql {
    const { table, axes } = this.#options;
    return sql`select ${axes[0].bins.key} as x, ${axes[1].bins.key} as y, count(*) as n from ${table}
      ${where(this.#filters.conditions())} group by 1, 2`;
  }

  show(result: Answer): void {
    const [{ bins: across }, { bins: up }] = this.#options.axes;
    this.#cells = result
      .toArray()
      .flatMap(({ x = null, y = null, n }) =>
        x === null || y === null ? [] : { x: across.indexOf(x), y: up.indexOf(y), rows: Number(n) },
      )
      .filter(({ x, y }) => x >= 0 && x < across.count && y >= 0 && y < up.count);
    const most = this.#cells.reduce((own, { rows }) => Math.max(own, rows), 0);
    this.#caption.textContent = `the strongest cell has ${formatRows(most)}`;
    this.#draw();
  }

  fail(error: unknown): void {
    this.#cells = null;
    this.#caption.textContent = "";
    this.#plot.replaceChildren(problem(error));
  }

  #sheet(): Sheet | null {
    const [across, up] = this.#options.axes;
    const labels = [across, up].map(({ title }) => ({ name: title, type: "VARCHAR" }));
    return (
      this.#cells && {
        columns: [...labels, { name: "rows", type: "BIGINT" }],
        rows: this.#cells.map(({ x, y, rows }) => [
          describeBin(across, x),
          describeBin(up, y),
          rows,
        ]),
      }
    );
  }

  #draw(): void {
    const { clientWidth: width, clientHeight: height } = this.#plot;
    if (!this.#cells || width === 0) return;
    const [across, up] = this.#options.axes;
    const labels = new Map(up.bins.ticks(7).map(({ position, label }) => [position, label]));
    const chart = Plot.plot({
      ...MARGINS,
      width,
      height,
      x: { domain: [0, across.bins.count], label: null },
      y: { domain: [0, up.bins.count], label: null },
      // By the square root, so that one crowded cell does not hide the rest.
      opacity: { type: "sqrt", range: [0.04, 1] },
      marks: [
        axisOf(across.bins, width),
        Plot.axisY([...labels.keys()], { tickSize: 3, tickFormat: (y: number) => labels.get(y) }),
        Plot.rect(this.#cells, {
          x1: "x",
          x2: ({ x }: Cell) => x + 1,
          y1: "y",
          y2: ({ y }: Cell) => y + 1,
          fill: "var(--accent)",
          fillOpacity: "rows",
          shapeRendering: "crispEdges",
          title: ({ x, y, rows }: Cell) =>
            `${describeBin(across, x)}, ${describeBin(up, y)}: ${formatRows(rows)}`,
        }),
      ],
    });
    this.#plot.replaceChildren(chart);
  }
}
