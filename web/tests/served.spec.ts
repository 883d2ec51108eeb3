// The dashboard on `sluice serve`, and inside the notebook's widget.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { Dashboard } from "./support/dashboard.ts";
import { expect, test as base } from "./support/fixtures.ts";
import { WEB } from "./support/server.ts";

const BUILD = join(WEB, "../build");
const TEXTS = ["=1+1", "007", "plain, with a comma"];
const ROWS = Array.from({ length: 300 }, (_, id) => ({
  id,
  year: 1990 + (id % 30),
  size: id === 7 ? 1e14 : id % 40,
  day: id === 9 ? "9999-12-31" : `2024-03-${String(1 + (id % 28)).padStart(2, "0")}`,
  label: TEXTS[id % 3] ?? "",
}));

const test = base.extend<{ dashboard: Dashboard }, { link: string }>({
  link: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads its fixtures from the pattern.
    async ({}, use) => {
      const folder = await mkdtemp(join(tmpdir(), "sluice-served-"));
      const file = join(folder, "things.json");
      await writeFile(file, JSON.stringify(ROWS));
      const env = { ...process.env, SLUICE_TOKEN: "" };
      const server = spawn(join(BUILD, "sluice"), ["serve", file, "--port", "0"], { env });
      await use(String(await once(server.stdout, "data")).trim());
      server.kill();
      await rm(folder, { recursive: true });
    },
    { scope: "worker" },
  ],
  dashboard: async ({ page, link }, use) => {
    await page.goto(link);
    await use(new Dashboard(page));
  },
});

test.use({ viewport: { width: 1440, height: 900 } });

test("a link keeps the view, and never the token", async ({ dashboard, link, browser }) => {
  const { page } = dashboard;
  await dashboard.drag("year", "1995", "1999");
  await dashboard.card("Groups").getByRole("gridcell", { name: "007" }).click();
  await page.getByLabel("Aggregate").selectOption("max");
  await page.getByLabel("Measure").selectOption("id");
  const kept = ROWS.filter(({ year, label }) => year >= 1995 && year <= 1999 && label === "007");
  expect(await dashboard.matches()).toBe(kept.length);
  await expect.poll(() => page.url()).toContain("measure");
  expect(page.url()).not.toContain(new URL(link).hash.slice(-32));

  const other = new Dashboard(await browser.newPage());
  await other.page.goto(page.url());
  await expect(other.page.getByRole("alert")).toContainText("token");
  await other.page.goto(link);
  await expect(other.page.locator("#matches")).toHaveText(String(kept.length));
  expect(await other.cells("Groups")).toEqual(await dashboard.cells("Groups"));
  await other.page.close();
});

test("one outlier leaves an axis as it is", async ({ dashboard }) => {
  expect(Object.keys(await dashboard.bars("size")).length).toBeGreaterThan(30);
  expect(Object.keys(await dashboard.bars("day"))).toHaveLength(28);
  await expect(dashboard.card("day")).toContainText("1 row NULL or off the axis");
});

test("charts can be chosen, and a heat map counts pairs", async ({ dashboard }) => {
  const { page } = dashboard;
  await dashboard.drag("year", "1995", "1999");
  await page.getByText("Charts", { exact: true }).click();
  await page.getByRole("checkbox", { name: "year" }).uncheck();
  expect(await dashboard.matches()).toBe(ROWS.length);
  await expect(dashboard.card("year")).toHaveCount(0);
  await page.getByRole("checkbox", { name: "Heat map" }).check();
  await page.getByLabel("Up", { exact: true }).selectOption("day");
  await dashboard.settle();
  const pairs = new Set(ROWS.filter(({ id }) => id !== 9).map(({ year, day }) => `${year} ${day}`));
  await expect(dashboard.card("Heat map").locator("rect")).toHaveCount(pairs.size);
});

