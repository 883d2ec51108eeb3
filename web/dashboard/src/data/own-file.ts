import type { Column, CsvOptions, Sluice } from "sluice";

import { messageOf } from "../ui/dom.ts";
import { formatRows } from "../ui/format.ts";
import { isNumeric, isTemporal } from "./column-types.ts";
import type { Dataset, Dimension, Loading } from "./dataset.ts";
import { fitBins, type Select } from "./fit-bins.ts";
import { loadTable } from "./load.ts";
import { identifier, run, sql } from "./sql.ts";

const MOST_CHARTS = 12;

/** A column with two readings is loaded as text, and refuses to be sorted. */
async function findDoubts(db: Sluice, columns: Column[]): Promise<Dataset["doubts"]> {
  const doubts = new Map<string, string>();
  for (const { name } of columns.filter(({ type }) => type === "VARCHAR")) {
    await run(db, sql`describe select 1 from data order by ${identifier(name)}`).catch((error) =>
      doubts.set(name, messageOf(error)),
    );
  }
  return doubts;
}

/** Once the table has replaced the last one, nothing may fail, nor heed an abort. */
export async function loadOwnFile(
  db: Sluice,
  file: File,
  csv: CsvOptions,
  loading: Loading,
): Promise<Dataset> {
  const loaded = await loadTable(db, "data", file, loading, csv);
  const columns = loaded.columns.filter(({ supported }) => supported);
  const omissions = loaded.columns
    .filter(({ supported }) => !supported)
    .map(({ name }) => `${name} (unsupported type)`);
  const doubts = await findDoubts(db, columns);
  omissions.push(...[...doubts.keys()].map((name) => `${name} (more than one reading)`));

  loading.report("Choosing bins");
  const select: Select = async (list, rest = sql``) =>
    (await run(db, sql`select ${list} from data ${rest}`)).toArray();
  const dimensions: Dimension[] = [];
  let measure = null;
  for (const column of columns.filter(({ type }) => isNumeric(type) || isTemporal(type))) {
    const bins =
      dimensions.length < MOST_CHARTS
        ? await fitBins(select, column).catch(messageOf)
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
    doubts,
    examples: { "First rows": "select * from data limit 20", Describe: "describe data" },
  };
}
