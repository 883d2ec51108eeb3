// Node's modules are taken at run time, so that no bundler sees them.

export function inNode(): boolean {
  return typeof process === "object" && typeof process.getBuiltinModule === "function";
}

/** Undefined in a browser. */
export function nodeThreads(): typeof import("node:worker_threads") | undefined {
  return inNode() ? process.getBuiltinModule("node:worker_threads") : undefined;
}

/** What relative URLs start from. Node has paths in their place. */
export function baseUrl(): string | undefined {
  if (inNode()) return undefined;
  return typeof document === "undefined" ? location.href : document.baseURI;
}
