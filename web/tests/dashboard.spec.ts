import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { csvParse } from "d3";
import { build } from "vite";

import { Dashboard } from "./support/dashboard.ts";
import { expect, test as base } from "./support/fixtures.ts";
import { readFlights, type Flights } from "./support/flights.ts";
import { AIRPORTS, FLIGHTS, startServer, WEB } from "./support/server.ts";

const test = base.extend<
  { hasHeaders: boolean; dashboard: Dashboard },
  { site: string; flights: Flights }
>({
  hasHeaders: [true, { option: true }],
  site: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads its fixtures from the pattern.
    async ({}, use) => {
      const outDir = await mkdtemp(join(tmpdir(), "sluice-dashboard-"));
      await build({ root: join(WEB, "dashboard"), logLevel: "error", build: { outDir } });
      await use(outDir);
      await rm(outDir, { recursive: true });
    },
    { scope: "worker" },
  ],
  // eslint-disable-next-line no-empty-pattern -- As above.
  flights: [async ({}, use) => use(await readFlights()), { scope: "worker" }],
  dashboard: async ({ page, site, hasHeaders }, use) => {
    // Below the root, where only relative paths work.
    const server = await startServer({ isolated: hasHeaders, folders: { "/demo/": site } });
    await page.goto(`${server.origin}/demo/`);
    await use(new Dashboard(page));
    await page.close();
    await server.close();
  },
});

test.use({ viewport: { width: 1440, height: 900 } });

type Test = (row: number) => boolean;

const airports = new Map(
  csvParse(await readFile(AIRPORTS, "utf8")).map(({ iata, name = "", state = "" }) => [
    iata,
    [name, state],
  ]),
);

const commas = (value: number) => value.toLocaleString("en-US");
const between =
  (column: number[], low: number, high: number): Test =>
  (row) =>
    Number(column[row]) >= low && Number(column[row]) <= high;

function rowsWhere({ delay }: Flights, ...tests: Test[]): number[] {
  const rows = [];
  for (let row = 0; row < delay.length; row++)
    if (tests.every((passes) => passes(row))) rows.push(row);
  return rows;
}

/** Counts by `binOf` first, since labels are too slow to make for each row. */
function countBy(
  column: number[],
  rows: number[],
  binOf: (value: number) => number,
  labelOf: (bin: number) => string,
) {
  const counts = new Map<number, number>();
  for (const row of rows) {
    const bin = binOf(Number(column[row]));
    counts.set(bin, (counts.get(bin) ?? 0) + 1);
  }
  return Object.fromEntries([...counts].map(([bin, count]) => [labelOf(bin), count]));
}

const floorTo = (step: number) => (value: number) => Math.floor(value / step) * step;
const HOUR = 3_600_000;
const day = new Intl.DateTimeFormat("en-US", { dateStyle: "medium", timeZone: "UTC" });

const EXPECTED_BARS = {
  Delay: ({ delay }: Flights, rows: number[]) =>
    countBy(
      delay,
      rows,
      (minutes) => Math.min(Math.max(floorTo(5)(minutes), -60), 175),
      (low) => ({ "-60": "under -55", 175: "175 or more" })[low] ?? `${low} to ${low + 4}`,
    ),
  Distance: ({ distance }: Flights, rows: number[]) =>
    countBy(
      distance,
      rows,
      (miles) => Math.min(floorTo(50)(miles), 2950),
      (low) => (low === 2950 ? "2,950 or more" : `${commas(low)} to ${commas(low + 49)}`),
    ),
  "Hour of day": ({ date }: Flights, rows: number[]) =>
    countBy(date, rows, (time) => Math.floor(time / HOUR) % 24, String),
  Date: ({ date }: Flights, rows: number[]) => countBy(date, rows, floorTo(24 * HOUR), day.format),
};

