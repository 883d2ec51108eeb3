import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

import { expect, test } from "./support/fixtures.ts";
import { FLIGHTS, WEB } from "./support/server.ts";

const PROGRAM = join(WEB, "tests/support/ending.js");
const STATUS_AFTER = { close: 5, abort: 0, throw: 1, exit: 7 };

function runNode(...args: string[]) {
  return spawnSync(process.execPath, args, { encoding: "utf8", timeout: 100_000 });
}

for (const [ending, expected] of Object.entries(STATUS_AFTER)) {
  test(`Node keeps its exit status after "${ending}" during GPU work`, () => {
    const { status, stderr } = runNode(PROGRAM, ending, FLIGHTS);
    test.skip(stderr.includes("webgpu is unavailable"), "Dawn finds no adapter on this machine");
    expect(status, stderr).toBe(expected);
    expect(stderr.includes("the program's own fault"), stderr).toBe(ending === "throw");
  });
}

test("Node lives until `close` has ended, although answers still arrive", () => {
  const program = `
    const { Sluice } = await import(${JSON.stringify(pathToFileURL(join(WEB, "dist/index.js")))});
    const db = await Sluice.create({ backend: "cpu", threads: 1 });
    const late = db.query("select 1").catch(() => null);
    await null;
    // The answer is sent while this thread is blocked, and so is heard after the close has begun.
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 500);
    await Promise.all([db.close(), late]);
    console.log("closed");`;
  const { stdout, stderr } = runNode("--input-type=module", "-e", program);
  expect(stdout, stderr).toBe("closed\n");
});

test("an engine in a worker thread leaves Dawn alone, so the thread can be terminated", () => {
  const inWorker = `
    import(${JSON.stringify(pathToFileURL(join(WEB, "dist/index.js")))}).then(async ({ Sluice }) => {
      const db = await Sluice.create({ threads: 1 });
      require("node:worker_threads").parentPort.postMessage(db.info.notes.join());
    });`;
  const program = `
    const worker = new (require("node:worker_threads").Worker)(${JSON.stringify(inWorker)}, { eval: true });
    worker.on("message", (notes) => worker.terminate().then(() => console.log(notes)));`;
  const { status, stdout, stderr } = runNode("-e", program);
  expect(status, stderr).toBe(0);
  expect(stdout).toContain("if this worker thread were terminated");
});
