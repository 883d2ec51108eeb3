// For the dashboard, the benchmarks and the tests. The package does not export this.
import type { CliffPoint, Settings } from "./protocol.ts";
import type { Sluice } from "./sluice.ts";
import type { Info, LoadedTable } from "./types.ts";

export type { CliffPoint };

export interface CliffOptions {
  /** Hears of each point as it is measured, and of how many there will be. */
  onPoint: (point: CliffPoint, total: number) => void;
  signal?: AbortSignal;
}

/** Makes the table `name` of real copies of the rows of `from`. */
export function repeatTable(
  db: Sluice,
  name: string,
  from: string,
  copies: number,
): Promise<LoadedTable> {
  return db.channel.call("repeat", { name, from, copies });
}

/** Keeps the tables and views. Returns what `db.info` would now be. A failure changes nothing. */
export async function switchBackend(db: Sluice, backend: Settings["backend"]): Promise<Info> {
  return db.infoWith(await db.channel.call("backend", { backend }));
}

/** Returns the GPU that was measured. Unlike queries, this takes a software adapter too. */
export function measureCliff(
  db: Sluice,
  { onPoint, signal }: CliffOptions,
): Promise<{ gpu: { name: string; software: boolean } | null }> {
  return db.channel.call("cliff", {}, { signal, onEvent: (e) => onPoint(e.point, e.total) });
}

/** Bytes: of the core's live allocations, of its whole memory, and of its GPU buffers. */
export function memoryOf(db: Sluice): Promise<{ used: number; reserved: number; gpu: number }> {
  return db.channel.call("memory", {});
}
