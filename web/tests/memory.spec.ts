import { readFileSync } from "node:fs";
import { join } from "node:path";

import { expect, test } from "./support/fixtures.ts";
import { openNumbers } from "./support/numbers.ts";
import { WEB } from "./support/server.ts";

const TIERS = [
  { name: "threads", options: { threads: 3 } },
  { name: "one thread", options: { threads: 1 } },
  { name: "WebGPU", options: { threads: 1, backend: "webgpu" } },
] as const;

for (const { name, options } of TIERS) {
  test(`20 rounds of load and drop leave memory flat on ${name}`, async ({
    isolated: { page },
  }) => {
    await openNumbers(page, 300_000, options);
    const rounds = await page.evaluate(async () => {
      const ipc = (await db.query("from t")).toIPC();
      const lines = Array.from({ length: 200_000 }, (_, id) => `${id},${id % 7},word${id % 999}\n`);
      const sources = [ipc, new Blob(["id,k,s\n", lines.join("")])];
      const seen = [];
      for (let round = 0; round < 20; ++round) {
        for (const source of sources) {
          await db.load("u", source);
          await db.query("select k, max(id) from u group by k");
          await failureOf(db.query("select nothing from u"));
          await db.drop("u");
        }
        await failureOf(db.load("u", ipc.subarray(0, ipc.length / 2)));
        seen.push(await internals.memoryOf(db));
      }
      return seen;
    });
    // A round allocates about 20 MB, and keeps 3 MB until its drop.
    const [early, last] = [rounds[2], rounds[19]];
    if (early === undefined || last === undefined) throw new Error("rounds are missing");
    expect(last.used - early.used).toBeLessThan(16_384);
    expect(last.reserved).toBeLessThanOrEqual(1.5 * early.reserved);
    expect(last.gpu).toBe(early.gpu);
  });
}

for (const threads of [1, 3]) {
  test(`a full memory is an error, on ${threads} thread(s)`, async ({ isolated: { page } }) => {
    await openNumbers(page, 1_000_000, { threads, backend: "cpu" });
    const seen = await page.evaluate(async () => {
      await db.query("create table narrow as select k from t");
      await internals.repeatTable(db, "many", "narrow", 100);
      const before = await internals.memoryOf(db);
      const failures = [
        await failureOf(internals.repeatTable(db, "t", "t", 1000)),
        await failureOf(db.query("select k, k + 1, k + 2, k + 3, k + 4, k + 5 from many")),
      ];
      const leaked = (await internals.memoryOf(db)).used - before.used;
      return { failures, leaked, rows: await rowsOf("select count(*), sum(k) from t") };
    });
    expect(seen.failures).toEqual(Array(2).fill(expect.stringMatching(/^memory: out of memory/)));
    expect(seen.leaked).toBeLessThan(65_536);
    expect(seen.rows).toEqual([[1_000_000, 2_999_997]]);
  });
}

// Which allocation fails first depends on the size.
for (const pages of [678, 730, 768]) {
  test(`many queries that find ${pages} pages full leave them usable`, async ({ plain }) => {
    const glue = readFileSync(join(WEB, "dist/core-single.js"), "utf8");
    expect(glue).toContain("maximum:65536");
    plain.server.route("/dist/core-single.js", glue.replace("maximum:65536", `maximum:${pages}`));
    await openNumbers(plain.page, 200_000, { backend: "cpu" });
    const seen = await plain.page.evaluate(async () => {
      let tables = 0;
      for (const rows of [200_000, 20_000, 2000, 200, 2]) {
        const add = () =>
          db.query(`create table c${tables++} as select id + 1 from t limit ${rows}`);
        while ((await failureOf(add())) === "no error");
      }
      const ask = () => failureOf(db.query("select k, count(*) from t where id > 5 group by k"));
      const outcomes = await Promise.all(Array.from({ length: 1000 }, ask));
      await db.drop("c0");
      return { outcomes: [...new Set(outcomes)], rows: await rowsOf("select count(*) from t") };
    });
    expect(seen.outcomes.filter((outcome) => !/^(memory|no error)/.test(outcome))).toEqual([]);
    expect(seen.outcomes.join()).toContain("memory");
    expect(seen.rows).toEqual([[200_000]]);
  });
}

test("a table above 2 GiB loads, and is queried", async ({ isolated: { page } }) => {
  await openNumbers(page, 1_000_000, { threads: 2, backend: "webgpu" });
  const seen = await page.evaluate(async () => {
    await db.query("create table ids as select id from t");
    for (const name of "abc") await internals.repeatTable(db, name, "ids", 180);
    const { used } = await internals.memoryOf(db);
    const text = Array.from({ length: 1_500_000 }, (_, n) => `${n},é${n % 3}\n`).join("");
    await db.load("high", new Blob(["n,s\n", text]));
    await internals.repeatTable(db, "higher", "high", 8);
    return { used, rows: await rowsOf("select s, max(n) from higher group by s order by s") };
  });
  expect(seen.used).toBeGreaterThan(2 ** 31);
  expect(seen.rows).toEqual([0, 1, 2].map((rest) => [`é${rest}`, 1_499_997 + rest]));
});
