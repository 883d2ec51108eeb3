import { expect, test } from "./support/fixtures.ts";
import { openNumbers } from "./support/numbers.ts";

const ROWS = 700_000;
// Minutes of work, so a test ends only if this is really stopped.
const ENDLESS = `select sum(${Array(60).fill("ln(k + j + 1)").join(" + ")}) from many`;

test("uses threads where the page is isolated", async ({ isolated: { page } }) => {
  await openNumbers(page, ROWS, { threads: 3, backend: "cpu" });
  const seen = await page.evaluate(async () => {
    const result = await db.query("select sum(x * id) s from t where k < 7");
    return { info: db.info, notices, tier: result.route.tier };
  });
  expect(seen).toEqual({ info: { threads: 3, gpu: null, notes: [] }, notices: [], tier: "pool" });
});

test("runs on one thread without isolation, and says so", async ({ plain: { page, server } }) => {
  await openNumbers(page, ROWS, { threads: 3, backend: "cpu" });
  const note = expect.stringMatching(/one thread.*Cross-Origin-Opener-Policy/);
  expect(await page.evaluate(() => [db.info, notices])).toEqual([
    { threads: 1, gpu: null, notes: [note] },
    [note],
  ]);
  expect(await page.evaluate(() => rowsOf("select count(*) from t"))).toEqual([[ROWS]]);
  expect(server.requests.filter((path) => path.endsWith(".wasm"))).toEqual([
    "/dist/core-single.wasm",
  ]);
});

for (const threads of [1, 3]) {
  test.describe(`on ${threads} thread(s)`, () => {
    test.beforeEach(({ isolated: { page } }) => openNumbers(page, ROWS, { threads }));

    test("queries sent together share a scan, and fail apart", async ({ isolated: { page } }) => {
      const seen = await page.evaluate(async () => {
        const calls = [
          db.query("select count(*) n from t where k = ?", [3]),
          db.query("select max(id) n from t where k = $k", { k: 3 }),
          db.query("select sum(id * id) n from t"),
          db.query("select id n from t where k = 3 order by x limit 1"),
        ];
        const settled = await Promise.allSettled(calls);
        return settled.map((each) =>
          each.status === "rejected"
            ? each.reason.kind
            : [each.value.toArray()[0]?.n, each.value.route.queriesInScan],
        );
      });
      expect(seen).toEqual([[ROWS / 7, 4], [ROWS - 4, 4], "data", [3, 4]]);
    });

    test("an abort stops a running query and a waiting one", async ({ isolated: { page } }) => {
      const seen = await page.evaluate(async (endless) => {
        await db.query("create table few as select k, id % 200 j from t");
        await internals.repeatTable(db, "many", "few", 200);
        const abort = new AbortController();
        const running = failureOf(db.query(endless, [], abort));
        await new Promise((resolve) => setTimeout(resolve, 50));
        const waiting = failureOf(db.query("drop table t", [], abort));
        const after = rowsOf("select count(*) from t");
        await new Promise((resolve) => setTimeout(resolve, 50));
        abort.abort(new RangeError("enough"));
        return [
          await running,
          await waiting,
          await after,
          await failureOf(db.query("", [], abort)),
        ];
      }, ENDLESS);
      const reason = "RangeError: enough";
      expect(seen).toEqual([reason, reason, [[ROWS]], reason]);
    });

    test("an aborted INSERT either rejects or adds its rows", async ({ isolated: { page } }) => {
      const seen = await page.evaluate(async () => {
        await db.query("create table added (n integer)");
        const abort = new AbortController();
        const insert = db.query("insert into added values (1)", [], abort);
        await new Promise((resolve) => queueMicrotask(() => resolve(null)));
        // The worker goes on while this thread is busy, so the abort comes too late.
        for (const end = performance.now() + 300; performance.now() < end;);
        abort.abort();
        const told = await insert.then(
          () => 1,
          () => 0,
        );
        return { told, rows: await rowsOf("select count(*) from added") };
      });
      expect(seen.rows).toEqual([[seen.told]]);
    });

    test("an abort spares the rest of a shared scan its work", async ({ isolated: { page } }) => {
      const seen = await page.evaluate(async (endless) => {
        await db.query("create table few as select k, id % 200 j from t");
        await internals.repeatTable(db, "many", "few", 200);
        const signal = AbortSignal.timeout(100);
        const doomed = Array.from({ length: 8 }, () =>
          failureOf(db.query(endless, [], { signal })),
        );
        const kept = await db.query("select max(k) n from many");
        await Promise.all(doomed);
        return [kept.toArray(), kept.route.queriesInScan];
      }, ENDLESS);
      expect(seen).toEqual([[{ n: 6 }], 9]);
    });

    test("close ends open calls and refuses later ones", async ({ isolated: { page } }) => {
      const seen = await page.evaluate(async (endless) => {
        await db.query("create table few as select k, id % 200 j from t");
        await internals.repeatTable(db, "many", "few", 200);
        const kept = await db.query("select 5 n");
        const running = failureOf(db.query(endless));
        await new Promise((resolve) => setTimeout(resolve, 50));
        await Promise.all([db.close(), db.close()]);
        return [await running, await failureOf(db.query("select 1")), kept.toArray()];
      }, ENDLESS);
      const closed = "closed: the connection is closed";
      expect(seen).toEqual([closed, closed, [{ n: 5 }]]);
      await expect.poll(() => page.workers().length).toBe(0);
    });
  });
}

