import type { CsvOptions, LoadedTable, Sluice, Source } from "sluice";

import type { Loading } from "./dataset.ts";

export function hasTable(db: Sluice, table: string): Promise<boolean> {
  return db.query(`describe ${table}`).then(
    () => true,
    () => false,
  );
}

export function loadTable(
  db: Sluice,
  table: string,
  source: Source,
  loading: Loading,
  csv?: CsvOptions,
): Promise<LoadedTable> {
  return db.load(table, source, {
    csv,
    signal: loading.signal,
    onProgress({ phase, done, total }) {
      const step = phase === "download" ? "Reading the file" : "Decoding its rows";
      loading.report(step, total ? done / total : undefined);
    },
  });
}
