// Times how soon `auto` reaches a real GPU in Chromium, while a brush moves four charts each frame.
import { chromium } from "@playwright/test";
import { median, range } from "d3";

import { openBlank } from "../tests/support/blank.ts";
import { launchOptions } from "../tests/support/chromium.ts";
import { startServer } from "../tests/support/server.ts";
import { readFlags } from "./flags.ts";
import { figure, printTable } from "./markdown.ts";

const FRAMES = 120;
const CHARTS = [
  ["count(*)", ""],
  ["distance // 125, count(*)", "group by 1"],
  ["origin, count(*), avg(delay)", "group by 1"],
  ["origin, destination, count(*), avg(delay), max(distance)", "group by 1, 2"],
];
// Without these, Chromium on Linux offers only a software adapter.
const VULKAN = [
  "--enable-gpu",
  "--enable-features=Vulkan",
  "--use-angle=vulkan",
  "--disable-vulkan-surface",
];

const flags = readFlags("90", ["cpu", "auto"] as const);
const frames = range(FRAMES).map((frame) =>
  CHARTS.map(
    ([list, end]) =>
      `select ${list} from flights where delay between ${frame - 60} and ${frame + 30} ${end}`,
  ),
);
const server = await startServer({ isolated: true });
const launch = launchOptions();
const browser = await chromium.launch({ ...launch, args: [...(launch.args ?? []), ...VULKAN] });

async function brush(backend: "cpu" | "auto", copies: number): Promise<string[]> {
  const page = await openBlank(await browser.newPage(), server);
  const steps = await page.evaluate(
    async ({ backend, copies, frames }) => {
      const db = await sluice.Sluice.create({ backend });
      await db.load("original", "/data/flights-3m.parquet");
      await internals.repeatTable(db, "flights", "original", copies);
      const steps = [];
      const first = performance.now();
      for (const queries of frames) {
        await new Promise(requestAnimationFrame);
        const start = performance.now();
        const results = await Promise.all(queries.map((sql) => db.query(sql)));
        const onGpu = results.filter(({ route }) => route.tier === "gpu").length;
        steps.push({ at: start - first, ms: performance.now() - start, onGpu });
      }
      return steps;
    },
    { backend, copies, frames },
  );
  await page.close();
  const reached = [1, CHARTS.length].map((count) => steps.find(({ onGpu }) => onGpu >= count)?.at);
  const last = median(steps.slice(-FRAMES / 4), ({ ms }) => ms);
  return [backend, ...[...reached, last].map((ms) => (ms === undefined ? "never" : figure(ms)))];
}

try {
  for (const copies of flags.copies) {
    const rows = [];
    for (const backend of flags.engines) rows.push(await brush(backend, copies));
    printTable(
      `Four charts of ${3 * copies} million rows, ms`,
      ["Back end", "One is on the GPU after", "All are after", "Median of the last frames"],
      rows,
    );
  }
} finally {
  await browser.close();
  await server.close();
}
