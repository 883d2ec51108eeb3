// What `Sluice.create` makes of its options and of the page.
import { baseUrl, cores, inNode, nodeThreads } from "./platform.ts";
import type { Settings } from "./protocol.ts";
import { findAssets } from "./spawn.ts";
import type { Options } from "./types.ts";

// Each is a worker that must start before the first query.
const MOST_THREADS_BY_DEFAULT = 16;
const MOST_THREADS = 128;

const NOT_ISOLATED =
  "Sluice runs on one thread, because the page is not cross-origin isolated. Serve it with " +
  "Cross-Origin-Opener-Policy: same-origin and Cross-Origin-Embedder-Policy: require-corp.";

export function oneOf<T extends string>(name: string, value: T, choices: readonly T[]): T {
  if (choices.includes(value)) return value;
  throw new TypeError(`${name} must be one of ${choices.join(", ")}, not ${JSON.stringify(value)}`);
}

function wholeNumber(name: string, value: number, least: number, most: number): number {
  if (Number.isInteger(value) && value >= least && value <= most) return value;
  throw new RangeError(`${name} must be a whole number from ${least} to ${most}, not ${value}`);
}

export function settle(options: Options): { settings: Settings; whyOneThread: string | null } {
  const { threads: asked, memoryLimit } = options;
  const wanted = wholeNumber(
    "threads",
    asked ?? Math.min(cores(), MOST_THREADS_BY_DEFAULT),
    1,
    MOST_THREADS,
  );
  // WebKitGTK isolates a page, and still has no shared memory.
  const threads =
    inNode() || (globalThis.crossOriginIsolated && "SharedArrayBuffer" in globalThis) ? wanted : 1;
  return {
    settings: {
      backend: oneOf("backend", options.backend ?? "auto", ["auto", "cpu", "webgpu"]),
      device: String(options.device ?? ""),
      mayBeTerminated: nodeThreads()?.isMainThread === false,
      policy: oneOf("policy", options.policy ?? "calibrated", ["calibrated", "threshold"]),
      threads,
      memoryLimit:
        memoryLimit === undefined
          ? null
          : wholeNumber("memoryLimit", memoryLimit, 0, Number.MAX_SAFE_INTEGER),
      assets: findAssets(threads > 1),
      base: baseUrl(),
    },
    whyOneThread: threads < wanted ? NOT_ISOLATED : null,
  };
}
