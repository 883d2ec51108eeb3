import { tableFromIPC } from "apache-arrow";

import type { Value } from "../src/types.ts";
import { expect, test } from "./support/connected.ts";

const VALUES: [sql: string, value: Value][] = [
  ["true", true],
  ["null", null],
  ["null::varchar", null],
  ["(-128)::tinyint", -128],
  ["255::utinyint", 255],
  ["(-32768)::smallint", -32768],
  ["65535::usmallint", 65535],
  ["(-2147483648)::integer", -(2 ** 31)],
  ["4294967295::uinteger", 2 ** 32 - 1],
  ["9007199254740991", 2 ** 53 - 1],
  ["-9007199254740991", 1 - 2 ** 53],
  ["9007199254740992", 2n ** 53n],
  ["-9007199254740993", -(2n ** 53n) - 1n],
  ["7::ubigint", 7],
  ["18446744073709551615::ubigint", 2n ** 64n - 1n],
  ["sum(-3)", -3],
  ["9223372036854775808::hugeint", 2n ** 63n],
  ["(-18446744073709551617)::hugeint", -(2n ** 64n) - 1n],
  ["1.50", 1.5],
  ["-0.07", -0.07],
  ["0.00", 0],
  ["0.1::decimal(38, 30)", 0.1],
  ["0::decimal(38, 30)", 0],
  ["0.30000000000000004", 0.30000000000000004],
  ["0.30000000000000003", "0.30000000000000003"],
  ["-90071992547409.93", "-90071992547409.93"],
  ["1234567890123456789.10", "1234567890123456789.10"],
  ["0.1::float", Math.fround(0.1)],
  ["'nan'::double", NaN],
  ["-0e0", -0],
  ["''", ""],
  ["'\ufeffé😀'", "\ufeffé😀"],
  ["date '0001-02-03'", new Date("0001-02-03")],
  ["interval '1 day 1500 microseconds'", 86_400_001.5],
  ["timestamp '1969-12-31 23:59:59.9999'", new Date(-1)],
  ["timestamp_ns '1970-01-01 00:00:00.001999999'", new Date(1)],
  ["date '300000-02-29'", "+300000-02-29T00:00:00.000Z"],
  ["time '00:00:01.5'", 1500],
  ["interval '1 year 2 days 3 seconds'", { months: 12, days: 2, milliseconds: 3000 }],
  ["'\\x00a'::blob", new Uint8Array([0, 97])],
  ["'[1]'::json", "[1]"],
  ["[[1.50, null], [], null]", [[1.5, null], [], null]],
  ["{'a': [date '2020-01-02'], 'b': {'c': 'é'}}", { a: [new Date("2020-01-02")], b: { c: "é" } }],
  ["(1, 'a')", [1, "a"]],
];

test("an infinite date is its name", async ({ site }) => {
  const days = await site.page.evaluate(async () => {
    // A stream of two days, whose values are then replaced.
    await db.query("create table t (d date); insert into t values ('1970-01-02'), ('1970-01-03')");
    const stream = (await db.query("from t")).toIPC();
    const words = new Int32Array(stream.slice().buffer);
    const at = words.findLastIndex((word, index) => word === 1 && words[index + 1] === 2);
    words.set([2 ** 31 - 1, 1 - 2 ** 31], at);
    return roundTrip(words);
  });
  expect(days).toEqual([{ d: "infinity" }, { d: "-infinity" }]);
});

test("a map is a Map", async ({ site }) => {
  const entries = await site.page.evaluate(async () => {
    const [row] = (await db.query("select map {1: ['a'], 2: null} as m")).toArray();
    return row?.m instanceof Map ? [...row.m] : null;
  });
  expect(entries).toEqual([
    [1, ["a"]],
    [2, null],
  ]);
});

test("each type gives a plain value, and no digit is lost", async ({ site }) => {
  const sql = `select ${VALUES.map(([sql], index) => `${sql} as v${index}`).join(", ")}`;
  const [row] = await site.page.evaluate(async (sql) => (await db.query(sql)).toArray(), sql);
  expect(VALUES.map(([sql], index) => [sql, row?.[`v${index}`]])).toEqual(VALUES);
});

test("no name loses a column", async ({ site }) => {
  const entries = await site.page.evaluate(async () => {
    const result = await db.query(
      "select 1 as a, 2 as a, 3 as a_1, date '2020-01-01' as __proto__",
    );
    return result.toArray().map(Object.entries);
  });
  expect(entries).toEqual([
    [
      ["a", 1],
      ["a_2", 2],
      ["a_1", 3],
      ["__proto__", new Date("2020-01-01")],
    ],
  ]);
});

test("a result of many batches keeps its rows in order", async ({ site }) => {
  const wrong = await site.page.evaluate(async () => {
    const given = Array.from({ length: 300_001 }, (_, n) => ({
      n,
      s: n % 11 === 0 ? null : `${n < 200_000 ? "a" : "é"}${n}`,
      b: n % 13 === 0 ? null : n % 3 === 0,
    }));
    const objects = await roundTrip(given);
    const viaArrow = flechette.tableFromIPC((await db.query("from t")).toIPC()).toArray();
    return [objects, viaArrow].map((rows) => JSON.stringify(rows) !== JSON.stringify(given));
  });
  expect(wrong).toEqual([false, false]);
});

test("Arrow JS reads a result, with rows or without", async ({ site }) => {
  const read = async (sql: string) => {
    const ipc = await site.page.evaluate(async (sql) => [...(await db.query(sql)).toIPC()], sql);
    return tableFromIPC(new Uint8Array(ipc));
  };
  const query = "select 1::tinyint as n, 'é' as s, null::double as x, 2 = 2 as b";
  const [full, empty] = [await read(query), await read(`${query} where false`)];
  expect(full.toArray().map((row) => row.toJSON())).toEqual([{ n: 1, s: "é", x: null, b: true }]);
  expect(empty.numRows).toBe(0);
  expect(empty.schema.fields.join()).toBe("n: Int8,s: Utf8,x: Float64,b: Bool");
  expect((await read("drop table if exists absent")).numCols).toBe(0);
});
