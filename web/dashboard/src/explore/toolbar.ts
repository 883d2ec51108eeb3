import { isNumeric } from "../data/column-types.ts";
import type { Dataset } from "../data/dataset.ts";
import { isChartable } from "../data/inspect.ts";
import { AGGREGATES, type Measure } from "../data/measure.ts";
import { chooser, element } from "../ui/dom.ts";
import type { Layout } from "./filters.ts";

/** The titles of every chart that there could be. */
export function chartTitles({ dimensions, columns }: Dataset): string[] {
  const isCharted = (name: string) => dimensions.some(({ column }) => column === name);
  const others = columns.filter((column) => isChartable(column) && !isCharted(column.name));
  return [...dimensions.map(({ title }) => title), ...others.map(({ name }) => name)];
}

export function chosenCharts(dataset: Dataset, { charts }: Layout): string[] {
  if (!charts) return dataset.dimensions.map(({ title }) => title);
  return chartTitles(dataset).filter((title) => charts.includes(title));
}

export function chosenMeasure({ columns, measure }: Dataset, layout: Layout): Measure | null {
  const column =
    columns.find(({ name, type }) => name === layout.measure && isNumeric(type)) ?? measure;
  const isKnown = Object.hasOwn(AGGREGATES, layout.aggregate ?? "");
  return (
    column && { column, aggregate: isKnown ? (layout.aggregate as Measure["aggregate"]) : "mean" }
  );
}

function checkbox(
  label: string,
  checked: boolean,
  onchange: (checked: boolean) => void,
): HTMLElement {
  const box = element("input", {
    type: "checkbox",
    checked,
    onchange: () => onchange(box.checked),
  });
  return element("label", { className: "option" }, box, label);
}

/** Chooses the charts and the measure. */
export function toolbar(
  dataset: Dataset,
  layout: Layout,
  change: (part: Layout) => void,
): HTMLElement {
  const parts: HTMLElement[] = [];
  const titles = chartTitles(dataset);
  const boxes = titles.map((title) =>
    checkbox(title, chosenCharts(dataset, layout).includes(title), (isOn) => {
      const others = chosenCharts(dataset, layout).filter((own) => own !== title);
      change({ charts: isOn ? [...others, title] : others });
    }),
  );
  if (titles.length > 0) {
    const summary = element("summary", { className: "button" }, "Charts");
    parts.push(element("details", { className: "menu" }, summary, element("div", {}, ...boxes)));
  }
  if (titles.length > 1) {
    parts.push(
      checkbox("Heat map", layout.heatMap !== undefined, (isOn) =>
        change({ heatMap: isOn ? [] : undefined }),
      ),
    );
  }
  const measure = chosenMeasure(dataset, layout);
  if (measure) {
    const numbers = dataset.columns.filter(({ type }) => isNumeric(type)).map(({ name }) => name);
    parts.push(
      element(
        "span",
        { className: "option" },
        element("span", { className: "quiet" }, "Measure"),
        chooser("Aggregate", Object.keys(AGGREGATES), measure.aggregate, (aggregate) =>
          change({ aggregate }),
        ),
        chooser("Measure", numbers, measure.column.name, (name) => change({ measure: name })),
      ),
    );
  }
  return element("div", { className: "controls" }, ...parts);
}
