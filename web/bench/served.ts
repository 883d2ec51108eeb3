// Times Mosaic in Chromium against `sluice serve`, with one client and with fifty. Each is a browser
// of its own. Playwright does not drive them, since it slows every request that it watches.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { link as hardLink, mkdir, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";

import { max, median, quantile, range } from "d3";

import { findChromium, launchOptions } from "../tests/support/chromium.ts";
import { bundleMosaicPage } from "../tests/support/mosaic_bundle.ts";
import { FLIGHTS, startServer, WEB } from "../tests/support/server.ts";
import { readFlags } from "./flags.ts";
import { figure, printTable } from "./markdown.ts";
import type { Session, SessionTimes } from "./page/served.ts";

const SLUICE = join(WEB, "../build/sluice");
const CROWD = 50;
const flags = readFlags("1002", ["auto"]);
const pages = await startServer({ isolated: false });
pages.route("/app.js", await bundleMosaicPage(join(WEB, "bench/page/served.ts")));
pages.route(
  "/client.html",
  `<script type="module">import { runClient } from "/app.js"; runClient();</script>`,
);

async function writeTables(folder: string, copies: number): Promise<string[]> {
  const one = join(folder, "once.parquet");
  const columns = `greatest(-60, least(delay, 180))::smallint as delay,
    (60 * hour(date) + minute(date))::smallint as minute, distance::smallint as distance`;
  execFileSync(SLUICE, ["query", `copy (select ${columns} from '${FLIGHTS}') to '${one}'`]);
  await mkdir(join(folder, "flights"));
  for (const copy of range(copies)) await hardLink(one, join(folder, `flights/${copy}.parquet`));
  return [one, join(folder, "flights/*.parquet")];
}

/** What each client posts to a path. None gets its reply until all have posted. */
function gather<Report>(path: string, clients: number): Promise<Report[]> {
  const waiting: { report: Report; reply: () => void }[] = [];
  return new Promise((resolve) => {
    pages.route(path, async (request, response) => {
      const report = (await json(request)) as Report;
      if (waiting.push({ report, reply: () => response.end() }) < clients) return;
      for (const { reply } of waiting) reply();
      resolve(waiting.map((each) => each.report));
    });
  });
}

async function runClients(sessions: Session[], folder: string): Promise<SessionTimes[]> {
  const stages = Promise.all([
    gather<SessionTimes>("/timed", sessions.length),
    gather("/ready", sessions.length),
    gather("/checked", sessions.length),
  ]);
  const failed = gather<string>("/failed", 1).then(([why]) => Promise.reject(new Error(why)));
  const browsers = sessions.map((session, at) => {
    const url = `${pages.origin}/client.html#${encodeURIComponent(JSON.stringify(session))}`;
    const own = ["--headless", "--no-sandbox", "--remote-debugging-port=0"];
    const profile = `--user-data-dir=${join(folder, `profile${at}`)}`;
    const options = [...(launchOptions().args ?? []), ...own, profile];
    return spawn(findChromium(), [...options, url], { stdio: "ignore" });
  });
  const ended = Promise.all(browsers.map((browser) => once(browser, "exit")));
  try {
    return (await Promise.race([stages, failed]))[0];
  } finally {
    for (const browser of browsers) browser.kill();
    await ended;
  }
}

function summary(times: SessionTimes[]): string[] {
  return [
    max(times, ({ preaggregation }) => preaggregation),
    median(times.flatMap(({ updates }) => updates)),
    max(times, ({ updates }) => quantile(updates, 0.95)),
    max(times.flatMap(({ updates }) => updates)),
  ].map((ms) => (ms === undefined ? "" : figure(ms)));
}

async function measureServer(title: string, files: string[], folder: string, copies: number) {
  const options = ["--port", "0", "--allow-origin", pages.origin];
  const server = spawn(SLUICE, ["serve", ...files, ...options], {
    env: { ...process.env, SLUICE_TOKEN: "", SLUICE_KERNEL_CACHE: join(folder, "kernels") },
    stdio: ["ignore", "pipe", "inherit"],
  });
  const ended = once(server, "exit");
  try {
    const link = String(await once(server.stdout, "data")).trim();
    const steps = 15 * flags.runs;
    const measure = async (preaggregates: boolean, clients: number[]) => {
      const sessions = clients.map((client) => ({ link, preaggregates, client, steps, copies }));
      return summary(await runClients(sessions, folder));
    };
    const rows = [
      ["The first, without pre-aggregation", ...(await measure(false, [0]))],
      ["The next, on another column", ...(await measure(false, [1]))],
      ["Mosaic's defaults", ...(await measure(true, [2]))],
      [`The same for ${CROWD}`, ...(await measure(true, range(CROWD)))],
    ];
    printTable(
      `Three charts of ${3 * copies} million rows, ${title}, ms. The last answers are checked.`,
      ["Clients", "Pre-aggregation", "Median update", "Worst client's 95th percentile", "Slowest"],
      rows,
    );
  } finally {
    server.kill();
    await ended;
  }
}

try {
  for (const copies of flags.copies) {
    const folder = await mkdtemp(join(tmpdir(), "sluice-bench-"));
    try {
      const files = await writeTables(folder, copies);
      for (const title of ["with no kernel on disk", "after a restart"])
        await measureServer(title, files, folder, copies);
    } finally {
      await rm(folder, { recursive: true, maxRetries: 5 });
    }
  }
} finally {
  await pages.close();
}
