import type { Sluice } from "sluice";

import { isCategory, isGroupable } from "../data/column-types.ts";
import type { Dataset } from "../data/dataset.ts";
import { identifier, type Sql } from "../data/sql.ts";
import type { EnginePanel } from "../engine-panel.ts";
import { byId, element } from "../ui/dom.ts";
import type { Filters } from "./filters.ts";
import { GroupTable } from "./group-table.ts";
import { Histogram } from "./histogram.ts";
import { matchingRows } from "./matching-rows.ts";
import { Refresher } from "./refresher.ts";
import { searchBox } from "./search-box.ts";
import { Summary } from "./summary.ts";
import { TimeSeries } from "./time-series.ts";
import type { View } from "./view.ts";

export interface Exploration {
  dataset: Dataset;
  filters: Filters;
  panel: EnginePanel;
  /** Stops the views and takes them off the page. */
  signal: AbortSignal;
}

function tableViews(
  table: Sql,
  { columns, doubts, measure, lookup }: Dataset,
  filters: Filters,
): View[] {
  const [key, ...otherKeys] = columns
    .filter(({ name, type }) => isGroupable(type) && !doubts.has(name))
    .toSorted((a, b) => Number(isCategory(b.type)) - Number(isCategory(a.type)));
  return [
    ...(key
      ? [new GroupTable({ table, keys: [key, ...otherKeys], measure, lookup }, filters)]
      : []),
    ...(columns.length > 0 ? [matchingRows(table, columns, filters)] : []),
  ];
}

function seriesViews(table: Sql, { dimensions, measure }: Dataset, filters: Filters): View[] {
  const bins = dimensions.find(({ bins }) => bins.period)?.bins;
  return bins && measure ? [new TimeSeries({ table, bins, measure }, filters)] : [];
}

function remarks({ dimensions, omissions }: Dataset): HTMLElement[] {
  const sentences = [];
  if (dimensions.length === 0) sentences.push("There are no numbers or dates to chart.");
  if (omissions.length > 0) sentences.push(`Not charted: ${omissions.join(", ")}.`);
  return sentences.length > 0 ? [element("p", { className: "notice" }, sentences.join(" "))] : [];
}

/** Lays out the linked views of a dataset, and keeps them in step with the filters. */
export function explore(db: Sluice, { dataset, filters, panel, signal }: Exploration): void {
  const table = identifier(dataset.table);
  const summary = new Summary(table, dataset.rows, filters);
  const charts = [
    ...dataset.dimensions.map((dimension) => new Histogram(table, dimension, filters)),
    ...seriesViews(table, dataset, filters),
  ];
  const tables = tableViews(table, dataset, filters);
  const grid = (className: string, views: View[]) =>
    element("div", { className }, ...views.map((view) => view.element));

  const texts = dataset.columns.filter(
    ({ name, type }) => type === "VARCHAR" && !dataset.doubts.has(name),
  );

  const root = byId("explore");
  root.replaceChildren(
    ...(texts.length > 0 ? [searchBox(texts, filters, signal)] : []),
    summary.element,
    ...remarks(dataset),
    grid("charts", charts),
    grid("tables", tables),
  );
  const refresher = new Refresher(db, [...charts, ...tables, summary], {
    signal,
    onBusy: (isBusy) => (root.ariaBusy = String(isBusy)),
    onRound(round) {
      summary.showRound(round);
      for (const { view, query, result } of round.answers) {
        panel.showRoute(view, query.text, result.route);
      }
    },
  });
  filters.addEventListener("change", () => void refresher.refresh(), { signal });
  signal.addEventListener("abort", () => {
    root.ariaBusy = "true";
    root.replaceChildren();
  });
  void refresher.refresh();
}