/** Each chart must be filtered by every filter but its own. */
async function expectCounts(dashboard: Dashboard, flights: Flights, filters: Record<string, Test>) {
  const matching = rowsWhere(flights, ...Object.values(filters));
  expect(await dashboard.matches()).toBe(matching.length);
  for (const [chart, barsOf] of Object.entries(EXPECTED_BARS)) {
    const { [chart]: own, ...others } = filters;
    const rows = own ? rowsWhere(flights, ...Object.values(others)) : matching;
    expect(await dashboard.bars(chart), chart).toEqual(barsOf(flights, rows));
  }
}

function meanDelay({ delay }: Flights, rows: number[]): string {
  const mean = rows.reduce((sum, row) => sum + Number(delay[row]), 0) / rows.length;
  return mean.toLocaleString("en-US", { minimumFractionDigits: 1, maximumFractionDigits: 1 });
}

function largestOrigins(flights: Flights, rows: number[]): string[][] {
  return [...Map.groupBy(rows, (row) => String(flights.origin[row]))]
    .sort(([a, inA], [b, inB]) => inB.length - inA.length || a.localeCompare(b))
    .slice(0, 50)
    .map(([airport, group]) => [
      airport,
      ...(airports.get(airport) ?? ["NULL", "NULL"]),
      commas(group.length),
      meanDelay(flights, group),
    ]);
}

test("the search box is one more filter", async ({ dashboard, flights }) => {
  const box = dashboard.page.getByRole("searchbox");
  const shown = (code = "") => [code, ...(airports.get(code) ?? [])].join("\n");
  const holds = (word: string): Test => {
    const codes = new Set(
      [...airports.keys()].filter((code) => shown(code).toUpperCase().includes(word)),
    );
    return (row) =>
      codes.has(flights.origin[row] ?? "") || codes.has(flights.destination[row] ?? "");
  };
  await box.pressSequentially("sf  La");
  await dashboard.drag("Delay", "30 to 34", "175 or more");
  const Delay = between(flights.delay, 30, Infinity);
  await expectCounts(dashboard, flights, { Delay, first: holds("SF"), second: holds("LA") });

  for (const text of ["%", "''", '"sfo lax"']) {
    await box.fill(text);
    expect(await dashboard.matches()).toBe(0);
  }
  await dashboard.page.getByTitle("Clear the filter on Search").click();
  await expect(box).toHaveValue("");
  expect(await dashboard.matches()).toBe(rowsWhere(flights, Delay).length);
});

test("brushes and picked groups filter the other views", async ({ dashboard, flights }) => {
  await expectCounts(dashboard, flights, {});

  await dashboard.drag("Delay", "30 to 34", "175 or more");
  await dashboard.drag("Distance", "1,000 to 1,049", "500 to 549");
  const Delay = between(flights.delay, 30, Infinity);
  const Distance = between(flights.distance, 500, 1049);
  await expectCounts(dashboard, flights, { Delay, Distance });
  const groups = largestOrigins(flights, rowsWhere(flights, Delay, Distance));
  expect(await dashboard.cells("Groups")).toEqual(groups);

  await dashboard.card("Groups").getByText("ATL", { exact: true }).click();
  const origin: Test = (row) => flights.origin[row] === "ATL";
  await expectCounts(dashboard, flights, { Delay, Distance, origin });
  expect(await dashboard.cells("Groups")).toEqual(groups);
  const { date, delay, distance, destination } = flights;
  expect(await dashboard.cells("Matching rows")).toEqual(
    rowsWhere(flights, Delay, Distance, origin)
      .slice(0, 30)
      .map((row) => {
        const time = new Date(Number(date[row])).toISOString().slice(0, 16).replace("T", " ");
        return [time, delay[row], distance[row], "ATL", destination[row]].map(String);
      }),
  );

  await dashboard.page.getByLabel("Group by").selectOption("destination");
  const toDallas = rowsWhere(flights, Delay, Distance, origin, (row) => destination[row] === "DFW");
  const dallas = (await dashboard.cells("Groups")).find(([airport]) => airport === "DFW");
  expect(dallas?.[3]).toBe(commas(toDallas.length));

  await dashboard.page.getByTitle("Clear the filter on Delay").click();
  await dashboard.drag("Distance", "750 to 799", "950 to 999");
  await dashboard.drag("Date", "Feb 1, 2001", "Feb 28, 2001");
  await expectCounts(dashboard, flights, {
    Distance: between(distance, 700, 1249),
    Date: between(date, Date.UTC(2001, 1), Date.UTC(2001, 2) - 1),
    origin,
  });
});

