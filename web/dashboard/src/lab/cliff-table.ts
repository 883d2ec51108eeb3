import { element } from "../ui/dom.ts";
import { formatRounded, formatShare } from "../ui/format.ts";
import { headings } from "../ui/table.ts";
import type { Series } from "./series.ts";

export function cliffTable(series: Series[]): HTMLElement {
  const measured = series.flatMap(({ points }) => points.map(({ density }) => density));
  const densities = [...new Set(measured)].sort((a, b) => a - b);
  const lines = series.map(({ name, points }) => {
    const cells = densities.map((density) => {
      const point = points.find((each) => each.density === density);
      const text = point ? (point.mistake ? "miscounted" : formatRounded(point.ms)) : "";
      return element("td", { className: "number", title: point?.mistake ?? "" }, text);
    });
    return element("tr", {}, element("td", {}, name), ...cells);
  });
  const columns = [
    { name: "Milliseconds, by the share that match", type: "VARCHAR" },
    ...densities.map((density) => ({ name: formatShare(density), type: "DOUBLE" })),
  ];
  const table = element("table", {}, headings(columns), element("tbody", {}, ...lines));
  return element("div", { className: "scroll", tabIndex: 0 }, table);
}
