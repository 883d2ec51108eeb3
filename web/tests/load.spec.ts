import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";

import { build } from "esbuild";

import type { Progress } from "../src/types.ts";
import { expect, test } from "./support/connected.ts";
import { FLIGHTS, WEB } from "./support/server.ts";

declare global {
  var arrowJs: typeof import("apache-arrow");
}

const CSV = "n,s\n1,a\n2,é\n";
const ROWS = [
  { n: 1, s: "a" },
  { n: 2, s: "é" },
];

test("CSV loads from a URL, a File, a Blob and buffers, which stay whole", async ({ site }) => {
  site.server.route("/tests/support/near.csv", CSV);
  const { tables, left } = await site.page.evaluate(async (text) => {
    const bytes = new TextEncoder().encode(text);
    const padded = new TextEncoder().encode(`xx${text}yy`);
    const shared = new Uint8Array(new SharedArrayBuffer(bytes.length));
    shared.set(bytes);
    const sources = [
      "near.csv",
      new URL("near.csv", location.href),
      URL.createObjectURL(new Blob([text])),
      `data:text/csv,${encodeURIComponent(text)}`,
      new File([text], "dropped.txt"),
      new Blob([text]),
      bytes.buffer,
      new DataView(padded.buffer, 2, bytes.length),
      shared,
    ];
    const tables = [];
    for (const source of sources) tables.push(await roundTrip(source));
    return { tables, left: [bytes.length, padded.length] };
  }, CSV);
  expect(tables).toEqual(new Array(9).fill(ROWS));
  expect(left).toEqual([13, 17]);
});

test("append adds rows by name, or fails and adds none", async ({ site }) => {
  const found = await site.page.evaluate(async (text) => {
    await db.load("t", new Blob([text]));
    const before = db.query("select count(*) as n from t");
    const { rows } = await db.append("t", [{ s: "b", n: 3 }, { n: 4 }]);
    await db.append("t", new Blob(["s,n\nc,5\n"]));
    const refusal = await db.append("t", [{ n: 6 }, { n: 6.5 }]).catch(String);
    const all = await db.query("from t");
    return { before: (await before).toArray(), rows, refusal, all: all.toArray() };
  }, CSV);
  expect(found).toEqual({
    before: [{ n: 2 }],
    rows: 4,
    refusal: expect.stringContaining('column "n": 6.5 would change') as unknown,
    all: [...ROWS, { n: 3, s: "b" }, { n: 4, s: null }, { n: 5, s: "c" }],
  });
});

test("CSV takes options, and a server may compress it", async ({ site }) => {
  const long = `a;b\n${"NA;007\n".repeat(100_000)}`;
  const url = site.server.route("/packed.csv", (_, response) => {
    response.setHeader("Content-Encoding", "gzip").end(gzipSync(long));
  });
  const rows = await site.page.evaluate(async (url) => {
    await db.load("t", url, { csv: { nullstr: "NA", all_varchar: true, header: true } });
    return (await db.query("select a, b, count(*) as n from t group by all")).toArray();
  }, url);
  expect(rows).toEqual([{ a: null, b: "007", n: 100_000 }]);
});

test("Node reads paths and file URLs", async () => {
  const { Sluice } = await import(pathToFileURL(join(WEB, "dist/index.js")).href);
  const folder = await mkdtemp(join(tmpdir(), "sluice-"));
  const db = await Sluice.create({ backend: "cpu", threads: 2 });
  try {
    const path = join(folder, "50% #1.csv");
    await writeFile(path, CSV);
    for (const source of [path, pathToFileURL(path)]) {
      await db.load("t", source);
      expect((await db.query("from t")).toArray()).toEqual(ROWS);
    }
    expect((await db.load("t", FLIGHTS)).rows).toBe(3_000_000);
    for (const absent of [folder, join(folder, "absent.csv")]) {
      const message = expect.stringContaining(absent);
      await expect(db.load("t", absent)).rejects.toMatchObject({ kind: "file", message });
    }
  } finally {
    await db.close();
    await rm(folder, { recursive: true });
  }
});