test("the time series is each day's mean among the matching rows", async ({
  dashboard,
  flights,
}) => {
  await dashboard.drag("Distance", "500 to 549", "1,000 to 1,049");
  await dashboard.drag("Date", "Feb 1, 2001", "Feb 28, 2001");
  const inFebruary = between(flights.date, Date.UTC(2001, 1), Date.UTC(2001, 2) - 1);
  const rows = rowsWhere(flights, between(flights.distance, 500, 1049), inFebruary);
  const byDay = Map.groupBy(rows, (row) => floorTo(24 * HOUR)(Number(flights.date[row])));
  const expected = [...byDay].map(
    ([time, own]) => `${day.format(time)}: ${meanDelay(flights, own)}`,
  );
  await dashboard.settle();
  const points = dashboard.card("Time series").locator("circle");
  const labels = await points.evaluateAll((all) => all.map((point) => point.ariaLabel));
  expect(labels.sort()).toEqual(expected.sort());
});

test("the row switch multiplies the counts, and says they are copies", async ({
  dashboard,
  flights,
}) => {
  await dashboard.drag("Delay", "0 to 4", "55 to 59");
  const rows = rowsWhere(flights, between(flights.delay, 0, 59));
  const bars = Object.entries(EXPECTED_BARS.Distance(flights, rows));
  for (const [size, copies, label] of [
    ["30M", 10, /^10 copies of 3,000,000/],
    ["90M", 30, /^30 copies of 3,000,000/],
    ["3M", 1, /^3,000,000 real flights/],
  ] as const) {
    await dashboard.page.getByRole("radio", { name: size, exact: true }).check();
    expect(await dashboard.matches()).toBe(copies * rows.length);
    await expect(dashboard.page.locator("#subtitle")).toHaveText(label);
    const multiplied = Object.fromEntries(bars.map(([bin, count]) => [bin, copies * count]));
    expect(await dashboard.bars("Distance")).toEqual(multiplied);
  }
});

test("added rows are counted, and a change of size keeps the grouping", async ({ dashboard }) => {
  const { page } = dashboard;
  await page.getByLabel("Group by").selectOption("destination");
  await dashboard.runSql("insert into flights from flights limit 5");
  await page.getByRole("link", { name: "Explore" }).click();
  await expect(dashboard.card("Summary")).toContainText("3,000,005of 3,000,005 rows");
  await page.getByLabel("30M").check();
  await expect(page.locator("#matches")).toHaveText("30,000,000");
  await expect(page.getByLabel("Group by")).toHaveValue("destination");
});

test("a dropped CSV file is charted, whatever its values", async ({ dashboard }) => {
  const shares = Array.from({ length: 51 }, (_, hundredths) => String(hundredths / 100));
  const odd = ["", "NaN", "inf", "-inf"];
  const lines = [...shares, ...odd].map(
    (share, row) => `${share},7,,${row % 3 ? "a" : ""},2020-02-${10 + (row % 5)}`,
  );
  await dashboard.drop("odd.csv", ['"a ""share""?",n,empty,kind,day', ...lines].join("\n"));
  const share = 'a "share"?';

  expect(await dashboard.matches()).toBe(55);
  // Such as 0.29, which is below 29 when multiplied by 100.
  const labels = shares.map((low, hundredths) => `${low} to under ${(hundredths + 1) / 100}`);
  expect(await dashboard.bars(share)).toEqual(Object.fromEntries(labels.map((bin) => [bin, 1])));
  await expect(dashboard.card(share)).toContainText("4 rows NULL or off the axis");
  expect(await dashboard.bars("n")).toEqual({ 7: 55 });
  expect((await dashboard.bars("day"))["Feb 12, 2020"]).toBe(11);

  await dashboard.drag(share, "0.07 to under 0.08", "0.28 to under 0.29");
  expect(await dashboard.bars("n")).toEqual({ 7: 22 });
  await dashboard.page.getByLabel("Group by").selectOption("kind");
  await dashboard.settle();
  await dashboard.card("Groups").getByText("NULL").click();
  const listed = (await dashboard.cells("Matching rows")).map(([value]) => value);
  expect(listed).toEqual(["0.09", "0.12", "0.15", "0.18", "0.21", "0.24", "0.27"]);
});

