// Counts the bytes and round trips of selective queries on a remote Parquet file of about 1 GB.
import { execFile } from "node:child_process";
import { createReadStream, mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";

import { chromium } from "@playwright/test";
import { sum } from "d3";
import { asyncBufferFromFile, parquetMetadataAsync } from "hyparquet";

import { openBlank } from "../tests/support/blank.ts";
import { launchOptions } from "../tests/support/chromium.ts";
import { startServer, WEB } from "../tests/support/server.ts";
import { figure, printTable } from "./markdown.ts";

const ROWS = 45_000_000;
const FIRST = 20_000_000;
const DELAY_MS = 30;
const READ = ["id", "b"];

async function command(sql: string): Promise<string> {
  const args = ["query", "--backend", "cpu", "--format", "csv", sql];
  const { stdout } = await promisify(execFile)(join(WEB, "../build/sluice"), args);
  return stdout.trim().split("\n").at(-1) ?? "";
}

const folder = mkdtempSync(join(tmpdir(), "sluice-remote-"));
const path = join(folder, "t.parquet");
const columns = "range id, sqrt(range) a, range * 7919 % 1000003 b, ln(range + 1) c";
await command(`copy (select ${columns} from range(${ROWS})) to '${path}'`);
const { size } = statSync(path);
const { row_groups } = await parquetMetadataAsync(await asyncBufferFromFile(path));

/** Of the column chunks that may hold these ids. */
function neededBytes(first: number, last: number): number {
  const chunks = row_groups.flatMap(({ columns }) => {
    const ids = columns[0]?.meta_data?.statistics;
    return Number(ids?.max_value) >= first && Number(ids?.min_value) <= last ? columns : [];
  });
  return sum(chunks, ({ meta_data }) =>
    READ.includes(meta_data?.path_in_schema[0] ?? "")
      ? Number(meta_data?.total_compressed_size)
      : 0,
  );
}

// A request is one trip later than the latest that was answered before it came.
let seen = { bytes: 0, requests: 0, trips: 0 };
const server = await startServer({ isolated: true });
const url = server.route("/t.parquet", async (request, response) => {
  const trip = seen.trips + 1;
  await new Promise((go) => setTimeout(go, DELAY_MS));
  const range = /(\d+)-(\d+)/.exec(request.headers.range ?? "");
  const [start, end] = [Number(range?.[1] ?? 0), Math.min(Number(range?.[2] ?? size), size - 1)];
  response.writeHead(range ? 206 : 200, {
    ETag: '"1"',
    "Content-Length": end - start + 1,
    ...(range && { "Content-Range": `bytes ${start}-${end}/${size}` }),
  });
  seen.requests++;
  seen.trips = Math.max(seen.trips, trip);
  if (request.method === "HEAD") return void response.end();
  seen.bytes += end - start + 1;
  createReadStream(path, { start, end }).pipe(response);
});
const browser = await chromium.launch(launchOptions());

async function inBrowser(sql: string): Promise<string> {
  const page = await openBlank(await browser.newPage(), server);
  return page.evaluate(async (sql) => {
    const db = await sluice.Sluice.create({ backend: "cpu" });
    return String((await db.query(sql)).toArray()[0]?.total);
  }, sql);
}

async function measure(): Promise<string[][]> {
  const rows = [];
  for (const percent of [0.1, 1, 10]) {
    const last = FIRST + (ROWS * percent) / 100 - 1;
    let total = 0;
    for (let id = FIRST; id <= last; id++) total += (id * 7919) % 1_000_003;
    const sql = `select sum(b)::bigint total from '${url}' where id between ${FIRST} and ${last}`;
    for (const [host, ask] of Object.entries({ command, Chromium: inBrowser })) {
      seen = { bytes: 0, requests: 0, trips: 0 };
      if ((await ask(sql)) !== String(total)) throw new Error(`${host} gave a wrong answer`);
      const bytes = [figure(seen.bytes / 1e6), figure(seen.bytes / neededBytes(FIRST, last))];
      rows.push([`${percent}%`, host, ...bytes, String(seen.requests), String(seen.trips)]);
    }
  }
  return rows;
}

try {
  printTable(
    `A file of ${figure(size / 1e6)} MB, in ${row_groups.length} row groups`,
    ["Rows", "Host", "MB fetched", "Over the chunks' bytes", "Requests", "Round trips"],
    await measure(),
  );
} finally {
  await browser.close();
  await server.close();
  rmSync(folder, { recursive: true });
}