test("progress rises to its total, and only Parquet fetches its reader", async ({ site }) => {
  const load = (url: string) =>
    site.page.evaluate(async (url) => {
      const reports: Progress[] = [];
      await db.load("t", url, { onProgress: (report) => reports.push(report) });
      return reports;
    }, url);
  const fetchedReader = () => site.server.requests.some((path) => /parquet.*\.js$/.test(path));
  const ofCsv = await load(site.server.route("/few.csv", CSV));
  expect(fetchedReader()).toBe(false);
  const ofParquet = await load("/data/flights-3m.parquet");
  expect(fetchedReader()).toBe(true);
  expect(ofParquet.at(-1)).toEqual({ phase: "decode", done: 3_000_000, total: 3_000_000 });
  for (const reports of [ofCsv, ofParquet]) {
    const phases = Map.groupBy(reports, ({ phase }) => phase);
    expect([...phases.keys()]).toEqual(["download", "decode"]);
    for (const phase of phases.values()) {
      const done = phase.map((report) => report.done);
      expect(done).toEqual(done.toSorted((a, b) => a - b));
      expect(phase.at(-1)?.total).toBe(done.at(-1));
    }
  }
});

test("an aborted load keeps the old table, and frees its memory", async ({ site }) => {
  const stalled = site.server.route("/stalled.csv", (_, response) => void response.write(CSV));
  const outcome = await site.page.evaluate(async (stalled) => {
    await db.load("t", [{ kept: 1 }]);
    const abortAt = (url: string, isTime: (progress: Progress) => boolean) => {
      const controller = new AbortController();
      const onProgress = (progress: Progress) => isTime(progress) && controller.abort("enough");
      return db.load("t", url, { signal: controller.signal, onProgress }).catch(String);
    };
    const reasons = [await abortAt(stalled, () => true)];
    const used = [];
    // The first round also starts the threads, whose stacks stay.
    for (let round = 0; round < 3; round++) {
      const midway = ({ phase, done }: Progress) => phase === "decode" && done > 0;
      reasons.push(await abortAt("/data/flights-3m.parquet", midway));
      await db.load("u", [{ a: 1 }]);
      used.push((await internals.memoryOf(db)).used);
    }
    const grown = Number(used.at(-1)) - Number(used[0]);
    return { reasons, grown, rows: (await db.query("from t")).toArray() };
  }, stalled);
  expect(outcome).toMatchObject({ reasons: new Array(4).fill("enough"), rows: [{ kept: 1 }] });
  expect(outcome.grown).toBeLessThan(500_000);
});

test("a load that is aborted late either rejects or replaces", async ({ site }) => {
  const mismatches = await site.page.evaluate(async () => {
    await db.load("t", [{ n: 0 }]);
    const found = [];
    for (let round = 1; round <= 20; round++) {
      const abort = new AbortController();
      const onProgress = ({ done, total }: Progress) => done === total && abort.abort();
      const options = { signal: abort.signal, onProgress };
      const loaded = await db.load("t", new Blob([`n\n${round}\n`]), options).catch(() => null);
      const replaced = (await db.query("from t")).toArray()[0]?.n === round;
      if (replaced !== (loaded !== null)) found.push(round);
    }
    return found;
  });
  expect(mismatches).toEqual([]);
});

test("a load takes effect after the calls before it", async ({ site }) => {
  const seen = await site.page.evaluate(async () => {
    const many = Array.from({ length: 300_000 }, (_, n) => ({ n }));
    const count = async () => (await db.query("select count(*) n from t")).toArray()[0]?.n;
    await Promise.all([db.load("t", many), db.load("T", [{ n: 1 }])]);
    const afterTwoLoads = await count();
    await db.load("t", many);
    const slow = db.query(`select sum(${Array(30).fill("ln(n + 1)").join(" + ")}) from t`);
    const [, before] = await Promise.all([slow, count(), db.drop("t"), db.load("t", [{ n: 1 }])]);
    return [afterTwoLoads, before, await count()];
  });
  expect(seen).toEqual([1, 300_000, 1]);
});

