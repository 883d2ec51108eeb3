import type { Column, Row, Scalar } from "sluice";

import type { Answer } from "../data/engine.ts";
import { isInteger } from "../data/column-types.ts";
import type { Lookup } from "../data/dataset.ts";
import { nameOf, valueOf, type Measure } from "../data/measure.ts";
import { identifier, joined, sql, Sql, where } from "../data/sql.ts";
import { cardHeader, chooser, element, problem } from "../ui/dom.ts";
import { exportButtons, sheetOf, type Sheet } from "../ui/export.ts";
import { formatCount, formatMean, formatValue } from "../ui/format.ts";
import { Pager } from "../ui/pager.ts";
import { headings, valueCell, type Order } from "../ui/table.ts";
import type { Filters } from "./filters.ts";
import type { View } from "./view.ts";

const PAGE_GROUPS = 50;

export interface Grouping {
  table: Sql;
  /** The columns that can be grouped by. The first is chosen at the start. */
  keys: [Column, ...Column[]];
  measure: Measure | null;
  lookup: Lookup | undefined;
}

const isSameKey = (a: Scalar, b: Scalar) => a?.valueOf() === b?.valueOf();

// As text, a parameter takes the column's type, however wide that is.
const parameterOf = (key: Scalar) => (typeof key === "bigint" ? String(key) : key);

/** From the JSON of its parameter. */
function keyOf(saved: unknown, { type }: Column): Scalar {
  if (typeof saved === "number" || typeof saved === "boolean") return saved;
  if (typeof saved !== "string") return null;
  if (isInteger(type) && /^-?\d+$/.test(saved)) return BigInt(saved);
  return type === "DATE" && !Number.isNaN(Date.parse(saved)) ? new Date(saved) : saved;
}

function isAnyOf({ name }: Column, keys: Scalar[]): Sql {
  const column = identifier(name);
  const terms = keys.map((key) =>
    key === null ? sql`${column} is null` : sql`${column} = ${parameterOf(key)}`,
  );
  return joined(terms, " or ");
}

/** The groups of a column, at first the largest. A click on one filters the other views. */
export class GroupTable implements View {
  readonly name = "Groups";
  readonly element: HTMLElement;
  readonly #grouping: Grouping;
  readonly #filters: Filters;
  readonly #body = element("div", { className: "scroll" });
  readonly #pager = new Pager(PAGE_GROUPS, () => this.#filters.arrange({}));
  #lines: { key: Scalar; line: HTMLElement }[] = [];
  #shown: Sheet | null = null;