test("parameters keep their values, and stay values", async ({ plain: { page } }) => {
  await openNumbers(page, 1);
  const values = [
    null,
    true,
    7,
    2 ** 40,
    -0,
    0.1,
    NaN,
    -Infinity,
    2n ** 100n,
    "'; drop table t\0é",
  ];
  const dates = ["2001-02-03T04:05:06.789Z", "0042-01-01T00:00:00Z", "+012000-01-01T00:00:00Z"];
  const sent = [...values, ...dates.map((text) => new Date(text))];
  const seen = await page.evaluate(async (sent) => {
    const result = await db.query(`select ${sent.map((_, at) => `? c${at}`)}`, sent);
    return Object.values(result.toArray()[0] ?? {});
  }, sent);
  expect(seen).toEqual(sent);
});

test("a sum and a decimal are plain numbers", async ({ plain: { page } }) => {
  await openNumbers(page, 1);
  const seen = await page.evaluate(async () => {
    const result = await db.query("select sum(v) total, 7.25 price from (values (4), (5)) s(v)");
    return Object.values(result.toArray()[0] ?? {}).map(String);
  });
  expect(seen).toEqual(["9", "7.25"]);
});

test("bad input is named", async ({ plain: { page } }) => {
  await openNumbers(page, 1);
  const seen = await page.evaluate(() =>
    Promise.all(
      [
        db.query("selec 1"),
        db.query(" "),
        db.query("select idd from t"),
        db.query("select ?", [undefined as never]),
        db.query("select ?", [new Date(NaN)]),
        db.query("select '\ud800'"),
        db.query(`select ${"(".repeat(5000)}1${")".repeat(5000)}`),
        db.explain("select 1; drop table t"),
        db.drop('a"; drop table t; --'),
        db.load("", []),
        sluice.Sluice.create({ backend: "cuda" as never }),
        sluice.Sluice.create({ threads: 0 }),
      ].map(failureOf),
    ),
  );
  expect(seen).toEqual(
    [
      /^syntax: line 1, column 1/,
      /^syntax: there is no statement/,
      /^binding: .*unknown column "idd"; did you mean "id"/,
      /^unsupported: parameter 1 is undefined/,
      /^data: parameter 1 is an invalid Date/,
      /^data: sql holds half a surrogate pair/,
      /^unsupported: .*nest/i,
      /^syntax: explain takes one query/,
      /^binding: .*unknown table/,
      /^TypeError: a table's name/,
      /^TypeError: backend must be one of auto, cpu, webgpu/,
      /^RangeError: threads must be/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
  expect(await page.evaluate(() => rowsOf("select count(*) from t"))).toEqual([[1]]);
});

test("the deepest SQL that is allowed fits the stack", async ({ isolated: { page } }) => {
  await openNumbers(page, 100_000, { threads: 2 });
  const tall = `select max(id${" + k - k".repeat(245)}) from t`;
  const deep = `select max(${"abs(k + ".repeat(90)}id${")".repeat(90)}) from t where k = 0`;
  const nested = `${"select * from (".repeat(60)}select min(id) from t${" limit 5)".repeat(60)}`;
  const seen = await page.evaluate((all) => Promise.all(all.map(rowsOf)), [tall, deep, nested]);
  expect(seen).toEqual([[[99_999]], [[99_995]], [[0]]]);
});

test("explain gives the router's figures", async ({ plain: { page } }) => {
  await openNumbers(page, ROWS);
  const sql = "select k, count(*) from t where id < ? group by k";
  const [planned, analyzed] = await page.evaluate(
    (sql) => Promise.all([false, true].map((analyze) => db.explain(sql, [70_000], { analyze }))),
    sql,
  );
  expect(planned).toMatchObject({ backend: "cpu", estimated_density: expect.closeTo(0.1, 1) });
  expect(planned).not.toHaveProperty("actual_density");
  expect(analyzed).toMatchObject({ actual_density: 0.1, actual_groups: 7 });
});

test("FROM fetches files, afresh for each statement", async ({ plain: { page, server } }) => {
  await openNumbers(page, 1);
  let version = 0;
  server.route("/a.csv", (_, response) => void response.end(`n;s\n${++version};x\n`));
  server.route("/b.csv", "n,s\n10,y\n");
  server.route("/other.csv", "n,t\n10,y\n");
  server.route("/never.csv", () => undefined);
  const seen = await page.evaluate(async () => {
    const abort = new AbortController();
    const ahead = rowsOf("select max(id) from t");
    const stuck = failureOf(db.query("from '/never.csv'", [], abort));
    const first = await ahead;
    abort.abort(new RangeError("enough"));
    return [
      first,
      await rowsOf("select n from '/a.csv'"),
      await rowsOf("create table c as from read_csv(['/a.csv', '/b.csv']); select sum(n) from c"),
      await failureOf(db.query("from '/missing.csv'")),
      await failureOf(db.query("from read_csv(['/b.csv', '/other.csv'])")),
      await stuck,
    ];
  });
  expect(seen).toEqual([
    [[0]],
    [[1]],
    [[12]],
    expect.stringMatching(/^file: .*missing\.csv.*404/),
    expect.stringMatching(/^file: .*other\.csv" lacks column "s"/),
    "RangeError: enough",
  ]);
});

for (const file of ["worker.js", "core-single.wasm"]) {
  test(`a missing ${file} is an error that names it`, async ({ plain: { page, server } }) => {
    server.route(`/dist/${file}`, (_, response) => void response.writeHead(404).end());
    await expect(page.evaluate(() => sluice.Sluice.create())).rejects.toThrow(file);
  });
}

test("text is decoded from the encoding that is named", async ({ plain: { page, server } }) => {
  await openNumbers(page, 1);
  const serve = (path: string, bytes: string) =>
    server.route(path, (_, response) => void response.end(Buffer.from(bytes, "latin1")));
  // Long enough that a character straddles two of the decoder's pieces.
  serve("/long.csv", "ss\n" + "\x93\x8c\x8b\x9e\x93\x73\n".repeat(400_000));
  serve("/west.csv", "s\n\x80\xe9\n");
  serve("/torn.csv", "s\n\x93\x8c\n\x93\n");
  const seen = await page.evaluate(async () => {
    const read = (file: string, encoding: string) =>
      `select s, count(*) from read_csv('/${file}.csv', names = ['s'], header = true,
         encoding = '${encoding}') group by s`;
    return [
      await rowsOf(read("long", "shift_jis")),
      await rowsOf(read("west", "windows-1252")),
      await rowsOf(read("west", "iso-8859-1")),
      await failureOf(db.query(read("torn", "shift_jis"))),
      await failureOf(db.query(read("west", "martian"))),
    ];
  });
  expect(seen).toEqual([
    [["東京都", 400_000]],
    [["€é", 1]],
    [["\x80é", 1]],
    expect.stringMatching(/line 3.*not valid shift_jis/),
    expect.stringContaining("'martian' is not known"),
  ]);
});