test("a file that cannot be read is refused by name", async ({ site: { page, server } }) => {
  server.route("/broken.csv", (_, response) => {
    response.setHeader("Content-Length", 1000).write(CSV, () => response.destroy());
  });
  const cases: [name: string, body: string | Uint8Array | null, error: RegExp][] = [
    ["absent.csv", null, /^file: .*answered 404/],
    ["broken.csv", null, /^file: .*(broke off|request failed)/],
    ["fallback.csv", "<!DOCTYPE html>\n<html></html>", /^file: .*HTML page/],
    ["fallback.parquet", "\n<html lang=en>", /^file: .*HTML page/],
    ["text.parquet", CSV, /^file: .*not Parquet/],
    ["text.arrow", CSV, /^file: .*not Arrow/],
    ["cut.parquet", "PAR1\x15\0\x15\0\0\0\0\0\0\0", /^file: .*cut short/],
    ["rows", '[{"n": 1},\n{"n" 2}]', /^file: .*line 2: .*JSON/],
    ["rows.xlsx", "PK\x03\x04\x14\0", /^unsupported: .*spreadsheets/],
    ["rows.csv.gz", gzipSync(CSV).subarray(0, -3), /^file: .*gzip/],
    ["rows.zst", Uint8Array.of(0x28, 0xb5, 0x2f, 0xfd, 0), /^file: .*zstd/],
    ["ragged.csv", `${CSV}3,c,d\n`, /^file: .*line 4/],
  ];
  for (const [name, body, error] of cases) {
    if (body) server.route(`/${name}`, body);
    const found = await page.evaluate((url) => failureOf(roundTrip(url)), `/${name}?key=secret`);
    expect(found).toMatch(error);
    expect(found.split(`/${name}"`)).toHaveLength(2);
    expect(found).not.toContain("secret");
  }
});

test("a URL's password stays out of errors", async ({ site }) => {
  const found = await site.page.evaluate(() =>
    failureOf(roundTrip(`http://me:secret@${location.host}/rows.csv?key=secret`)),
  );
  expect(found).toMatch(/^file: .*request failed/);
  expect(found).not.toContain("secret");
});

test("a header that resembles another format is still CSV", async ({ site }) => {
  for (const name of ["PAR1", "[id]", "{x}", "ARROW1", "<5"]) {
    const text = `${name},other\n1,2\n`;
    const rows = await site.page.evaluate((text) => roundTrip(new Blob([text])), text);
    expect(rows).toEqual([{ [name]: 1, other: 2 }]);
  }
});

test("objects take their types from every value", async ({ site }) => {
  const { columns, ends } = await site.page.evaluate(async () => {
    const first = { whole: 1, late: 1, big: 1, wide: -1n, flag: false, constructor: "\ufeffa" };
    const objects: object[] = new Array(200_000).fill({ ...first, never: null, list: [1] });
    const last = { whole: undefined, late: 0.5, big: 2n ** 62n, wide: -(10n ** 37n), flag: true };
    objects.push({ ...last, when: new Date(-1) });
    const { columns } = await db.load("t", objects);
    const ends = await db.query("select * exclude (list) from t limit 2 offset 199999");
    return { columns, ends: ends.toArray().map(Object.values) };
  });
  expect(columns.map(({ name, type, supported }) => [name, supported ? type : null])).toEqual([
    ["whole", "BIGINT"],
    ["late", "DOUBLE"],
    ["big", "BIGINT"],
    ["wide", "DECIMAL(38,0)"],
    ["flag", "BOOLEAN"],
    ["constructor", "VARCHAR"],
    ["never", expect.anything()],
    ["list", null],
    ["when", "TIMESTAMP"],
  ]);
  expect(ends).toEqual([
    [1, 1, 1, -1, false, "\ufeffa", null, null],
    [null, 0.5, 2n ** 62n, -(10n ** 37n), true, null, null, new Date(-1)],
  ]);
});

