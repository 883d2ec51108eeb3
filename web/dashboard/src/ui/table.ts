import type { Column, Value } from "sluice";

import { isNumeric } from "../data/column-types.ts";
import { element } from "./dom.ts";
import type { Sheet } from "./export.ts";
import { formatValue } from "./format.ts";

export interface Order {
  column: string;
  descending: boolean;
}

/** A click on a heading sorts by it, and another reverses that. */
export interface Sorting {
  order: Order | undefined;
  /** Those that can be sorted by, if not all. */
  allows?(column: Column): boolean;
  onSort(order: Order): void;
}

const alignment = (type: string) => (isNumeric(type) ? "number" : "");

export function valueCell(value: Value, type: string): HTMLTableCellElement {
  const text = formatValue(value, type);
  const className = `${alignment(type)} ${value === null ? "quiet" : ""}`;
  return element("td", { className, title: text }, text);
}

function heading(column: Column, sorting?: Sorting): HTMLElement {
  const { name, type } = column;
  const cell = element("th", { className: alignment(type), title: `${name}: ${type}` }, name);
  if (!sorting || sorting.allows?.(column) === false) return cell;
  const own = sorting.order?.column === name ? sorting.order : undefined;
  if (own) cell.ariaSort = own.descending ? "descending" : "ascending";
  const onclick = () =>
    sorting.onSort({ column: name, descending: own ? !own.descending : isNumeric(type) });
  cell.replaceChildren(element("button", { type: "button", onclick }, name));
  return cell;
}

export function headings(columns: readonly Column[], sorting?: Sorting): HTMLElement {
  return element("thead", {}, element("tr", {}, ...columns.map((own) => heading(own, sorting))));
}

export function rowsTable({ columns, rows }: Sheet, sorting?: Sorting): HTMLTableElement {
  const lines = rows.map((row) =>
    element("tr", {}, ...columns.map(({ type }, at) => valueCell(row[at] ?? null, type))),
  );
  return element("table", {}, headings(columns, sorting), element("tbody", {}, ...lines));
}
