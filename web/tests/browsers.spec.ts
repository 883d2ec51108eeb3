// One page, without a bundler, in each browser: with and without threads, and from a CDN.
import { once } from "node:events";
import { text } from "node:stream/consumers";

import { expect, test } from "./support/fixtures.ts";
import { readFlights } from "./support/flights.ts";
import { OTHER_BROWSERS, show } from "./support/other_browsers.ts";
import { startServer } from "./support/server.ts";

type Package = typeof import("../src/index.ts");

/** It runs in the page. */
async function visit({ Sluice }: Package) {
  const db = await Sluice.create({ backend: "cpu", threads: 2, onNotice: () => undefined });
  const rows = async (sql: string, ...params: string[]) => (await db.query(sql, params)).toArray();
  await db.load("flights", "/data/flights-3m.parquet");
  const zipped = new Blob(["n,s\n1,é\n"]).stream().pipeThrough(new CompressionStream("gzip"));
  await db.load("text", await new Response(zipped).blob());
  await db.load("objects", [{ n: 1, day: "2024-02-29" }], {
    schema: { n: "TINYINT", day: "DATE" },
  });
  const endless = "select count(*) from flights a, flights b where a.delay * b.distance = 7";
  const found = {
    threads: db.info.threads,
    aborted: await db
      .query(endless, [], { signal: AbortSignal.timeout(50) })
      .catch((error: Error) => error.name),
    error: await rows("select absent from text").catch((error: { kind: string }) => error.kind),
    joined: await rows("select upper(s) as s, day from text join objects using (n)"),
    zoned: await rows(
      "select hour(timezone(?, timestamptz '2024-07-01 00:00:00+00')) h",
      "Asia/Tokyo",
    ),
    late: await rows("select origin, sum(delay) as minutes from flights group by 1"),
  };
  await db.close();
  return found;
}

const pageFor = (module: string) => `<!doctype html>
  <meta charset="utf-8" /><link rel="icon" href="data:," />
  <script type="module">
    const found = await import("${module}").then(${visit.toString()}).catch(String);
    await fetch("/report", { method: "POST", body: JSON.stringify(found) });
  </script>`;

const minutes = new Map<unknown, number>();

test.beforeAll(async () => {
  const { origin, delay } = await readFlights();
  delay.forEach((late, row) => minutes.set(origin[row], (minutes.get(origin[row]) ?? 0) + late));
});

interface Setting {
  isolated: boolean;
  fromCdn: boolean;
  sharesMemory?: boolean;
}

async function expectAnswers(
  { isolated, fromCdn, sharesMemory = true }: Setting,
  open: (url: string) => Promise<() => Promise<void>>,
): Promise<void> {
  const site = await startServer({ isolated });
  const cdn = await startServer({
    isolated: false,
    headers: { "Access-Control-Allow-Origin": "*" },
  });
  const reports = new EventTarget();
  site.route("/report", async (request, response) => {
    reports.dispatchEvent(new CustomEvent("report", { detail: await text(request) }));
    response.end();
  });
  const reported = once(reports, "report", {
    signal: AbortSignal.timeout(test.info().timeout - 5000),
  });
  const module = `${(fromCdn ? cdn : site).origin}/dist/standalone.js`;
  const close = await open(site.route("/index.html", pageFor(module)));
  try {
    const [{ detail }] = await reported;
    const found: Awaited<ReturnType<typeof visit>> = JSON.parse(detail);
    expect(found).toEqual({
      threads: isolated && sharesMemory ? 2 : 1,
      aborted: "TimeoutError",
      error: "binding",
      joined: [{ s: "É", day: "2024-02-29T00:00:00.000Z" }],
      zoned: [{ h: 9 }],
      late: expect.any(Array),
    });
    expect(new Map(found.late.map((row) => [row.origin, row.minutes]))).toEqual(minutes);
    expect(site.requests.some((path) => path.startsWith("/dist/"))).toBe(!fromCdn);
  } finally {
    await close();
    await Promise.all([site.close(), cdn.close()]);
  }
}

for (const isolated of [true, false]) {
  const headers = `${isolated ? "with" : "without"} the headers`;

  test(`Chromium answers from a CDN, ${headers}`, ({ page }) =>
    expectAnswers({ isolated, fromCdn: true }, async (url) => {
      await page.goto(url);
      return () => page.close();
    }));

  for (const [name, browser] of Object.entries(OTHER_BROWSERS)) {
    for (const fromCdn of [true, false]) {
      test(`${name} answers from ${fromCdn ? "a CDN" : "the page's origin"}, ${headers}`, async () => {
        test.skip(!process.env.SLUICE_FULL, "`make test-full` runs it");
        test.skip(!browser.program, `${name} is not installed`);
        const sharesMemory = name !== "WebKit";
        await expectAnswers({ isolated, fromCdn, sharesMemory }, (url) => show(browser, url));
      });
    }
  }
}
