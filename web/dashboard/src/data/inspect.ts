import type { Column } from "sluice";

import { messageOf } from "../ui/dom.ts";
import { isNumeric, isTemporal } from "./column-types.ts";
import type { Dataset, Dimension } from "./dataset.ts";
import type { Engine } from "./engine.ts";
import { fitBins } from "./fit-bins.ts";
import { identifier, run, sql } from "./sql.ts";

const FIRST_CHARTS = 12;

/** A column with two readings is loaded as text, and refuses to be sorted. */
async function findDoubts(
  db: Engine,
  table: string,
  columns: Column[],
): Promise<Dataset["doubts"]> {
  const doubts = new Map<string, string>();
  for (const { name } of columns.filter(({ type }) => type === "VARCHAR")) {
    const sorted = sql`describe select 1 from ${identifier(table)} order by ${identifier(name)}`;
    await run(db, sorted).catch((error) => doubts.set(name, messageOf(error)));
  }
  return doubts;
}

export const isChartable = ({ type }: Column) => isNumeric(type) || isTemporal(type);

/** Or why the column has none. */
export async function dimensionOf(
  db: Engine,
  table: string,
  column: Column,
): Promise<Dimension | string> {
  const bins = await fitBins(
    async (list, rest = sql``) =>
      (await run(db, sql`select ${list} from ${identifier(table)} ${rest}`)).toArray(),
    column,
  ).catch(messageOf);
  return typeof bins === "string" ? bins : { title: column.name, column: column.name, bins };
}

/** Chooses how to show a table of which nothing else is known. It never fails. */
export async function inspect(
  db: Engine,
  table: string,
  all: readonly (Column & { supported: boolean })[],
): Promise<Omit<Dataset, "title" | "subtitle" | "rows">> {
  const columns = all.filter(({ supported }) => supported);
  const omissions = all
    .filter(({ supported }) => !supported)
    .map(({ name }) => `${name} (unsupported type)`);
  const doubts = await findDoubts(db, table, columns);
  omissions.push(...[...doubts.keys()].map((name) => `${name} (more than one reading)`));

  const dimensions: Dimension[] = [];
  let measure = null;
  for (const column of columns.filter(isChartable)) {
    if (dimensions.length === FIRST_CHARTS) break;
    const dimension = await dimensionOf(db, table, column);
    if (typeof dimension === "string") {
      omissions.push(`${column.name} (${dimension})`);
      continue;
    }
    dimensions.push(dimension);
    // The first numeric column is often an identifier, whose mean says nothing.
    if (isNumeric(column.type)) measure = column;
  }
  const name = table === "data" ? table : identifier(table).text;
  const examples = { "First rows": `select * from ${name} limit 20`, Describe: `describe ${name}` };
  return { table, columns, dimensions, measure, omissions, doubts, examples };
}
