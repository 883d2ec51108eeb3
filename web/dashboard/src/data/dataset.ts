import type { Column } from "sluice";

import type { Bins } from "./bins.ts";

export interface Dimension {
  title: string;
  /** The one whose own values it shows, if any. */
  column?: string;
  unit?: string;
  bins: Bins;
}

/** A small table that says more about some columns' values. It shares no name with the large one. */
export interface Lookup {
  table: string;
  key: string;
  /** The large table's columns that hold its keys. */
  from: string[];
  shown: Column[];
  /** For each key in use, what is shown of it, in lower case. */
  texts: Map<string, string>;
}

/** A loaded table, and how to show it. */
export interface Dataset {
  table: string;
  title: string;
  subtitle(rows: number): string;
  rows: number;
  /** Those that a query can use. */
  columns: Column[];
  dimensions: Dimension[];
  /** The column that the group-by table and the time series average at first. */
  measure: Column | null;
  lookup?: Lookup;
  /** Which columns have no chart, and why. */
  omissions: string[];
  /** The columns that have two readings, each with the engine's advice. They are only listed. */
  doubts: Map<string, string>;
  /** Statements for the SQL box, by name. */
  examples: Record<string, string>;
}

export interface Loading {
  signal: AbortSignal;
  /** `share` is left out while it is unknown. */
  report(step: string, share?: number): void;
}
