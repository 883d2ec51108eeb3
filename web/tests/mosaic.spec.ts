import { readFile } from "node:fs/promises";
import { join } from "node:path";

import type { Locator, Page } from "@playwright/test";
import * as arrow from "@uwdata/flechette";
import { parquetRead } from "hyparquet";
import { compressors } from "hyparquet-compressors";

import { expect, type Site, test } from "./support/fixtures.ts";
import { bundleMosaicPage } from "./support/mosaic_bundle.ts";
import { FLIGHTS, WEB } from "./support/server.ts";

declare global {
  var app: typeof import("./support/mosaic_page.ts");
}

const ROWS = 3_000_000;

// Most of the time goes to DuckDB-WASM, and to giving it the flights.
test.describe.configure({ timeout: 300_000 });

let bundle: string;
let flightsAsArrow: Uint8Array;

/** By hyparquet's own decoding, which the package does not use. */
async function readFlights(): Promise<Uint8Array> {
  const file = new Uint8Array(await readFile(FLIGHTS)).buffer;
  const types = {
    date: arrow.timestamp(arrow.TimeUnit.MILLISECOND),
    delay: arrow.int64(),
    distance: arrow.int64(),
    origin: arrow.utf8(),
  };
  const columns: Record<string, unknown[]> = {};
  for (const name of Object.keys(types)) columns[name] = new Array(ROWS);
  await parquetRead({
    file,
    compressors,
    columns: Object.keys(types),
    onChunk({ columnName, columnData, rowStart }) {
      const column = columns[columnName] ?? [];
      for (let row = 0; row < columnData.length; row++) column[rowStart + row] = columnData[row];
    },
  });
  const table = arrow.tableFromArrays(columns, { types, maxBatchRows: 100_000 });
  return arrow.tableToIPC(table, { format: "stream" }) as Uint8Array;
}

test.beforeAll(async () => {
  bundle = await bundleMosaicPage(join(WEB, "tests/support/mosaic_page.ts"));
  flightsAsArrow = await readFlights();
});

async function openApp({ page, server }: Site): Promise<Page> {
  await page.evaluate(`import("${server.route("/app.js", bundle)}").then((m) => { app = m; })`);
  return page;
}

/** Takes each step on both engines. Returns what the clients held after each, once it agrees. */
async function compare(
  ours: Site,
  theirs: Site,
  steps: ((page: Page) => Promise<unknown>)[],
): Promise<string[][][]> {
  await (await openApp(ours)).evaluate(() => app.startSluice("/data/flights-3m.parquet"));
  const url = theirs.server.route("/flights.arrows", flightsAsArrow);
  await (await openApp(theirs)).evaluate((url) => app.startDuckDB(url), url);
  const states: string[][][] = [];
  for (const step of steps) {
    const after = async ({ page }: Site) => {
      await step(page);
      const state = await page.evaluate(() => app.settle());
      expect(await page.evaluate(() => app.traffic.errors)).toEqual([]);
      return state;
    };
    const state = await after(ours);
    expect(state).toEqual(await after(theirs));
    expect(state).not.toEqual(states.at(-1));
    states.push(state);
  }
  return states;
}

/** An index rounds a brush to pixels and a scan does not, so both engines must have theirs. */
async function hover(page: Page, x: number, y: number): Promise<void> {
  await page.mouse.move(x, y);
  await page.evaluate(() => Promise.all(app.traffic.builds));
}

async function reach(target: Locator): Promise<Locator> {
  await target.hover();
  await target.page().evaluate(() => Promise.all(app.traffic.builds));
  return target;
}

function brush(chart: number, from: number, to: number) {
  return async (page: Page) => {
    const box = await page.locator(".plot svg .overlay").nth(chart).boundingBox();
    if (!box) throw new Error(`chart ${chart} has no brush`);
    await hover(page, box.x + from, box.y + 50);
    await page.mouse.down();
    await page.mouse.move(box.x + to, box.y + 50);
    await page.mouse.up();
  };
}

/** The bars' order in the page is that of the groups, which each engine chooses. */
async function clickTopBar(page: Page): Promise<void> {
  const bars = page.locator('.plot [aria-label="bar"] rect');
  const tops = await bars.evaluateAll((all) => all.map((bar) => Number(bar.getAttribute("y"))));
  await (await reach(bars.nth(tops.indexOf(Math.min(...tops))))).click();
}

