import { isCategory, isGroupable } from "../data/column-types.ts";
import type { Dataset, Dimension } from "../data/dataset.ts";
import type { Engine } from "../data/engine.ts";
import { dimensionOf } from "../data/inspect.ts";
import type { Measure } from "../data/measure.ts";
import { identifier } from "../data/sql.ts";
import type { EnginePanel } from "../engine-panel.ts";
import { byId, element } from "../ui/dom.ts";
import type { Filters, Layout } from "./filters.ts";
import { GroupTable } from "./group-table.ts";
import { HeatMap } from "./heat-map.ts";
import { brushOwner, Histogram } from "./histogram.ts";
import { matchingRows } from "./matching-rows.ts";
import { Refresher } from "./refresher.ts";
import { searchBox } from "./search-box.ts";
import { Summary } from "./summary.ts";
import { TimeSeries } from "./time-series.ts";
import { chartTitles, chosenCharts, chosenMeasure, toolbar } from "./toolbar.ts";
import type { View } from "./view.ts";

export interface Exploration {
  dataset: Dataset;
  filters: Filters;
  panel: EnginePanel;
  /** Stops the views and takes them off the page. */
  signal: AbortSignal;
}

function tableViews(dataset: Dataset, measure: Measure | null, filters: Filters): View[] {
  const { columns, doubts, lookup } = dataset;
  const [key, ...otherKeys] = columns
    .filter(({ name, type }) => isGroupable(type) && !doubts.has(name))
    .toSorted((a, b) => Number(isCategory(b.type)) - Number(isCategory(a.type)));
  const table = identifier(dataset.table);
  return [
    ...(key
      ? [new GroupTable({ table, keys: [key, ...otherKeys], measure, lookup }, filters)]
      : []),
    ...(columns.length > 0 ? [matchingRows(dataset, filters)] : []),
  ];
}

function remarks(dataset: Dataset, omissions: Set<string>): HTMLElement[] {
  const sentences = [];
  if (dataset.dimensions.length === 0) sentences.push("There are no numbers or dates to chart.");
  if (omissions.size > 0) sentences.push(`Not charted: ${[...omissions].join(", ")}.`);
  return sentences.length > 0 ? [element("p", { className: "notice" }, sentences.join(" "))] : [];
}

/** Lays out the linked views of a dataset, and keeps them in step with the filters. */
class Explorer {
  readonly #db: Engine;
  readonly #of: Exploration;
  readonly #root = byId("explore");
  readonly #views = element("div", { className: "stack" });
  /** By title, or why there is none. Bins are chosen when a chart first wants them. */
  readonly #dimensions: Map<string, Dimension | string>;
  #arranged = new AbortController();

  constructor(db: Engine, exploration: Exploration) {
    this.#db = db;
    this.#of = exploration;
    const { dataset, filters, signal } = exploration;
    this.#dimensions = new Map(dataset.dimensions.map((own) => [own.title, own]));
    const bar = toolbar(dataset, filters.layout, (part) => this.#change(part));
    bar.prepend(...searchBox(dataset, filters, signal));
    this.#root.replaceChildren(bar, this.#views);
    signal.addEventListener("abort", () => {
      this.#root.ariaBusy = "true";
      this.#root.replaceChildren();
    });
  }

  #change(part: Layout): void {
    const { dataset, filters } = this.#of;
    this.#arranged.abort();
    filters.arrange(part);
    const charts = chosenCharts(dataset, filters.layout);
    for (const title of chartTitles(dataset)) {
      if (!charts.includes(title)) filters.set(brushOwner(title), null);
    }
    void this.arrange();
  }

  async #fit(titles: string[], omissions: Set<string>): Promise<Dimension[]> {
    const { table, columns } = this.#of.dataset;
    const fitted = [];
    for (const title of titles) {
      const column = columns.find(({ name }) => name === title);
      const own =
        this.#dimensions.get(title) ??
        (column ? await dimensionOf(this.#db, table, column) : "unknown");
      this.#dimensions.set(title, own);
      if (typeof own === "string") omissions.add(`${title} (${own})`);
      else fitted.push(own);
    }
    return fitted;
  }

  async #heatMaps(omissions: Set<string>): Promise<View[]> {
    const { dataset, filters } = this.#of;
    const choices = chartTitles(dataset);
    const chosen = filters.layout.heatMap?.filter((title) => choices.includes(title));
    if (!chosen) return [];
    const [x, y] = await this.#fit(
      chosen.length === 2 ? chosen : choices.slice(0, 2).reverse(),
      omissions,
    );
    const onChoose = (heatMap: string[]) => this.#change({ heatMap });
    const table = identifier(dataset.table);
    return x && y ? [new HeatMap({ table, axes: [x, y], choices, onChoose }, filters)] : [];
  }

  async arrange(): Promise<void> {
    const { dataset, filters, panel } = this.#of;
    this.#arranged = new AbortController();
    const signal = AbortSignal.any([this.#of.signal, this.#arranged.signal]);
    this.#root.ariaBusy = "true";
    const omissions = new Set(dataset.omissions);
    const dimensions = await this.#fit(chosenCharts(dataset, filters.layout), omissions);
    const heatMaps = await this.#heatMaps(omissions);
    if (signal.aborted) return;

    const table = identifier(dataset.table);
    const measure = chosenMeasure(dataset, filters.layout);
    const bins = dimensions.find(({ bins }) => bins.period)?.bins;
    const summary = new Summary(table, dataset.rows, filters);
    const charts = [
      ...dimensions.map((dimension) => new Histogram(table, dimension, filters)),
      ...(bins && measure ? [new TimeSeries({ table, bins, measure }, filters)] : []),
      ...heatMaps,
    ];
    const tables = tableViews(dataset, measure, filters);
    const grid = (className: string, views: View[]) =>
      element("div", { className }, ...views.map((view) => view.element));
    this.#views.replaceChildren(
      summary.element,
      ...remarks(dataset, omissions),
      grid("charts", charts),
      grid("tables", tables),
    );
    panel.clearRoutes();
    const refresher = new Refresher(this.#db, [...charts, ...tables, summary], {
      signal,
      onBusy: (isBusy) => (this.#root.ariaBusy = String(isBusy)),
      onRound(round) {
        summary.showRound(round);
        for (const { view, query, result } of round.answers) {
          panel.showRoute(view, query.text, result.route);
        }
      },
    });
    filters.addEventListener("change", () => void refresher.refresh(), { signal });
    await refresher.refresh();
  }
}

export function explore(db: Engine, exploration: Exploration): void {
  const { dataset } = exploration;
  byId("title").textContent = dataset.title;
  byId("subtitle").textContent = dataset.subtitle(dataset.rows);
  void new Explorer(db, exploration).arrange();
}
