// Times a Mosaic app on Sluice and on DuckDB-WASM, one after another in one Chromium.
import { join } from "node:path";

import { chromium } from "@playwright/test";
import { max, median } from "d3";

import { openBlank } from "../tests/support/blank.ts";
import { launchOptions } from "../tests/support/chromium.ts";
import { bundleMosaicPage } from "../tests/support/mosaic_bundle.ts";
import { startServer } from "../tests/support/server.ts";
import { readFlags } from "./flags.ts";
import { flightsAsArrow } from "./flights-arrow.ts";
import type { MosaicEngine, MosaicTimes } from "./page/mosaic.ts";

const STEPS = 200;
const flags = readFlags<MosaicEngine>("30", ["sluice", "duckdb-eh", "duckdb-coi"]);
const server = await startServer({ isolated: true });
server.route("/app.js", await bundleMosaicPage(join(import.meta.dirname, "page/mosaic.ts")));
server.route("/flights.arrows", await flightsAsArrow());
const browser = await chromium.launch(launchOptions());
try {
  for (const copies of flags.copies) {
    console.log(`\nMosaic over ${3 * copies} million rows, with ${STEPS} steps of a brush, ms\n`);
    console.log(
      "| Engine | First charts | First brush | Median step | Slowest step |\n|---|--:|--:|--:|--:|",
    );
    const answers = new Set<string>();
    for (const engine of flags.engines) {
      const page = await browser.newPage();
      await openBlank(page, server);
      const { firstChart, firstBrush, steps, answer } = await page.evaluate<MosaicTimes>(
        `import("/app.js").then((app) => app.measureMosaic("${engine}", ${copies}, ${STEPS}))`,
      );
      await page.close();
      answers.add(answer);
      const times = [firstChart, firstBrush, median(steps), max(steps)].map((ms) => ms?.toFixed(1));
      console.log(`| ${engine} | ${times.join(" | ")} |`);
    }
    if (answers.size > 1) throw new Error("the engines' last charts differ");
  }
} finally {
  await browser.close();
  await server.close();
}
