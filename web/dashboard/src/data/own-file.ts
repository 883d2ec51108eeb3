import type { CsvOptions, Sluice } from "sluice";

import { formatRows } from "../ui/format.ts";
import type { Dataset, Loading } from "./dataset.ts";
import { inspect } from "./inspect.ts";
import { loadTable } from "./load.ts";

/** Once the table has replaced the last one, nothing may fail, nor heed an abort. */
export async function loadOwnFile(
  db: Sluice,
  file: File,
  csv: CsvOptions,
  loading: Loading,
): Promise<Dataset> {
  const { rows, columns } = await loadTable(db, "data", file, loading, csv);
  loading.report("Choosing bins");
  return {
    ...(await inspect(db, "data", columns)),
    title: file.name,
    subtitle: (now) => `${formatRows(now)}, in the table “data”`,
    rows,
  };
}
