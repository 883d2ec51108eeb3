// Starts the engine's worker, in a browser or in Node.
import { spawnInNode } from "./node_worker.ts";
import { nodeThreads, workerScript } from "./platform.ts";
import type { Assets, ToPage, ToWorker } from "./protocol.ts";

export interface WorkerPort {
  post(messages: ToWorker[], transfer: Transferable[]): void;
  /** Whether Node should stay alive for this worker. */
  hold(held: boolean): void;
  terminate(): Promise<void>;
}

// Each file is complete, and bundlers copy what is named this way. One that saw
// `new Worker(new URL(...))` would build the worker again.
const workerUrl = (): URL => new URL("./worker.js", import.meta.url);

export function findAssets(threaded: boolean): Assets {
  const parquet = {
    script: new URL("./parquet.js", import.meta.url).href,
    wasm: new URL("./parquet.wasm", import.meta.url).href,
  };
  const core = threaded
    ? {
        script: new URL("./core-threads.js", import.meta.url).href,
        wasm: new URL("./core-threads.wasm", import.meta.url).href,
      }
    : {
        script: new URL("./core-single.js", import.meta.url).href,
        wasm: new URL("./core-single.wasm", import.meta.url).href,
      };
  return { core, parquet };
}

function spawnInBrowser(receive: (message: ToPage) => void): WorkerPort {
  const url = workerUrl();
  const worker = new Worker(workerScript(url.href), { type: "module", name: "sluice" });
  worker.onmessage = (event: MessageEvent<ToPage>) => receive(event.data);
  worker.onerror = (event) => {
    event.preventDefault();
    const unloaded = `${url.href} did not load; it needs the page's Cross-Origin-Embedder-Policy header, or from another origin, CORS`;
    receive({ type: "crash", message: event.message || unloaded });
  };
  return {
    post: (messages, transfer) => worker.postMessage(messages, transfer),
    hold: () => undefined,
    terminate: () => Promise.resolve(worker.terminate()),
  };
}

export function spawnWorker(receive: (message: ToPage) => void): WorkerPort {
  const threads = nodeThreads();
  return threads ? spawnInNode(threads, workerUrl(), receive) : spawnInBrowser(receive);
}
