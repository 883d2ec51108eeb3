import { defineConfig } from "@playwright/test";

import { launchOptions } from "./tests/support/chromium.ts";

// Playwright empties its output folder, so each run has its own. Workers inherit the name.
process.env.SLUICE_TEST_RUN ??= String(process.pid);

export default defineConfig({
  testDir: "tests",
  testMatch: "*.spec.ts",
  outputDir: `test-results/${process.env.SLUICE_TEST_RUN}`,
  workers: 1,
  forbidOnly: Boolean(process.env.CI),
  reporter: "list",
  timeout: 120_000,
  expect: { timeout: 30_000 },
  use: { launchOptions: launchOptions() },
});
