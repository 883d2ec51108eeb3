// Times Sluice's CPU tier against DuckDB-WASM and Arquero, one after another in one Chromium.
import { availableParallelism, cpus } from "node:os";
import { join } from "node:path";

import { chromium, type Browser } from "@playwright/test";
import { build } from "esbuild";

import { openBlank } from "../tests/support/blank.ts";
import { launchOptions } from "../tests/support/chromium.ts";
import { startServer, type Route } from "../tests/support/server.ts";
import { isDuckDb, printComparison, type Outcomes } from "./comparison.ts";
import { printEngineSize } from "./engine-size.ts";
import { readFlags } from "./flags.ts";
import { flightsAsArrow } from "./flights-arrow.ts";
import { requireSameAnswers } from "./measure.ts";
import type { EngineName, Outcome } from "./page/main.ts";
import { FLIGHTS_ROWS, QUERIES } from "./queries.ts";

const ENGINES: EngineName[] = ["sluice", "sluice-single", "duckdb-eh", "duckdb-coi", "arquero"];
const WARM_UP_MS = 500;
// Arquero sorts the whole table to find its top rows, which would take many minutes in all.
const MOST_ARQUERO_MS = 10_000;

const flags = readFlags("3,30", ENGINES);

async function pageFiles(): Promise<Record<string, Route>> {
  const { outputFiles } = await build({
    entryPoints: [join(import.meta.dirname, "page/main.ts")],
    bundle: true,
    format: "esm",
    write: false,
  });
  const hasPeers = flags.engines.some((name) => !name.startsWith("sluice"));
  return {
    "/benchmark.js": outputFiles[0]?.text ?? "",
    "/flights.arrows": hasPeers ? await flightsAsArrow() : "",
  };
}

/** Each engine has a new page, so that it finds no other's memory or threads. */
async function runEngine(browser: Browser, name: EngineName, copies: number): Promise<Outcome> {
  const server = await startServer({ isolated: name !== "sluice-single" });
  const page = await browser.newPage();
  try {
    for (const [path, body] of Object.entries(files)) server.route(path, body);
    if (name.startsWith("sluice")) await openBlank(page, server);
    else await page.goto(server.route("/index.html", "<!doctype html>"));
    await page.evaluate(`import("/benchmark.js")`);
    const mostMs = name === "arquero" ? MOST_ARQUERO_MS : Infinity;
    const plan = { runs: flags.runs, warmUpMs: WARM_UP_MS, mostMs };
    const job = { name, copies, plan };
    return JSON.parse(await page.evaluate((job) => benchmark(job.name, job.copies, job.plan), job));
  } finally {
    await page.close();
    await server.close();
  }
}

function checkAnswers(outcomes: Outcomes): string {
  const reference = [...outcomes].find(([name]) => isDuckDb(name))?.[1];
  if (!reference) return "The answers were NOT checked, since no DuckDB build was run.";
  for (const [name, { measurements }] of outcomes) {
    QUERIES.forEach((query, at) => {
      const [found, expected] = [measurements[at], reference.measurements[at]];
      if (!found || !expected) throw new Error(`${query.name} was not measured`);
      requireSameAnswers(`${name} against DuckDB on ${query.name}`, found, expected);
    });
  }
  return "Every timed answer matches DuckDB's.";
}

const files = await pageFiles();
const browser = await chromium.launch(launchOptions());
try {
  console.log(
    `Chromium ${browser.version()} on ${availableParallelism()} cores of ${cpus()[0]?.model}.`,
  );
  console.log(`Medians of ${flags.runs} runs, from the call until the page holds the result.`);
  console.log(
    `Arquero stops early on a query once it has had 3 runs and ${MOST_ARQUERO_MS / 1000} s.`,
  );
  for (const copies of flags.copies) {
    const outcomes: Outcomes = new Map();
    for (const name of flags.engines) outcomes.set(name, await runEngine(browser, name, copies));
    const verdict = checkAnswers(outcomes);
    printComparison(copies * FLIGHTS_ROWS, outcomes);
    console.log(`\n${verdict}`);
  }
  await printEngineSize();
} finally {
  await browser.close();
}
