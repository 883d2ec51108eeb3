import type { Page } from "@playwright/test";

import type { Server } from "./server.ts";

declare global {
  var sluice: typeof import("../../src/index.ts");
  var internals: typeof import("../../src/internals.ts");
  var flechette: typeof import("@uwdata/flechette");
}

/** Opens an empty page whose globals `sluice`, `internals` and `flechette` are those modules. */
export async function openBlank(page: Page, server: Server): Promise<Page> {
  await page.goto(`${server.origin}/tests/support/blank.html`);
  // As text, so that no compiler rewrites the imports.
  await page.evaluate(`(async () => {
    globalThis.sluice = await import("sluice");
    globalThis.internals = await import("sluice/internals");
    globalThis.flechette = await import("@uwdata/flechette");
  })()`);
  return page;
}