test("a picked Parquet file is charted, with its outliers in the end bars", async ({
  dashboard,
  flights,
}) => {
  await dashboard.page.getByLabel("Open a file").setInputFiles(FLIGHTS);
  await expect(dashboard.page.getByRole("heading", { level: 1 })).toHaveText("flights-3m.parquet");
  expect(await dashboard.matches()).toBe(flights.delay.length);

  const bars = Object.entries(await dashboard.bars("delay"));
  expect(bars.length).toBeGreaterThan(20);
  for (const [label, count] of bars) {
    const [a = NaN, b = NaN] = (label.match(/-?\d+/g) ?? []).map(Number);
    const [low, high] = label.startsWith("under")
      ? [-Infinity, a - 1]
      : [a, label.endsWith("more") ? Infinity : b];
    expect(count, label).toBe(flights.delay.reduce((n, x) => n + Number(x >= low && x <= high), 0));
  }
  expect(bars.reduce((sum, [, count]) => sum + count, 0)).toBe(flights.delay.length);
});

test("a file that cannot be read is reported, and the last one stays", async ({ dashboard }) => {
  await dashboard.drop("words.csv", "word,said\nyes,true\nno,false\nyes,true\n");
  expect(await dashboard.cells("Groups")).toEqual([
    ["yes", "2"],
    ["no", "1"],
  ]);
  await expect(dashboard.page.getByText("no numbers or dates to chart")).toBeVisible();

  await dashboard.drop("broken.parquet", "PAR1 and then nothing of use");
  await expect(dashboard.page.getByRole("alert")).toContainText("Could not open broken.parquet");
  expect(await dashboard.matches()).toBe(3);
});

test("a failed open keeps the earlier data, whose file has since changed", async ({
  dashboard,
}, info) => {
  const { page } = dashboard;
  const path = info.outputPath("mine.csv");
  await writeFile(path, "n\n1\n2\n");
  await page.getByLabel("Open a file").setInputFiles(path);
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("mine.csv");
  await dashboard.runSql(`select 1 "it's"; insert into main.data values ('3')`);
  await writeFile(path, "something else entirely");

  await dashboard.drop("broken.parquet", "PAR1 and then nothing of use");
  await expect(page.getByRole("alert")).toContainText("Could not open broken.parquet");
  await dashboard.runSql("select sum(n) from data");
  expect(await dashboard.cells("Result")).toEqual([["6"]]);

  await dashboard.drop("next.csv", "n\n10\n");
  await expect(page.locator("#kept")).toContainText("kept as “data_1”");
  await dashboard.runSql("select sum(n), (select sum(n) from data) from data_1");
  expect(await dashboard.cells("Result")).toEqual([["6", "10"]]);
});

test("switching the back end keeps tables, views and added rows", async ({ dashboard }) => {
  const { page } = dashboard;
  await dashboard.drop("small.csv", "n\n1\n2\n");
  await dashboard.runSql(`insert into data values (4); create table mine as select 2 * n as m from data;
    create view summed as select sum(m) as total from mine`);
  const sql = "select total, (select count(*) from data) from summed";
  for (const backend of ["WebGPU", "CPU", "Auto"]) {
    await page.getByRole("radio", { name: backend, exact: true }).check();
    await dashboard.runSql(sql);
    expect(await dashboard.cells("Result")).toEqual([["14", "3"]]);
  }
});