test("rows are sorted, paged and saved, and text stays text", async ({ dashboard }) => {
  const card = dashboard.card("Matching rows");
  await card.getByRole("button", { name: "id", exact: true }).click();
  await dashboard.settle();
  await card.getByLabel("Next page").click();
  expect((await dashboard.cells("Matching rows"))[0]?.[0]).toBe("269");
  const saved = dashboard.page.waitForEvent("download");
  await card.getByRole("button", { name: "CSV" }).click();
  const lines = (await readFile(await (await saved).path(), "utf8")).split("\r\n");
  expect(lines.slice(1, 4)).toEqual([
    '269,2019,29,2024-03-18,"plain, with a comma"',
    `268,2018,28,2024-03-17,"'007"`,
    `267,2017,27,2024-03-16,"'=1+1"`,
  ]);
});

test("the SQL box shows exact values, and pages", async ({ dashboard }) => {
  await dashboard.runSql(`select range, 2 ** 62 :: int as big, -0.05 as price,
    interval 26 hours as span, [1, null] as list from range(450)`);
  await dashboard.card("Result").getByLabel("Next page").click();
  expect((await dashboard.cells("Result"))[0]).toEqual([
    "200",
    String(2 ** 62),
    "-0.05",
    "1 day 02:00:00",
    "[1, NULL]",
  ]);
});

test("numbers that wait for an answer are marked", async ({ dashboard }) => {
  await dashboard.settle();
  const held = Promise.withResolvers<unknown>();
  await dashboard.page.route("**/", (route) => held.promise.then(() => route.continue()));
  await dashboard.page.getByRole("searchbox").fill("plain");
  await expect(dashboard.card("Summary")).toHaveClass(/stale/);
  held.resolve(null);
  expect(await dashboard.matches()).toBe(100);
  await expect(dashboard.page.locator(".stale")).toHaveCount(0);
});

test("a narrow brush can be moved", async ({ dashboard }) => {
  await dashboard.page.setViewportSize({ width: 400, height: 900 });
  await dashboard.page.waitForFunction(
    () => (document.querySelector(".plot svg")?.clientWidth ?? Infinity) < 380,
  );
  const { x, y } = await dashboard.pointAt("year", "1995");
  await dashboard.page.mouse.click(x, y);
  await dashboard.drag("year", "1995", "2010");
  await expect(dashboard.page.getByTitle("Clear the filter on year")).toHaveText("year 2010");
});

test("the widget passes its page's queries to the kernel", async ({ plain, link }) => {
  const { page, server } = plain;
  const read = (name: string) => readFile(join(BUILD, "sluice-dashboard", name), "utf8");
  const html = (await read("widget.html")).replace("<html", '<html data-table="things"');
  const headers = {
    Authorization: `Bearer ${link.slice(-32)}`,
    "Content-Type": "application/json",
  };
  await page.exposeFunction("kernel", async (request: object) => {
    const body = JSON.stringify({ type: "arrow", ...request });
    return [...(await (await fetch(link, { method: "POST", headers, body })).bytes())];
  });
  await page.evaluate(`import("${server.route("/widget.js", await read("widget.js"))}").then((widget) => {
    let listener;
    const route = { backend: "cpu", strategy: "reduction", queriesInScan: 1, elapsedMs: 1 };
    const send = async (request) =>
      listener({ id: request.id, route }, [new DataView(new Uint8Array(await kernel(request)).buffer)]);
    const get = (name) => (name === "page" ? ${JSON.stringify(html)} : 800);
    widget.default.render({ model: { get, send, on: (_, own) => (listener = own) }, el: document.body });
  })`);
  const frame = page.frameLocator("iframe");
  await frame.getByRole("searchbox").fill("007");
  await expect(frame.locator("#matches")).toHaveText("100");
  await frame.getByRole("link", { name: "SQL" }).click();
  await frame.getByRole("button", { name: "Run", exact: true }).click();
  await expect(frame.getByRole("region", { name: "Result" })).toContainText("20 rows");
});
