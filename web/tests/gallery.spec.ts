// Draws the examples of Mosaic's gallery. tests/browser compares their queries' answers with DuckDB's.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

import { expect, test } from "./support/fixtures.ts";
import { bundleMosaicPage } from "./support/mosaic_bundle.ts";
import { WEB } from "./support/server.ts";

const EXAMPLES = process.env.SLUICE_MOSAIC_EXAMPLES ?? "";
const DATA = join(process.env.SLUICE_TEST_DATA ?? join(WEB, "../../shared/data"), "mosaic/data");
const isAtHand = existsSync(EXAMPLES) && existsSync(DATA);

test.skip(!isAtHand, "it needs the outside data, and Mosaic's specs/esm in SLUICE_MOSAIC_EXAMPLES");

/** With its data on the test's server, and vgplot from the same bundle as the connector. */
function local(example: string, origin: string): string {
  return example
    .replace(/import \* as vg from .*/, `import { vg } from "/app.js";`)
    .replaceAll(/(https:\/\/[\w.-]+\/)?\bdata\//g, `${origin}/gallery/`);
}

for (const preAggregates of [true, false]) {
  test(`every example draws, with pre-aggregation ${preAggregates ? "on" : "off"}`, async ({
    isolated: { page, server },
  }) => {
    test.setTimeout(600_000);
    server.route("/app.js", await bundleMosaicPage(join(WEB, "tests/support/mosaic_page.ts")));
    for (const name of readdirSync(DATA))
      server.route(`/gallery/${name}`, readFileSync(join(DATA, name)));
    await page.route(
      (url) => url.origin !== server.origin,
      (route) => route.abort(),
    );
    let drawn = 0;
    for (const name of readdirSync(EXAMPLES)) {
      const example = readFileSync(join(EXAMPLES, name), "utf8");
      if (/loadSpatial|loadExtension/.test(example)) continue;
      const url = server.route(`/${name}`, local(example, server.origin));
      await page.reload();
      const found = await page.evaluate<object>(
        `import("/app.js").then((app) => app.tryExample("${url}", ${preAggregates}))`,
      );
      expect.soft(found, name).toEqual({ errors: [], blank: 0, showsAny: true });
      drawn++;
    }
    expect(drawn).toBeGreaterThanOrEqual(47);
  });
}
