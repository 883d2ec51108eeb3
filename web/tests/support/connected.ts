import type { Row, Sluice, SluiceError, Source } from "../../src/index.ts";
import { test as base, type Site } from "./fixtures.ts";

export { expect } from "./fixtures.ts";

declare global {
  var db: Sluice;
  /** Loads a source, and returns all of its rows. */
  var roundTrip: (source: Source) => Promise<Row[]>;
  /** "kind: message" of the error that the promise rejects with. */
  var failureOf: (promise: Promise<unknown>) => Promise<string>;
}

/** `site` is an isolated page with the globals above. */
export const test = base.extend<{ site: Site }>({
  site: async ({ isolated }, use) => {
    await isolated.page.evaluate(async () => {
      globalThis.db = await sluice.Sluice.create({ backend: "cpu", threads: 2 });
      globalThis.roundTrip = async (source) => {
        await db.load("t", source);
        return (await db.query("from t")).toArray();
      };
      globalThis.failureOf = (promise) =>
        promise.then(
          () => "no error",
          ({ kind, message }: SluiceError) => `${kind}: ${message}`,
        );
    });
    await use(isolated);
  },
});