test("an example keeps the typed query, and repeated names keep their values", async ({
  dashboard,
}) => {
  const { page } = dashboard;
  const typed = 'select 1 a, 2 a, 3 as "1"';
  await dashboard.runSql(typed);
  expect(await dashboard.cells("Result")).toEqual([["1", "2", "3"]]);
  const box = page.getByRole("textbox", { name: "SQL" });
  await page.getByRole("button", { name: "By state" }).click();
  await page.getByRole("button", { name: "Explain" }).click();
  await expect(box).toHaveValue(/^explain/);
  await page.getByRole("button", { name: "Your query" }).click();
  await expect(box).toHaveValue(typed);
});

test("a file that needs an option offers the choice", async ({ dashboard }) => {
  const { page } = dashboard;
  const text = "town;day;size\nKöln;01/02/2024;1.500\nMalmö;03/04/2024;2,500\n";
  const file = { name: "towns.csv", mimeType: "text/csv", buffer: Buffer.from(text, "latin1") };
  await page.getByLabel("Open a file").setInputFiles(file);
  await expect(page.getByRole("alert")).toContainText("Could not open towns.csv");
  await page.getByLabel("Encoding").selectOption("windows-1252");

  await expect(page.getByText("Not charted: day (more than one reading), size")).toBeVisible();
  expect((await dashboard.cells("Matching rows"))[0]).toEqual(["Köln", "01/02/2024", "1.500"]);
  await expect(page.getByRole("alert")).toHaveCount(0);
  await page.getByLabel("Date order").selectOption("dmy");
  await dashboard.settle();
  await page.getByLabel("Decimal mark").selectOption(",");
  expect(await dashboard.cells("Matching rows")).toEqual([
    ["Köln", "2024-02-01", "1500"],
    ["Malmö", "2024-04-03", "2.5"],
  ]);
});

test("markup in a cell, a column's name or a file's name stays text", async ({ dashboard }) => {
  const markup = (id: number) =>
    `<img src=x onerror=document.title=${id}><script>document.title=${id}</script>`;
  const quoted = "'); drop table data; --";
  const { page } = dashboard;
  await dashboard.drop(markup(0), `${markup(1)},${markup(2)}\n${markup(3)},1\n${quoted},2\n`);
  expect(await dashboard.cells("Matching rows")).toEqual([
    [markup(3), "1"],
    [quoted, "2"],
  ]);
  await expect(page.getByRole("heading", { level: 1 })).toHaveText(markup(0));
  await expect(dashboard.card("Matching rows").locator("th")).toHaveText([markup(1), markup(2)]);
  expect(await dashboard.bars(markup(2))).toEqual({ 1: 1, 2: 1 });

  await dashboard.card("Groups").getByText(quoted).click();
  expect(await dashboard.matches()).toBe(1);
  await dashboard.card("Groups").getByText(markup(3)).click();
  expect(await dashboard.matches()).toBe(2);
  await expect(dashboard.card("Summary")).toContainText(markup(3));

  await dashboard.runSql("from data");
  expect((await dashboard.cells("Result"))[0]).toEqual([markup(3), "1"]);
  await expect(page.locator("body script, main img, aside img")).toHaveCount(0);
  await expect(page).toHaveTitle("Sluice");
});

