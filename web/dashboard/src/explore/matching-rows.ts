import type { Column } from "sluice";

import { identifier, joined, sql, where, type Sql } from "../data/sql.ts";
import { cardHeader, element, problem } from "../ui/dom.ts";
import { rowsTable } from "../ui/table.ts";
import type { Filters } from "./filters.ts";
import type { View } from "./view.ts";

const MOST_ROWS = 30;

export function matchingRows(table: Sql, columns: Column[], filters: Filters): View {
  const name = "Matching rows";
  const list = joined(
    columns.map((column) => identifier(column.name)),
    ", ",
  );
  const body = element("div", { className: "scroll", tabIndex: 0 });
  const caption = element("span", { className: "quiet caption" }, `the first ${MOST_ROWS}`);
  return {
    name,
    element: element(
      "section",
      { className: "card", ariaLabel: name },
      cardHeader(name, caption),
      body,
    ),
    prepare: () =>
      sql`select ${list} from ${table} ${where(filters.conditions())} limit ${MOST_ROWS}`,
    show: (result) => body.replaceChildren(rowsTable(result)),
    fail: (error) => body.replaceChildren(problem(error)),
  };
}
