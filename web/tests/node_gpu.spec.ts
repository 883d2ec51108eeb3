import { spawnSync } from "node:child_process";
import { join } from "node:path";

import { expect, test } from "./support/fixtures.ts";
import { FLIGHTS, WEB } from "./support/server.ts";

const PROGRAM = join(WEB, "tests/support/ending.js");
const STATUS_AFTER = { close: 0, abort: 0, throw: 1, exit: 7 };

for (const [ending, expected] of Object.entries(STATUS_AFTER)) {
  test(`Node keeps its exit status after "${ending}" during GPU work`, () => {
    const { status, stderr } = spawnSync(process.execPath, [PROGRAM, ending, FLIGHTS], {
      encoding: "utf8",
      timeout: 100_000,
    });
    test.skip(stderr.includes("webgpu is unavailable"), "Dawn finds no adapter on this machine");
    expect(status, stderr).toBe(expected);
    expect(stderr.includes("the program's own fault"), stderr).toBe(ending === "throw");
  });
}
