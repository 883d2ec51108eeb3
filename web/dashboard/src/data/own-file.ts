import type { Sluice } from "sluice";

import { formatRows } from "../ui/format.ts";
import { isNumeric, isTemporal } from "./column-types.ts";
import type { Dataset, Dimension, Loading } from "./dataset.ts";
import { fitBins, type Select } from "./fit-bins.ts";
import { loadTable } from "./load.ts";
import { run, sql } from "./sql.ts";

const MOST_CHARTS = 12;

export async function loadOwnFile(db: Sluice, file: File, loading: Loading): Promise<Dataset> {
  const loaded = await loadTable(db, "data", file, loading);
  const columns = loaded.columns.filter(({ supported }) => supported);
  const omissions = loaded.columns
    .filter(({ supported }) => !supported)
    .map(({ name }) => `${name} (unsupported type)`);

  loading.report("Choosing bins");
  const select: Select = async (list, rest = sql``) =>
    (await run(db, sql`select ${list} from data ${rest}`, loading.signal)).toArray();
  const dimensions: Dimension[] = [];
  let measure = null;
  for (const column of columns.filter(({ type }) => isNumeric(type) || isTemporal(type))) {
    const bins =
      dimensions.length < MOST_CHARTS
        ? await fitBins(select, column)
        : `over ${MOST_CHARTS} charts`;
    if (typeof bins === "string") {
      omissions.push(`${column.name} (${bins})`);
      continue;
    }
    dimensions.push({ title: column.name, bins });
    // The first numeric column is often an identifier, whose mean says nothing.
    if (isNumeric(column.type)) measure = column;
  }

  return {
    table: "data",
    title: file.name,
    subtitle: `${formatRows(loaded.rows)}, in the table “data”`,
    rows: loaded.rows,
    columns,
    dimensions,
    measure,
    omissions,
    examples: { "First rows": "select * from data limit 20", Describe: "describe data" },
  };
}
