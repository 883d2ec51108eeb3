import type { LoadedTable, Sluice, Source } from "sluice";

import type { Loading } from "./dataset.ts";

export function loadTable(
  db: Sluice,
  table: string,
  source: Source,
  loading: Loading,
): Promise<LoadedTable> {
  return db.load(table, source, {
    signal: loading.signal,
    onProgress({ phase, done, total }) {
      const step = phase === "download" ? "Reading the file" : "Decoding its rows";
      loading.report(step, total ? done / total : undefined);
    },
  });
}
