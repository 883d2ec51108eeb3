import { readFileSync } from "node:fs";
import { join } from "node:path";

import type { Page } from "@playwright/test";

import type { Options } from "../src/index.ts";
import { expect, type Site, test } from "./support/fixtures.ts";
import { openNumbers } from "./support/numbers.ts";
import { WEB } from "./support/server.ts";

const ROWS = 2_100_000;
const SQL = "select id % 50 bin, count(*) from t where k = 3 group by bin order by bin";
const EXPECTED = Array.from({ length: 50 }, (_, bin) => [bin, ROWS / 350]);

async function openFaulty({ page, server }: Site, options: Options, setUp = "") {
  const files = ["tests/support/faulty_gpu.js", "dist/worker.js"];
  const [prelude, worker] = files.map((file) => readFileSync(join(WEB, file), "utf8"));
  server.route("/dist/worker.js", `{${prelude}\n${setUp}}\n${worker}`);
  await openNumbers(page, ROWS, options);
  const [engine] = page.workers();
  if (engine === undefined) throw new Error("the page has no worker");
  return engine;
}

/** Checks the answer, and returns where it came from. */
async function run(page: Page): Promise<string> {
  const { rows, backend } = await page.evaluate(async (sql) => {
    const result = await db.query(sql);
    return { rows: result.toArray().map(Object.values), backend: result.route.backend };
  }, SQL);
  expect(rows).toEqual(EXPECTED);
  return backend;
}

async function runForNotices(page: Page): Promise<string> {
  return [await run(page), ...(await page.evaluate(() => notices))].join("\n");
}

function runUntilOnGpu(page: Page): Promise<void> {
  return expect.poll(() => run(page), { intervals: [20], timeout: 60_000 }).toBe("webgpu");
}

test("a software adapter is used only when forced", async ({ plain: { page } }) => {
  await openNumbers(page, 1, { threads: 1 });
  const { gpu, notes } = await page.evaluate(() => db.info);
  test.skip(gpu !== null, "this machine has a real GPU");
  expect(notes).toEqual([expect.stringContaining("is software")]);
  await openNumbers(page, ROWS, { backend: "webgpu", memoryLimit: 1 << 20 });
  expect(await run(page)).toBe("webgpu");
});

test("a forced back end that is absent says why", async ({ plain: { page, server } }) => {
  const worker = readFileSync(join(WEB, "dist/worker.js"), "utf8");
  server.route("/dist/worker.js", `GPU.prototype.requestAdapter = async () => null;\n${worker}`);
  await expect(openNumbers(page, 1, { backend: "webgpu" })).rejects.toThrow(
    "webgpu is unavailable: WebGPU offers no adapter",
  );
});

test("a cold query runs on the CPU while the GPU warms up", async ({ plain }) => {
  await openFaulty(plain, {});
  expect(await run(plain.page)).toBe("cpu");
  await runUntilOnGpu(plain.page);
});

test("a GPU that was busy when it was opened is used later", async ({ plain }) => {
  const worker = await openFaulty(plain, { threads: 1 }, "globalThis.isBusy = true;");
  await worker.evaluate("isBusy = false");
  await runUntilOnGpu(plain.page);
});

for (const fault of ["lost", "invalid"]) {
  test(`a device that is ${fault} in mid-query costs no answer`, async ({ plain }) => {
    const { page } = plain;
    const worker = await openFaulty(plain, { threads: 1 });
    await worker.evaluate((fault) => Object.assign(globalThis, { fault }).fault, fault);
    await expect
      .poll(() => runForNotices(page), { intervals: [20] })
      .toMatch(/^cpu\n.*opening the device again.*runs again on the CPU/s);
    await runUntilOnGpu(page);
  });

  test(`a forced device that is ${fault} fails one query`, async ({ plain }) => {
    const { page } = plain;
    const worker = await openFaulty(plain, { backend: "webgpu" });
    expect(await run(page)).toBe("webgpu");
    await worker.evaluate((fault) => Object.assign(globalThis, { fault }).fault, fault);
    expect(await page.evaluate((sql) => failureOf(db.query(sql)), SQL)).toMatch(/^backend: WebGPU/);
    expect(await run(page)).toBe("webgpu");
  });
}

test("a dispatch that is dropped costs no answer", async ({ plain }) => {
  const { page } = plain;
  const worker = await openFaulty(plain, { threads: 1 });
  await worker.evaluate("globalThis.fault = 'dropped'");
  await expect
    .poll(() => runForNotices(page), { intervals: [20] })
    .toMatch(/^cpu\n.*skipped a kernel.*runs again on the CPU/s);
  await runUntilOnGpu(page);
});

test("a forced device that drops a dispatch fails that query", async ({ plain }) => {
  const { page } = plain;
  const worker = await openFaulty(plain, { backend: "webgpu" });
  expect(await run(page)).toBe("webgpu");
  await worker.evaluate("globalThis.fault = 'dropped'");
  expect(await page.evaluate((sql) => failureOf(db.query(sql)), SQL)).toMatch(
    /^backend: .*skipped/,
  );
  expect(await run(page)).toBe("webgpu");
});

test("a device is picked by its number or its name", async ({ plain: { page, server } }) => {
  const twoGpus = `{
    const { requestAdapter } = GPU.prototype;
    GPU.prototype.requestAdapter = async function ({ powerPreference }) {
      const value = { description: powerPreference === "low-power" ? "Intel Iris" : "NVIDIA 4090" };
      return Object.defineProperty(await requestAdapter.call(this), "info", { value });
    };
  }`;
  server.route("/dist/worker.js", twoGpus + readFileSync(join(WEB, "dist/worker.js"), "utf8"));
  for (const [device, name] of [
    [1, "Intel Iris"],
    ["IRIS", "Intel Iris"],
    [4090, "NVIDIA 4090"],
  ] as const) {
    await openNumbers(page, 1, { threads: 1, device });
    expect(await page.evaluate(() => db.info.gpu)).toBe(name);
  }
  await expect(openNumbers(page, 1, { threads: 1, device: 2 })).rejects.toThrow(
    "no device matches '2'; there is 0: NVIDIA 4090, 1: Intel Iris",
  );
});

test("queries stay on the CPU when a lost device does not come back", async ({ plain }) => {
  const { page } = plain;
  const worker = await openFaulty(plain, { threads: 1 });
  await runUntilOnGpu(page);
  await worker.evaluate("refusesDevices = true; device.destroy()");
  await expect.poll(() => runForNotices(page)).toContain("not be reopened: the driver is gone");
  expect(await run(page)).toBe("cpu");
});

test("a query on the GPU can be aborted at any moment", async ({ plain: { page } }) => {
  await openNumbers(page, ROWS, { backend: "webgpu" });
  for (const ms of [0, 1, 3, 10, 30, 100]) {
    await page.evaluate(
      ([sql, ms]) => failureOf(db.query(sql, [], { signal: AbortSignal.timeout(ms) })),
      ["select k, max(id) from t group by k", ms] as const,
    );
    expect(await run(page)).toBe("webgpu");
  }
});
