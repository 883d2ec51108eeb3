import type { Column } from "sluice";

import type { Bins } from "./bins.ts";

export interface Dimension {
  title: string;
  unit?: string;
  bins: Bins;
}

/** A loaded table, and how to show it. */
export interface Dataset {
  table: string;
  title: string;
  subtitle: string;
  rows: number;
  /** Those that a query can use. */
  columns: Column[];
  dimensions: Dimension[];
  /** The column that the group-by table averages. */
  measure: Column | null;
  /** Which columns have no chart, and why. */
  omissions: string[];
  /** Statements for the SQL box, by name. */
  examples: Record<string, string>;
}

export interface Loading {
  signal: AbortSignal;
  /** `share` is left out while it is unknown. */
  report(step: string, share?: number): void;
}
