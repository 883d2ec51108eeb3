// Node's modules are taken at run time, so that no bundler sees them.

/** Undefined in a browser. */
export function nodeThreads(): typeof import("node:worker_threads") | undefined {
  const hasNode = typeof process === "object" && typeof process.getBuiltinModule === "function";
  return hasNode ? process.getBuiltinModule("node:worker_threads") : undefined;
}
