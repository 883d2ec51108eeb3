import { CallOrder } from "./call_order.ts";
import { Channel } from "./channel.ts";
import { SluiceError } from "./error.ts";
import { encodeParameters, requireText } from "./parameters.ts";
import type { Calls, WireResult } from "./protocol.ts";
import { Result } from "./result.ts";
import { oneOf, settle } from "./settings.ts";
import { toWire } from "./source.ts";
import type {
  AppendOptions,
  ExplainOptions,
  Explanation,
  Info,
  LoadedTable,
  LoadOptions,
  Options,
  Parameters,
  QueryOptions,
  Row,
  Source,
} from "./types.ts";

// A query that has one in a name or a literal only waits a little longer for its abort.
const WRITING_WORDS = /\b(create|drop|insert)\b/i;

function tableName(name: string): string {
  if (requireText(name, "a table's name") !== "") return name;
  throw new TypeError("a table's name must not be empty");
}

function checkedSchema(schema: object): Record<string, string> {
  const columns =
    typeof schema === "object" && !Array.isArray(schema) ? Object.entries(schema) : [];
  const names = new Set(columns.map(([name]) => name.toLowerCase()));
  if (names.size === 0 || names.size < columns.length || names.has("")) {
    throw new TypeError(
      'schema must give each column one name and a type, as in { id: "INTEGER" }',
    );
  }
  return Object.fromEntries(
    columns.map(([name, type]) => [name, requireText(type, "a column's type")]),
  );
}

/** A set of tables, and the worker, threads and GPU that query them. */
export class Sluice {
  readonly info: Readonly<Info>;
  /** @internal */
  readonly channel: Channel;
  /** @internal */
  readonly infoWith: (found: Calls["open"]["value"]) => Info;
  readonly #order = new CallOrder();

  private constructor(channel: Channel, infoWith: Sluice["infoWith"], info: Info) {
    this.channel = channel;
    this.infoWith = infoWith;
    this.info = info;
  }

  static async create(options: Options = {}): Promise<Sluice> {
    const { settings, whyOneThread } = settle(options);
    const notify = options.onNotice ?? ((message: string) => console.warn(message));
    const channel = new Channel(notify);
    const infoWith: Sluice["infoWith"] = ({ gpu, whyNoGpu }) => ({
      threads: settings.threads,
      gpu,
      notes: [whyOneThread, whyNoGpu].filter((note) => note !== null),
    });
    try {
      const info = infoWith(await channel.call("open", settings));
      if (whyOneThread !== null) notify(whyOneThread);
      return new Sluice(channel, infoWith, info);
    } catch (error) {
      await channel.close();
      throw error;
    }
  }

  /** Makes a table of a copy of the source. It replaces one of that name once it is complete. */
  async load(name: string, source: Source, options: LoadOptions = {}): Promise<LoadedTable> {
    return this.#load(name, source, options, false);
  }

  /** Adds the source's rows to a table, matching columns by name, and describes the whole table. */
  async append(name: string, source: Source, options: AppendOptions = {}): Promise<LoadedTable> {
    return this.#load(name, source, { ...options, schema: undefined }, true);
  }

  /**
   * Runs statements and returns the last one's result. Queries sent together share a scan.
   * `R` is the caller's word for the type of its rows, and is not checked.
   */
  async query<R extends object = Row>(
    sql: string,
    params?: Parameters,
    options: QueryOptions = {},
  ): Promise<Result<R>> {
    return new Result<R>(await this.#run(requireText(sql, "sql"), params, options));
  }

  /** Where a query would run, and why. */
  async explain(
    sql: string,
    params?: Parameters,
    options: ExplainOptions = {},
  ): Promise<Explanation> {
    const text = `${options.analyze ? "EXPLAIN ANALYZE" : "EXPLAIN"} ${requireText(sql, "sql")}`;
    const { explanation } = await this.#run(text, params, options, true);
    if (explanation === null) throw new SluiceError("internal", "EXPLAIN gave no explanation");
    return explanation;
  }

  /** Frees a table, once the queries sent before have ended. */
  async drop(name: string): Promise<void> {
    await this.#run(`DROP TABLE "${tableName(name).replaceAll('"', '""')}"`, undefined, {});
  }

  /** Ends the worker and frees everything. Calls that are still open reject. */
  close(): Promise<void> {
    return this.channel.close();
  }

  #load(
    name: string,
    source: Source,
    options: LoadOptions,
    appends: boolean,
  ): Promise<LoadedTable> {
    const { signal, onProgress } = options;
    const format =
      options.format && oneOf("format", options.format, ["csv", "json", "parquet", "arrow"]);
    const given = Object.entries(options.csv ?? {}).filter(([, value]) => value !== undefined);
    const csv = Object.fromEntries(
      given.map(([option, value]) => [
        option,
        typeof value === "object" ? JSON.stringify(value) : String(value),
      ]),
    );
    const schema = options.schema && checkedSchema(options.schema);
    const args = { name: tableName(name), format, csv, schema, appends };
    const ahead = this.#order.ahead(name, signal);
    const loading = toWire(source, Object.keys(schema ?? {}), signal).then(
      async ({ wire, transfer }) => {
        await ahead;
        const call = { signal, transfer, onEvent: onProgress, mayWrite: true };
        return this.channel.call("load", { ...args, source: wire }, call);
      },
    );
    return this.#order.add(name, loading);
  }

  #run(
    sql: string,
    params: Parameters | undefined,
    { signal }: QueryOptions,
    single = false,
  ): Promise<WireResult> {
    const parameters = encodeParameters(params);
    const mayWrite = WRITING_WORDS.test(sql);
    const call = this.channel.call("query", { sql, parameters, single }, { signal, mayWrite });
    return this.#order.add(null, call);
  }
}