test("objects are never coerced", async ({ site }) => {
  const errors = await site.page.evaluate(() => {
    const pairs = [
      [1, "1"],
      [true, 1],
      [0.5, 1n],
      [new Date(0), 0],
      ["a", {}],
      [new Date(0), new Date(NaN)],
      ["a", "\ud800"],
      [1n, 10n ** 38n],
    ];
    return Promise.all(pairs.map(([a, b]) => failureOf(roundTrip([{ v: a }, {}, { v: b }]))));
  });
  expect(errors).toEqual(new Array(8).fill(expect.stringMatching(/^data: column "v", row 2: /)));
  const others = await site.page.evaluate(() =>
    Promise.all([[], [[1]], [null], {}, 5].map((source) => failureOf(roundTrip(source as never)))),
  );
  expect(others.map((error) => error.split(":")[0]).join()).toBe(
    "data,data,data,unsupported,unsupported",
  );
  const map = await site.page.evaluate(() =>
    failureOf(roundTrip([{ v: 1 }, new Map([["v", 2]])] as never)),
  );
  expect(map).toMatch(/^data: row 1 is not an object/);
});

test("the page gets turns while many objects are read", async ({ site }) => {
  const reason = await site.page.evaluate(() => {
    const controller = new AbortController();
    const last = Object.defineProperty({}, "n", { enumerable: true, get: () => [] });
    const objects = [...new Array(3_000_000).fill({ n: 1, s: "a" }), last];
    setTimeout(() => controller.abort("had a turn"));
    return db.load("t", objects, { signal: controller.signal }).catch(String);
  });
  expect(reason).toBe("had a turn");
});

test("a Flechette table loads, with several batches and dictionaries", async ({ site }) => {
  const { found, given, after } = await site.page.evaluate(async () => {
    const given = Array.from({ length: 21 }, (_, row) => ({
      n: row % 4 === 0 ? null : row,
      flag: row % 5 === 0 ? null : row % 3 === 0,
      label: row % 7 === 0 ? null : `é${row % 3}`,
      text: "x".repeat(row),
      price: row / 4,
      day: new Date(86_400_000 * (row - 5)),
    }));
    const types = {
      n: flechette.uint64(),
      flag: flechette.bool(),
      label: flechette.dictionary(flechette.utf8(), flechette.int8()),
      text: flechette.largeUtf8(),
      price: flechette.decimal(10, 2),
      day: flechette.dateDay(),
    };
    const names = Object.keys(types) as (keyof typeof types)[];
    const columns = Object.fromEntries(names.map((name) => [name, given.map((row) => row[name])]));
    const table = flechette.tableFromArrays(columns, { types, maxBatchRows: 5, useDate: true });
    return { found: await roundTrip(table), given, after: table.toArray() };
  });
  expect(found).toEqual(given);
  expect(after).toEqual(given);
});

test("the pieces of a long column share its dictionary", async ({ site }) => {
  const found = await site.page.evaluate(async () => {
    const label = Array.from({ length: 300_000 }, (_, row) => `label ${row % 3}`);
    const types = { label: flechette.dictionary(flechette.utf8()) };
    await db.load("t", flechette.tableFromArrays({ label }, { types }));
    return (await db.query("select label, count(*) n from t group by 1 order by 1")).toArray();
  });
  expect(found).toEqual([0, 1, 2].map((key) => ({ label: `label ${key}`, n: 100_000 })));
});

