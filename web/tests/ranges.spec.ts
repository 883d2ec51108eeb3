// Parquet on a server, which a query reads by ranges.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { parquetMetadata } from "hyparquet";

import { expect, test } from "./support/connected.ts";
import type { Site } from "./support/fixtures.ts";
import { WEB } from "./support/server.ts";

const ROWS = 3_000_000;
const FIRST = 2_200_000;
const SELECTIVE = `select count(*)::int n, sum(a)::double s from '/t.parquet' where id >= ${FIRST}`;
const valueOf = (id: number) => (id * 7919) % 1_000_003;

type Fault = "no ranges" | "changes" | "fails" | "drops";
let file: Buffer;
let answer: object;

test.beforeAll(() => {
  const folder = mkdtempSync(join(tmpdir(), "sluice-ranges-"));
  const path = join(folder, "t.parquet");
  const rows = `select range id, range * 7919 % 1000003 a, sqrt(range) b from range(${ROWS})`;
  execFileSync(join(WEB, "../build/sluice"), ["query", `copy (${rows}) to '${path}'`]);
  file = readFileSync(path);
  rmSync(folder, { recursive: true });
  let s = 0;
  for (let id = FIRST; id < ROWS; id++) s += valueOf(id);
  answer = { n: ROWS - FIRST, s };
});

/** A round ends once every request so far has had its reply. */
function serve({ server }: Site, fault?: Fault) {
  const seen = { bytes: 0, rounds: 0, open: 0 };
  server.route("/t.parquet", async (request, response) => {
    if (seen.open++ === 0) seen.rounds++;
    await new Promise((go) => setTimeout(go, 30));
    seen.open--;
    const isLate = seen.rounds > 2;
    const range = fault === "no ranges" ? null : /(\d+)-(\d+)/.exec(request.headers.range ?? "");
    const body = range ? file.subarray(Number(range[1]), Number(range[2]) + 1) : file;
    const ETag = fault === "changes" && isLate ? '"2"' : '"1"';
    const status = fault === "fails" && isLate ? 503 : range ? 206 : 200;
    response.writeHead(status, { ETag, "Content-Length": body.length });
    if (fault === "drops" && isLate) response.write(body.subarray(0, 9), () => response.destroy());
    else response.end(body);
    if (request.method === "GET") seen.bytes += body.length;
  });
  return seen;
}

const ask = ({ page }: Site, sql: string) =>
  page.evaluate((sql) => db.query(sql).then((result) => result.toArray(), String), sql);

test("a selective query fetches little more than its columns' row groups", async ({ site }) => {
  const seen = serve(site);
  expect(await ask(site, SELECTIVE)).toEqual([answer]);
  const needed = parquetMetadata(new Uint8Array(file).buffer)
    .row_groups.filter(
      ({ columns }) => Number(columns[0]?.meta_data?.statistics?.max_value) >= FIRST,
    )
    .flatMap(({ columns }) => columns.slice(0, 2))
    .reduce((sum, { meta_data }) => sum + Number(meta_data?.total_compressed_size), 0);
  expect(needed).toBeLessThan(file.length / 3);
  expect(seen.bytes).toBeLessThan(1.2 * needed);
  expect(seen.rounds).toBeLessThanOrEqual(6);
});

test("a count reads the footer, and a LIMIT the first row group", async ({ site }) => {
  const seen = serve(site);
  expect(await ask(site, "select count(*)::int n from '/t.parquet'")).toEqual([{ n: ROWS }]);
  expect(seen.bytes).toBeLessThanOrEqual(1 << 16);
  expect(await ask(site, "select a::int a from '/t.parquet' limit 1 offset 2")).toEqual([
    { a: valueOf(2) },
  ]);
  expect(seen.bytes).toBeLessThan(file.length / 5);
});

test("a file joins itself", async ({ site }) => {
  serve(site);
  const sql =
    "select y.a::int a from '/t.parquet' x join '/t.parquet' y on y.id = x.a where x.id = 5";
  expect(await ask(site, sql)).toEqual([{ a: valueOf(valueOf(5)) }]);
});

test("a server without ranges sends the file once", async ({ site }) => {
  const seen = serve(site, "no ranges");
  expect(await ask(site, SELECTIVE)).toEqual([answer]);
  expect(seen.bytes).toBe(file.length);
});

for (const [fault, message] of [
  ["changes", "has changed since it was opened"],
  ["fails", "answered 503"],
  ["drops", "the download broke off"],
] as const) {
  test(`a server that ${fault} in mid-query is an error`, async ({ site }) => {
    serve(site, fault);
    expect(await ask(site, SELECTIVE)).toMatch(new RegExp(`t\\.parquet.*${message}`));
    expect(await ask(site, "select 1 n")).toEqual([{ n: 1 }]);
  });
}

test("load takes a Response and a stream", async ({ site }) => {
  serve(site);
  const found = await site.page.evaluate(async () => [
    (await db.load("t", await fetch("/t.parquet"))).rows,
    (await db.load("t", new Blob(["n\n1\n2\n"]).stream())).rows,
    await db.load("t", await fetch("/absent.csv")).catch(String),
  ]);
  expect(found).toEqual([
    ROWS,
    2,
    expect.stringContaining('"/absent.csv": the server answered 404'),
  ]);
});
