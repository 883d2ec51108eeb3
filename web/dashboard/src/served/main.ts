// The dashboard for tables that `sluice serve` or a notebook's kernel holds.
import "../styles/index.css";

import type { Dataset } from "../data/dataset.ts";
import { inspect } from "../data/inspect.ts";
import { identifier, run, sql } from "../data/sql.ts";
import { EnginePanel } from "../engine-panel.ts";
import { explore } from "../explore/explorer.ts";
import { Filters } from "../explore/filters.ts";
import { filtersFromAddress, keepInAddress } from "../explore/saved-view.ts";
import { SqlBox } from "../sql-box.ts";
import { recall, remember } from "../ui/address.ts";
import { byId, chooser, messageOf } from "../ui/dom.ts";
import { formatRows } from "../ui/format.ts";
import { showLoading, showProblem } from "../ui/status.ts";
import { startTabs } from "../ui/tabs.ts";
import { kernelEngine, serverEngine } from "./remote.ts";

/** Only a widget names one. */
const ownTable = document.documentElement.dataset.table;
const db = ownTable === undefined ? serverEngine() : kernelEngine();
const panel = new EnginePanel();
const sqlBox = new SqlBox(panel);
let current = new AbortController();

async function describe(table: string): Promise<Dataset> {
  const name = identifier(table);
  const described = (await run(db, sql`describe ${name}`)).toArray();
  const columns = await Promise.all(
    described.map(async ({ column_name, column_type }) => {
      const column = { name: column_name as string, type: column_type as string };
      const read = run(db, sql`describe select ${identifier(column.name)} from ${name}`);
      return {
        ...column,
        supported: await read.then(
          () => true,
          () => false,
        ),
      };
    }),
  );
  const rows = Number((await run(db, sql`select count(*) as n from ${name}`)).toArray()[0]?.n);
  return { ...(await inspect(db, table, columns)), title: table, subtitle: formatRows, rows };
}

async function open(table: string, filters: Filters): Promise<void> {
  current.abort();
  const { signal } = (current = new AbortController());
  showProblem("");
  showLoading("Choosing bins");
  const dataset = await describe(table);
  if (signal.aborted) return;
  byId("loading").hidden = true;
  remember("table", table);
  sqlBox.attach(db, dataset.examples);
  explore(db, { dataset, filters, panel, signal });
  keepInAddress(filters, signal);
}

function report(error: unknown): void {
  byId("loading").hidden = true;
  byId("title").textContent = "No table is open";
  showProblem(messageOf(error));
}

async function start(): Promise<void> {
  const tables =
    ownTable === undefined
      ? (await db.query("show tables")).toArray().map(({ name }) => name as string)
      : [ownTable];
  const first = tables.find((name) => name === recall("table")) ?? tables[0];
  if (first === undefined) throw new Error("The server was started without a file.");
  if (tables.length > 1) {
    byId("sources").append(
      chooser("Table", tables, first, (name) => void open(name, new Filters()).catch(report)),
    );
  }
  await open(first, filtersFromAddress());
}

for (const part of document.querySelectorAll("[data-in-tab]")) part.remove();
startTabs();
start().catch(report);
