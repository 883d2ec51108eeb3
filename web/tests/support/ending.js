// A Node program that ends, in the way that its argument names, while its GPU has work under way.
import { setTimeout as sleep } from "node:timers/promises";

const { Sluice } = await import(new URL("../../dist/index.js", import.meta.url).href);
const SQL = "select origin, destination, avg(delay) from flights group by all";
const [ending, flights] = process.argv.slice(2);

const db = await Sluice.create({ backend: "webgpu", threads: 1 });
await db.load("flights", flights);
await db.query(SQL);
const abort = new AbortController();
const queries = Array.from({ length: 50 }, () => db.query(SQL, [], { signal: abort.signal }));
void Promise.allSettled(queries);
await sleep(20);

if (ending === "close") {
  await db.close();
  process.exitCode = 5;
}
if (ending === "exit") process.exit(7);
if (ending === "throw") throw new Error("the program's own fault");
if (ending === "abort") abort.abort();
