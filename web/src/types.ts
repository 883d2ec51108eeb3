/** A cell of a result. `docs/browser.md` says which SQL type gives which. */
export type Value = Scalar | Uint8Array | Value[] | Map<Value, Value> | { [field: string]: Value };
export type Scalar = null | boolean | number | bigint | string | Date;
export type Row = Record<string, Value>;
/** A list fills `?` or `$1`, and an object fills `$name`. No parameter may be nested, or bytes. */
export type Parameters = readonly Value[] | Readonly<Record<string, Value>>;

export interface Column {
  name: string;
  /** As SQL spells it, such as "DECIMAL(5,2)". */
  type: string;
}

export interface Options {
  /** "auto" chooses for each query. The others force a processor. */
  backend?: "auto" | "cpu" | "webgpu";
  /** Which GPU: part of its name, or 0 for the fastest and 1 for the one that saves power. */
  device?: number | string;
  /** How "auto" chooses: "calibrated" predicts times, and "threshold" is a published rule. */
  policy?: "calibrated" | "threshold";
  /** Every core by default, up to 16. Always one without cross-origin isolation. */
  threads?: number;
  /** Bytes of GPU memory that columns may take. The rest stream through it. */
  memoryLimit?: number;
  /** Hears of what is no error, such as a lost GPU or a doubtful column. `console.warn` by default. */
  onNotice?: (message: string) => void;
}

/** What the engine found when it started. */
export interface Info {
  threads: number;
  /** The GPU that queries may use. */
  gpu: string | null;
  /** Why threads or a GPU are missing, if they are. */
  notes: string[];
}

/** A table of Apache Arrow JS or Flechette. */
export interface ArrowTable {
  readonly schema: { readonly fields: readonly { readonly name: string }[] };
  readonly numRows: number;
}

/** A string is a URL, or in Node a path. */
export type Source =
  | string
  | URL
  | Blob
  | Response
  | ReadableStream<Uint8Array>
  | ArrayBuffer
  | ArrayBufferView
  | ArrowTable
  | readonly object[];

export type Format = "csv" | "json" | "parquet" | "arrow";

/** The options of SQL's `read_csv`. What is left out is detected. JSON takes those from `ignore_errors` on. */
export interface CsvOptions {
  delim?: string;
  header?: boolean;
  quote?: string;
  escape?: string;
  comment?: string;
  nullstr?: string;
  skip?: number;
  skip_footer?: number;
  skip_empty_rows?: boolean;
  null_padding?: boolean;
  names?: readonly string[];
  decimal_separator?: "." | ",";
  thousands?: string;
  ignore_errors?: boolean;
  /** Types go by the names that DESCRIBE gives them, such as "INTEGER" or "DECIMAL(9,2)". */
  types?: Readonly<Record<string, string>> | readonly string[];
  columns?: Readonly<Record<string, string>>;
  filename?: boolean;
  date_order?: "dmy" | "mdy" | "ymd";
  dateformat?: string;
  timestampformat?: string;
  encoding?: string;
  all_varchar?: boolean;
}

export interface Progress {
  phase: "download" | "decode";
  done: number;
  /** Null while a server has not told the size. A phase's last report has `done === total`. */
  total: number | null;
}

export interface QueryOptions {
  signal?: AbortSignal;
}

export interface ExplainOptions extends QueryOptions {
  /** Runs the query too, and adds what happened. */
  analyze?: boolean;
}

export interface AppendOptions extends QueryOptions {
  /** Told from the first bytes by default. */
  format?: Format;
  csv?: CsvOptions;
  onProgress?: (progress: Progress) => void;
}

export interface LoadOptions extends AppendOptions {
  /** Every column of the table, in order, with a type such as "INTEGER" or "DECIMAL(9,2)". */
  schema?: Readonly<Record<string, string>>;
}

export interface LoadedTable {
  rows: number;
  /** `supported` is false for a column that no query can use, such as a list. */
  columns: (Column & { supported: boolean })[];
}

/** Where a statement's main scan ran, and why. */
export interface Route {
  backend: "cpu" | "webgpu";
  tier: "calling-thread" | "pool" | "gpu";
  strategy: string;
  /** The estimated share of rows that pass the filter. */
  density: number;
  /** That, over the estimated number of groups. */
  contentionDensity: number;
  reason: string;
  /** Above 1 if the scan also served queries that arrived with this one. */
  queriesInScan: number;
  /** In the engine, without the trip to and from its worker. */
  elapsedMs: number;
}

/** One step of a text search: where it ran, and with `analyze`, for how long. */
export interface SearchStep {
  backend: "cpu" | "webgpu";
  tier: Route["tier"];
  ms?: number;
}

/** A text predicate, answered over a column's distinct values. See `docs/search.md`. */
export interface Search {
  predicate: string;
  method: "frequency" | "trigram" | "direct";
  documents: number;
  candidates: number;
  matches?: number;
  /** Null for a direct scan. */
  phase1: SearchStep | null;
  phase2: SearchStep;
  [field: string]: unknown;
}

/** The object that `EXPLAIN` prints as JSON. `docs/routing.md` lists its other fields. */
export interface Explanation {
  backend: "cpu" | "webgpu";
  strategy: string;
  estimated_density: number;
  contention_density: number;
  reasons: string[];
  actual_density?: number;
  elapsed_ms?: number;
  searches: Search[];
  /** The operators as a tree, a line for each. */
  plan: string;
  [field: string]: unknown;
}
