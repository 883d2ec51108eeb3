import type { Contender } from "./contender.ts";

/** The page's headers decide between the threaded and the single-threaded build. */
export async function startSluice(copies: number): Promise<Contender> {
  const db = await sluice.Sluice.create({ backend: "cpu" });
  await db.load("original", "/data/flights-3m.parquet");
  await internals.repeatTable(db, "flights", "original", copies);
  await db.drop("original");
  return {
    threads: db.info.threads,
    async engine(query, run) {
      const result = await db.query(query.sql(run));
      return { rows: () => result.toArray() };
    },
  };
}