test("the flights cross-filter gives DuckDB-WASM's counts", async ({ isolated, plain }) => {
  const states = await compare(isolated, plain, [
    (page) => page.evaluate(() => app.showCrossFilter()),
    brush(0, 150, 330),
    brush(1, 200, 411),
    brush(2, 17, 123),
  ]);
  const total = (bars: string[]) => bars.reduce((sum, bar) => sum + JSON.parse(bar).y, 0);
  const [unfiltered, brushed] = states.map((charts) => charts.map(total));
  expect(unfiltered).toEqual([ROWS, ROWS, ROWS]);
  expect(brushed?.map((rows) => rows > 0 && rows < ROWS)).toEqual([false, true, true]);

  const sent = await isolated.page.evaluate(() => app.traffic.sent);
  expect(sent.filter((sql) => /^DESC/.test(sql)).length).toBeGreaterThan(0);
  expect(sent.filter((sql) => /^SELECT.*preagg/.test(sql)).length).toBeGreaterThanOrEqual(6);
});

test("a brush scans until its index is ready", async ({ isolated }) => {
  const page = await openApp(isolated);
  await page.evaluate(() => app.startSluice("/data/flights-3m.parquet"));
  await page.evaluate(() => app.showCrossFilter());
  const unfiltered = await page.evaluate(() => app.settle());
  const fromIndex = () => page.evaluate(() => app.traffic.sent.some((sql) => /preagg/.test(sql)));
  const box = await page.locator(".plot svg .overlay").first().boundingBox();
  if (!box) throw new Error("the chart has no brush");

  await page.evaluate(() => app.toggleBuilds(true));
  await page.mouse.move(box.x + 150, box.y + 50);
  await page.mouse.down();
  await page.mouse.move(box.x + 300, box.y + 50);
  expect(await page.evaluate(() => app.settle())).not.toEqual(unfiltered);
  expect(await fromIndex()).toBe(false);

  await page.evaluate(() => app.toggleBuilds(false));
  await page.evaluate(() => Promise.all(app.traffic.builds));
  await page.mouse.move(box.x + 330, box.y + 50);
  await page.evaluate(() => app.settle());
  expect(await fromIndex()).toBe(true);
  expect(await page.evaluate(() => app.traffic.errors)).toEqual([]);
});

test("a long line is thinned to DuckDB-WASM's points", async ({ isolated, plain }) => {
  const points = "select range as x, range * range % 1000003 as y from range(50000)";
  const states = await compare(isolated, plain, [
    async (page) => {
      await page.evaluate((sql) => app.execute(sql), `create table points as ${points}`);
      await page.evaluate(() => app.showLongLine());
    },
  ]);
  expect(states[0]?.[0]?.length).toBeGreaterThan(500);
  expect(states[0]?.[0]?.length).toBeLessThan(2000);
});

test("other marks and inputs hold DuckDB-WASM's rows", async ({ isolated, plain }) => {
  const states = await compare(plain, isolated, [
    (page) => page.evaluate(() => app.showMarksAndInputs()),
    (page) => page.locator("input[type=text]").fill("o"),
    clickTopBar,
    async (page) => (await reach(page.locator("input[type=range]"))).fill("1021"),
    async (page) => (await reach(page.locator("select"))).selectOption("SFO"),
  ]);
  expect(states[0]?.map((rows) => rows.length > 0)).toEqual(new Array(7).fill(true));
});

test("loadCSV works, and a refused query reaches the app", async ({ plain }) => {
  const page = await openApp(plain);
  plain.server.route("/few.csv", "n,s\n1,a\n2,b\n");
  await page.evaluate(() => app.useSluice());
  expect(await page.evaluate(() => app.loadCsv("a", "/few.csv"))).toEqual([{ n: 2, s: "b" }]);
  expect(await page.evaluate(() => app.traffic.errors)).toEqual([]);
  await expect(page.evaluate(() => app.loadCsv("b", "/absent.csv"))).rejects.toThrow(/404/);
  expect(await page.evaluate(() => app.traffic.errors)).toHaveLength(1);
});
