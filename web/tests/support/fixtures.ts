import { test as base, expect, type BrowserContext, type Page } from "@playwright/test";

import { openBlank } from "./blank.ts";
import { startServer, type Server } from "./server.ts";

export { expect };

/** A blank page and its own server, to which a test may add routes. */
export interface Site {
  page: Page;
  server: Server;
}

function site(isolated: boolean) {
  return async ({ context }: { context: BrowserContext }, use: (site: Site) => Promise<void>) => {
    const server = await startServer({ isolated });
    try {
      const page = await openBlank(await context.newPage(), server);
      await use({ page, server });
      await page.close();
    } finally {
      await server.close();
    }
  };
}

/** `isolated` has the headers that allow threads, and `plain` lacks them. */
export const test = base.extend<{ isolated: Site; plain: Site }>({
  // An uncaught error on any page fails its test.
  context: async ({ context }, use) => {
    const uncaught: string[] = [];
    context.on("weberror", (event) => uncaught.push(String(event.error())));
    await use(context);
    expect(uncaught).toEqual([]);
  },
  isolated: site(true),
  plain: site(false),
});
