// Node's modules are taken at run time, so that no bundler sees them.

export function inNode(): boolean {
  return typeof process === "object" && typeof process.getBuiltinModule === "function";
}

/** Undefined in a browser. */
export function nodeThreads(): typeof import("node:worker_threads") | undefined {
  return inNode() ? process.getBuiltinModule("node:worker_threads") : undefined;
}

/** Node 20 has no `navigator`. */
export function cores(): number {
  if (inNode()) return process.getBuiltinModule("node:os").availableParallelism();
  return navigator.hardwareConcurrency || 1;
}

/**
 * A worker's script must be of the page's own origin, but it may import one from a CDN. In an
 * isolated page WebKit allows only a dynamic import, so messages are held until that has run.
 */
export function workerScript(url: string): string {
  if (new URL(url).origin === location.origin) return url;
  const source = `const early = [];
    const hold = (event) => (event.stopImmediatePropagation(), early.push(event.data));
    addEventListener("message", hold);
    import(${JSON.stringify(url)}).then(() => {
      removeEventListener("message", hold);
      for (const data of early) dispatchEvent(new MessageEvent("message", { data }));
    }, reportError);`;
  const script = new Blob([source], { type: "text/javascript" });
  return URL.createObjectURL(script);
}

/** What relative URLs start from. Node has paths in their place. */
export function baseUrl(): string | undefined {
  if (inNode()) return undefined;
  return typeof document === "undefined" ? location.href : document.baseURI;
}
