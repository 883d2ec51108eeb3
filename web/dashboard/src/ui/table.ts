import type { Column, Result, Value } from "sluice";

import { isNumeric } from "../data/column-types.ts";
import { element } from "./dom.ts";
import { formatValue } from "./format.ts";

const alignment = (type: string) => (isNumeric(type) ? "number" : "");

export function valueCell(value: Value, type: string): HTMLTableCellElement {
  const text = formatValue(value, type);
  const className = `${alignment(type)} ${value === null ? "quiet" : ""}`;
  return element("td", { className, title: text }, text);
}

export function headings(columns: readonly Column[]): HTMLElement {
  const cells = columns.map(({ name, type }) =>
    element("th", { className: alignment(type), title: `${name}: ${type}` }, name),
  );
  return element("thead", {}, element("tr", {}, ...cells));
}

export function rowsTable(result: Result, limit?: number): HTMLTableElement {
  const { columns, keys } = result;
  const lines = result
    .toArray(limit)
    .map((row) =>
      element(
        "tr",
        {},
        ...columns.map(({ type }, at) => valueCell(row[keys[at] ?? ""] ?? null, type)),
      ),
    );
  return element("table", {}, headings(columns), element("tbody", {}, ...lines));
}