  constructor(grouping: Grouping, filters: Filters) {
    this.#grouping = grouping;
    this.#filters = filters;
    const names = grouping.keys.map(({ name }) => name);
    this.element = element(
      "section",
      { className: "card groups", ariaLabel: this.name },
      cardHeader(
        "Group by",
        chooser("Group by", names, this.#column.name, (group) => filters.arrange({ group })),
        this.#pager.element,
        exportButtons(this.name, () => this.#shown),
      ),
      this.#body,
    );
    for (const column of grouping.keys) {
      const saved = filters.takeSaved(ownerOf(column));
      if (Array.isArray(saved))
        this.#pick(
          column,
          saved.map((key) => keyOf(key, column)),
        );
    }
  }

  get #column(): Column {
    const { keys } = this.#grouping;
    return keys.find(({ name }) => name === this.#filters.layout.group) ?? keys[0];
  }

  /** Those of its query, by the names that it shows. */
  get #columns(): Column[] {
    const { measure } = this.#grouping;
    return [
      this.#column,
      ...(this.#lookup?.shown ?? []),
      { name: this.#column.name === "rows" ? "count" : "rows", type: "BIGINT" },
      ...(measure ? [{ name: nameOf(measure), type: "DOUBLE" }] : []),
    ];
  }

  get #order(): Order {
    const { groupOrder } = this.#filters.layout;
    const names = this.#columns.map(({ name }) => name);
    if (groupOrder && names.includes(groupOrder.column)) return groupOrder;
    return { column: names.at(this.#grouping.measure ? -2 : -1) ?? "", descending: true };
  }

  prepare(): Sql {
    this.#markPicked();
    const { table, measure } = this.#grouping;
    const conditions = this.#filters.conditions(ownerOf(this.#column));
    // The key's column is named for its place among the choices, so an answer says what it is of.
    const place = identifier(String(this.#grouping.keys.indexOf(this.#column)));
    const [key, lookup] = [identifier(this.#column.name), this.#lookup];
    const details = (lookup?.shown ?? []).map(({ name }) => sql`${identifier(name)}, `);
    const join = lookup
      ? sql`left join ${identifier(lookup.table)} on ${key} = ${identifier(lookup.key)}`
      : sql``;
    const { column, descending } = this.#order;
    const by = new Sql(
      `${this.#columns.findIndex(({ name }) => name === column) + 1}${descending ? " desc" : ""}`,
    );
    const all = sql`select ${key} as ${place}, ${joined(details, "")} count(*) as n, ${valueOf(measure)} as value
      from ${table} ${join} ${where(conditions)} group by all order by ${by}, 1`;
    this.#pager.follow(all.text + all.parameters.join());
    return sql`${all} limit ${PAGE_GROUPS + 1} offset ${this.#pager.offset}`;
  }

  get #lookup(): Lookup | undefined {
    const { lookup } = this.#grouping;
    return lookup?.from.includes(this.#column.name) ? lookup : undefined;
  }

  show(result: Answer): void {
    const place = result.columns[0]?.name ?? "";
    if (this.#grouping.keys[Number(place)] !== this.#column) return;
    const rows = result.toArray(PAGE_GROUPS);
    const focused = this.#lines.find(({ line }) => line === document.activeElement);
    this.#lines = rows.map((row) => {
      const key = (row[place] ?? null) as Scalar;
      return { key, line: this.#lineOf(key, row, rows) };
    });
    const columns = this.#columns;
    this.#shown = { columns, rows: sheetOf(result).rows.slice(0, PAGE_GROUPS) };
    this.#pager.show(result.numRows);
    const onSort = (groupOrder: Order) => this.#filters.arrange({ groupOrder });
    const body = element("tbody", {}, ...this.#lines.map(({ line }) => line));
    this.#body.replaceChildren(
      element("table", { role: "grid" }, headings(columns, { order: this.#order, onSort }), body),
    );
    this.#markPicked();
    if (focused) this.#lines.find(({ key }) => isSameKey(key, focused.key))?.line.focus();
  }

  fail(error: unknown): void {
    this.#shown = null;
    this.#body.replaceChildren(problem(error));
  }

  #lineOf(key: Scalar, row: Row, all: Row[]): HTMLElement {
    const { n, value = null } = row;
    const column = this.#column;
    const count = element("td", { className: "number meter" }, formatCount(Number(n)));
    count.style.setProperty(
      "--share",
      String(Number(n) / Math.max(...all.map((own) => Number(own.n)))),
    );
    const details = (this.#lookup?.shown ?? []).map(({ name, type }) =>
      valueCell(row[name] ?? null, type),
    );
    const line = element("tr", { tabIndex: 0 }, valueCell(key, column.type), ...details, count);
    if (this.#grouping.measure) {
      const isSmallScale = all.every((row) => Math.abs(Number(row.value)) < 1);
      const text = value === null ? null : formatMean(Number(value), isSmallScale);
      line.append(valueCell(text, "DOUBLE"));
    }
    line.onclick = () => this.#toggle(column, key);
    line.onkeydown = (event) => {
      if (event.key === "Enter") line.click();
    };
    return line;
  }

  #picked(column: Column): Scalar[] {
    return this.#filters.get(ownerOf(column))?.keys ?? [];
  }

  #markPicked(): void {
    const picked = this.#picked(this.#column);
    for (const { key, line } of this.#lines) {
      line.ariaSelected = String(picked.some((other) => isSameKey(key, other)));
    }
  }

  #toggle(column: Column, key: Scalar): void {
    const picked = this.#picked(column);
    const others = picked.filter((other) => !isSameKey(key, other));
    this.#pick(column, others.length < picked.length ? others : [...picked, key]);
  }

  #pick(column: Column, keys: Scalar[]): void {
    const description = keys.map((each) => formatValue(each, column.type)).join(", ");
    const filter = {
      title: column.name,
      description,
      condition: isAnyOf(column, keys),
      keys,
      saved: keys.map(parameterOf),
    };
    this.#filters.set(ownerOf(column), keys.length > 0 ? filter : null);
  }
}

function ownerOf({ name }: Column): string {
  return `groups of ${name}`;
}
