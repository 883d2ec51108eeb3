// The messages between a page and the engine's worker.
import type { ErrorKind } from "./error.ts";
import type { Column, Explanation, Format, Info, LoadedTable, Progress, Route } from "./types.ts";
import type { WireRows } from "./wire_rows.ts";
import type { WireSource } from "./wire_source.ts";

/** A bundler renames the package's files, so the page tells the worker where they are. */
export interface ModuleFiles {
  script: string;
  wasm: string;
}

export interface Assets {
  core: ModuleFiles;
  parquet: ModuleFiles;
}

export interface Settings {
  backend: "auto" | "cpu" | "webgpu";
  /** Empty for any. */
  device: string;
  /** Whether a worker thread of Node owns the engine, and so may end it without warning. */
  mayBeTerminated: boolean;
  policy: "calibrated" | "threshold";
  threads: number;
  memoryLimit: number | null;
  assets: Assets;
  /** What relative URLs start from. Absent in Node. */
  base: string | undefined;
}

/** A name, which is empty for a positional one; a SQL type; and text that casts to the value. */
export type WireParameter = [name: string, type: string, text: string | null];

export interface WireResult {
  columns: Column[];
  numRows: number;
  route: Route;
  explanation: Explanation | null;
  rows: WireRows;
}

/** One count of the lab's million-row experiment. */
export interface CliffPoint {
  processor: "gpu" | "cpu";
  /** "no atomics", "global atomic", "block reduction", "thread-local counters" and so on. */
  variant: string;
  /** The share of rows that match. */
  density: number;
  rows: number;
  /** The median time of one count. */
  ms: number;
  /** Empty when the count was right. */
  mistake: string;
}

export interface Calls {
  open: { args: Settings; value: { gpu: Info["gpu"]; whyNoGpu: string | null }; event: never };
  backend: { args: Pick<Settings, "backend">; value: Calls["open"]["value"]; event: never };
  query: {
    /** `single` refuses more than one statement. */
    args: { sql: string; parameters: WireParameter[]; single: boolean };
    value: WireResult;
    event: never;
  };
  load: {
    args: {
      name: string;
      source: WireSource;
      format: Format | undefined;
      csv: Record<string, string>;
      schema: Record<string, string> | undefined;
      appends: boolean;
    };
    value: LoadedTable;
    event: Progress;
  };
  repeat: {
    args: { name: string; from: string; copies: number };
    value: LoadedTable;
    event: never;
  };
  cliff: {
    args: object;
    value: { gpu: { name: string; software: boolean } | null };
    event: { point: CliffPoint; total: number };
  };
  memory: { args: object; value: { used: number; reserved: number; gpu: number }; event: never };
  close: { args: object; value: null; event: never };
}

export type Method = keyof Calls;
export type Call = { [M in Method]: { id: number; method: M; args: Calls[M]["args"] } }[Method];

/** A page posts a list of these: all that it has sent in one tick. */
export type ToWorker = Call | { id: number; method: "abort" };

export type ToPage =
  | { type: "value"; id: number; value: unknown }
  | { type: "event"; id: number; event: unknown }
  | { type: "error"; id: number; kind: ErrorKind; message: string }
  | { type: "notice"; message: string }
  /** The worker can do nothing more. */
  | { type: "crash"; message: string };