test("the SQL box shows results and errors", async ({ dashboard, flights }) => {
  await dashboard.runSql(
    "select count(*) as late, 1.50 as price, null from flights where delay > 60",
  );
  const late = flights.delay.filter((minutes) => minutes > 60).length;
  expect(await dashboard.cells("Result")).toEqual([[String(late), "1.5", "NULL"]]);

  await dashboard.runSql("select delay from flights where delay > 60");
  await expect(dashboard.card("Result")).toContainText(`${commas(late)} rows`);
  expect(await dashboard.cells("Result")).toHaveLength(200);

  await dashboard.runSql("select dealy from flights");
  await expect(dashboard.card("Result").getByRole("alert")).toContainText('did you mean "delay"?');

  for (const example of await dashboard.page.locator("#examples button").all()) {
    await example.click();
    await expect(dashboard.page.getByRole("button", { name: "Stop" })).toBeDisabled();
    await expect(dashboard.card("Result").locator("tbody tr").first()).toBeVisible();
  }
});

test("the panel shows each query's route, on the chosen back end", async ({ dashboard }) => {
  const { page } = dashboard;
  const lines = Array.from({ length: 100_000 }, (_, row) => `${row % 40},${row % 7}`);
  await dashboard.drop("steps.csv", ["a,b", ...lines].join("\n"));
  await dashboard.drag("a", "0", "9");
  const routes = page.getByRole("list", { name: "Queries" }).getByRole("listitem");
  await expect(routes.locator("b")).toHaveText(["a", "b", "Groups", "Matching rows", "Total"]);

  const total = routes.last();
  for (const [backend, tier] of [
    ["WebGPU", /WebGPU/],
    ["CPU", /One thread|Worker pool/],
  ] as const) {
    await page.getByRole("radio", { name: backend, exact: true }).check();
    expect(await dashboard.matches()).toBe(25_000);
    await expect(total.locator(".tier")).toHaveText(tier);
    await expect(total.locator(".time")).toHaveText(/^[\d.,]+ ms$/);
    await expect(total.locator(".reason")).toHaveText(/\w+ \w+/);
    const density = /density ([\d.]+)%/.exec(await total.innerText())?.[1];
    expect(Number(density) / 100).toBeCloseTo(0.25, 1);
  }
});

test("the Lab draws the GPU beside the workers, and says the adapter is software", async ({
  dashboard,
}) => {
  const { page } = dashboard;
  const isSoftware = await page.evaluate(
    async () => (await navigator.gpu.requestAdapter())?.info.isFallbackAdapter,
  );
  await page.getByRole("link", { name: "Lab" }).click();
  await page.getByRole("button", { name: "Measure this device" }).click();
  await expect(page.locator("#lab-device")).toHaveText(
    isSoftware ? /is software/ : /^Measured on/,
    { timeout: 90_000 },
  );

  const figures = await dashboard.cells("Measured times");
  const names = figures.map(([name]) => name);
  expect(names).toEqual(
    expect.arrayContaining(["WebGPU: global atomic", "Web Workers: thread-local counters"]),
  );
  const times = figures.flatMap((line) => line.slice(1));
  expect(times.filter((ms) => !(parseFloat(ms) > 0))).toEqual([]);
  await expect(page.locator("#cliff circle")).toHaveCount(times.length);
});

test.describe("on a phone, from a host without the headers", () => {
  test.use({ hasHeaders: false, hasTouch: true, viewport: { width: 390, height: 844 } });

  test("it runs on one thread, says so, and takes a swipe but no slanted one", async ({
    dashboard,
    flights,
    site,
  }) => {
    await dashboard.swipe("Hour of day", "6", "11");
    await dashboard.swipe("Hour of day", "18", "22", -40);
    const isMorning: Test = (row) =>
      [6, 7, 8, 9, 10, 11].includes(Math.floor(Number(flights.date[row]) / HOUR) % 24);
    await expect(dashboard.card("Summary")).toContainText("6 to 11");
    await expectCounts(dashboard, flights, { "Hour of day": isMorning });

    await expect(dashboard.page.getByRole("complementary")).toContainText(
      /Single-threaded.*isolat/s,
    );
    expect(await dashboard.page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
    expect(await readFile(join(site, "_headers"), "utf8")).toContain(
      "Embedder-Policy: require-corp",
    );
  });
});
