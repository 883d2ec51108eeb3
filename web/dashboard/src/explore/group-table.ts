import type { Column, Result, Row, Value } from "sluice";

import type { Lookup } from "../data/dataset.ts";
import { meanOf } from "../data/mean.ts";
import { identifier, joined, sql, where, type Sql } from "../data/sql.ts";
import { cardHeader, element, problem } from "../ui/dom.ts";
import { formatCount, formatMean, formatValue } from "../ui/format.ts";
import { headings, valueCell } from "../ui/table.ts";
import type { Filters } from "./filters.ts";
import type { View } from "./view.ts";

const MOST_GROUPS = 50;

export interface Grouping {
  table: Sql;
  /** The columns that can be grouped by. The first is chosen at the start. */
  keys: [Column, ...Column[]];
  measure: Column | null;
  lookup: Lookup | undefined;
}

const isSameKey = (a: Value, b: Value) => a?.valueOf() === b?.valueOf();

function isAnyOf({ name }: Column, keys: Value[]): Sql {
  const column = identifier(name);
  // As text, a parameter takes the column's type, however wide that is.
  const parameter = (key: Value) => (typeof key === "bigint" ? String(key) : key);
  const terms = keys.map((key) =>
    key === null ? sql`${column} is null` : sql`${column} = ${parameter(key)}`,
  );
  return joined(terms, " or ");
}

/** The largest groups of a column. A click on one filters the other views. */
export class GroupTable implements View {
  readonly name = "Groups";
  readonly element: HTMLElement;
  readonly #grouping: Grouping;
  readonly #filters: Filters;
  readonly #body = element("div", { className: "scroll" });
  #column: Column;
  #lines: { key: Value; line: HTMLElement }[] = [];

  constructor(grouping: Grouping, filters: Filters) {
    this.#grouping = grouping;
    this.#filters = filters;
    this.#column = grouping.keys[0];
    const options = grouping.keys.map(({ name }) => element("option", {}, name));
    const chooser = element("select", { ariaLabel: "Group by" }, ...options);
    chooser.onchange = () => {
      this.#column = grouping.keys[chooser.selectedIndex] ?? this.#column;
      filters.dispatchEvent(new Event("change"));
    };
    this.element = element(
      "section",
      { className: "card groups", ariaLabel: this.name },
      cardHeader(
        "Group by",
        chooser,
        element("span", { className: "quiet caption" }, `the largest ${MOST_GROUPS}`),
      ),
      this.#body,
    );
  }

  prepare(): Sql {
    this.#markPicked();
    const { table, measure } = this.#grouping;
    const conditions = this.#filters.conditions(ownerOf(this.#column));
    // The key's column is named for its place among the choices, so an answer says what it is of.
    const place = identifier(String(this.#grouping.keys.indexOf(this.#column)));
    const [key, lookup] = [identifier(this.#column.name), this.#lookup];
    const details = (lookup?.shown ?? []).map(({ name }) => sql`, ${identifier(name)}`);
    const join = lookup
      ? sql`left join ${identifier(lookup.table)} on ${key} = ${identifier(lookup.key)}`
      : sql``;
    return sql`select ${key} as ${place}, count(*) as n, ${meanOf(measure)} as mean ${joined(details, "")}
      from ${table} ${join} ${where(conditions)} group by all order by 2 desc, 1 limit ${MOST_GROUPS}`;
  }

  get #lookup(): Lookup | undefined {
    const { lookup } = this.#grouping;
    return lookup?.from.includes(this.#column.name) ? lookup : undefined;
  }

  show(result: Result): void {
    const place = result.columns[0]?.name ?? "";
    if (this.#grouping.keys[Number(place)] !== this.#column) return;
    const { measure } = this.#grouping;
    const rows = result.toArray();
    const focused = this.#lines.find(({ line }) => line === document.activeElement);
    this.#lines = rows.map((row) => {
      const key = row[place] ?? null;
      return { key, line: this.#lineOf(key, row, rows) };
    });
    const columns = [
      this.#column,
      ...(this.#lookup?.shown ?? []),
      { name: "rows", type: "BIGINT" },
    ];
    if (measure) columns.push({ name: `mean ${measure.name}`, type: "DOUBLE" });
    const body = element("tbody", {}, ...this.#lines.map(({ line }) => line));
    const className = this.#lookup ? "joined" : "";
    this.#body.replaceChildren(
      element("table", { role: "grid", className }, headings(columns), body),
    );
    this.#markPicked();
    if (focused) this.#lines.find(({ key }) => isSameKey(key, focused.key))?.line.focus();
  }

  fail(error: unknown): void {
    this.#body.replaceChildren(problem(error));
  }

  #lineOf(key: Value, row: Row, all: Row[]): HTMLElement {
    const { n, mean = null } = row;
    const column = this.#column;
    const count = element("td", { className: "number meter" }, formatCount(Number(n)));
    count.style.setProperty("--share", String(Number(n) / Number(all[0]?.n)));
    const details = (this.#lookup?.shown ?? []).map(({ name, type }) =>
      valueCell(row[name] ?? null, type),
    );
    const line = element("tr", { tabIndex: 0 }, valueCell(key, column.type), ...details, count);
    if (this.#grouping.measure) {
      const isSmallScale = all.every((row) => Math.abs(Number(row.mean)) < 1);
      const text = mean === null ? null : formatMean(Number(mean), isSmallScale);
      line.append(valueCell(text, "DOUBLE"));
    }
    line.onclick = () => this.#toggle(column, key);
    line.onkeydown = (event) => {
      if (event.key === "Enter") line.click();
    };
    return line;
  }

  #picked(column: Column): Value[] {
    return this.#filters.get(ownerOf(column))?.keys ?? [];
  }

  #markPicked(): void {
    const picked = this.#picked(this.#column);
    for (const { key, line } of this.#lines) {
      line.ariaSelected = String(picked.some((other) => isSameKey(key, other)));
    }
  }

  #toggle(column: Column, key: Value): void {
    const picked = this.#picked(column);
    const others = picked.filter((other) => !isSameKey(key, other));
    const keys = others.length < picked.length ? others : [...picked, key];
    const description = keys.map((each) => formatValue(each, column.type)).join(", ");
    const filter = { title: column.name, description, condition: isAnyOf(column, keys), keys };
    this.#filters.set(ownerOf(column), keys.length > 0 ? filter : null);
  }
}

function ownerOf({ name }: Column): string {
  return `groups of ${name}`;
}