test("slices of an Arrow JS table load", async ({ site: { page, server } }) => {
  const { outputFiles } = await build({
    stdin: { contents: 'export * from "apache-arrow"', resolveDir: WEB },
    bundle: true,
    format: "esm",
    write: false,
  });
  const url = server.route("/arrow.js", outputFiles[0]?.contents ?? "");
  await page.evaluate(`import("${url}").then((module) => { arrowJs = module; })`);
  const { found, given } = await page.evaluate(async () => {
    const { Bool, Dictionary, Float64, Int16, Int64, Table, Utf8, vectorFromArray } = arrowJs;
    const part = (first: number) => {
      const rows = Array.from({ length: 30 }, (_, row) => first + row);
      const some = <T>(make: (row: number) => T) => rows.map((row) => (row % 7 ? make(row) : null));
      const label = new Dictionary(new Utf8(), new Int16(), 1);
      return new Table({
        big: vectorFromArray(
          some((row) => 2n ** 60n + BigInt(row)),
          new Int64(),
        ),
        x: vectorFromArray(
          some((row) => row / 2),
          new Float64(),
        ),
        flag: vectorFromArray(
          some((row) => row % 3 === 0),
          new Bool(),
        ),
        text: vectorFromArray(
          some((row) => `é${row}`),
          new Utf8(),
        ),
        label: vectorFromArray(
          some((row) => `l${row >> 2}`),
          label,
        ),
      });
    };
    const table = part(0).concat(part(100)).slice(3, 55).slice(8);
    return { found: await roundTrip(table), given: table.toArray().map((row) => row.toJSON()) };
  });
  expect(given).toHaveLength(44);
  expect(found).toEqual(given);
});

test("a schema gives the table its columns, from any source", async ({ site }) => {
  const tables = await site.page.evaluate(async () => {
    const schema = { day: "DATE", id: "smallint", price: "DECIMAL(5,2)", code: "VARCHAR" };
    const row = { code: "1.50", id: 7, price: 0.1, day: "2024-02-29" };
    const sources = [
      [row],
      flechette.tableFromArrays(Object.fromEntries(Object.entries(row).map(([k, v]) => [k, [v]]))),
      new Blob(["code,ID,price,day\n1.50,7,0.1,2024-02-29\n"]),
      new Blob([JSON.stringify([row])]),
      [{ id: 7 }],
      [],
    ];
    const tables = [];
    for (const source of sources) {
      const { columns } = await db.load("t", source, { schema });
      const rows = (await db.query("from t")).toArray();
      tables.push({ columns: columns.map(({ name, type }) => `${name} ${type}`), rows });
    }
    return tables;
  });
  const columns = ["day DATE", "id SMALLINT", "price DECIMAL(5,2)", "code VARCHAR"];
  const whole = [{ day: new Date("2024-02-29"), id: 7, price: 0.1, code: "1.50" }];
  const sparse = [{ day: null, id: 7, price: null, code: null }];
  expect(tables).toEqual(
    [whole, whole, whole, whole, sparse, []].map((rows) => ({ columns, rows })),
  );
});

test("a source that does not fit its schema leaves the old table", async ({ site }) => {
  const { errors, rows } = await site.page.evaluate(async () => {
    await db.load("t", [{ old: 1 }]);
    const cases: [object, unknown][] = [
      [{ n: 1.5 }, { n: "INTEGER" }],
      [{ n: 300 }, { n: "TINYINT" }],
      [{ n: 1, extra: 2 }, { n: "INTEGER" }],
      [{ n: 1 }, { n: "NUMBER" }],
      [{ n: 1 }, { n: "INTEGER", N: "INTEGER" }],
      [{ n: 1 }, { n: 4 }],
      [{ n: 1 }, ["INTEGER"]],
    ];
    const errors = [];
    for (const [row, schema] of cases) {
      errors.push(await db.load("t", [row], { schema: schema as never }).catch(String));
    }
    return { errors, rows: (await db.query("from t")).toArray() };
  });
  const reasons = [/1.5 would change/, /300/, /"extra"/, /unknown type "NUMBER"/];
  const misuses = [/^TypeError: schema/, /^TypeError: a column's type/, /^TypeError: schema/];
  expect(errors).toEqual([...reasons, ...misuses].map((reason) => expect.stringMatching(reason)));
  expect(rows).toEqual([{ old: 1 }]);
});
