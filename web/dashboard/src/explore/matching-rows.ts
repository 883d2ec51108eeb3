import type { Dataset } from "../data/dataset.ts";
import { identifier, joined, sql, where } from "../data/sql.ts";
import { cardHeader, element, problem } from "../ui/dom.ts";
import { exportButtons, sheetOf, type Sheet } from "../ui/export.ts";
import { Pager } from "../ui/pager.ts";
import { rowsTable } from "../ui/table.ts";
import type { Filters } from "./filters.ts";
import type { View } from "./view.ts";

const PAGE_ROWS = 30;

export function matchingRows({ table, columns, doubts }: Dataset, filters: Filters): View {
  const name = "Matching rows";
  const list = joined(
    columns.map((column) => identifier(column.name)),
    ", ",
  );
  const body = element("div", { className: "scroll", tabIndex: 0 });
  const pager = new Pager(PAGE_ROWS, () => filters.arrange({}));
  const allows = (column: { name: string }) => !doubts.has(column.name);
  const order = () => {
    const { rowOrder } = filters.layout;
    return columns.some((own) => own.name === rowOrder?.column && allows(own))
      ? rowOrder
      : undefined;
  };
  let shown: Sheet | null = null;
  return {
    name,
    element: element(
      "section",
      { className: "card", ariaLabel: name },
      cardHeader(
        name,
        pager.element,
        exportButtons(name, () => shown),
      ),
      body,
    ),
    prepare() {
      const by = order();
      const sorted = by
        ? sql`order by ${identifier(by.column)} ${by.descending ? sql`desc` : sql``}`
        : sql``;
      const all = sql`select ${list} from ${identifier(table)} ${where(filters.conditions())} ${sorted}`;
      pager.follow(all.text + all.parameters.join());
      return sql`${all} limit ${PAGE_ROWS + 1} offset ${pager.offset}`;
    },
    show(result) {
      pager.show(result.numRows);
      shown = sheetOf(result);
      shown.rows.splice(PAGE_ROWS);
      body.replaceChildren(
        rowsTable(shown, {
          order: order(),
          allows,
          onSort: (rowOrder) => filters.arrange({ rowOrder }),
        }),
      );
    },
    fail(error) {
      shown = null;
      body.replaceChildren(problem(error));
    },
  };
}
