// The engine's worker in Node.
import { DawnState } from "./dawn_state.ts";
import { messageOf } from "./error.ts";
import type { ToPage, ToWorker } from "./protocol.ts";
import type { WorkerPort } from "./spawn.ts";

// No other call has this id, so its answer is ignored.
const CLOSE: ToWorker = { id: 0, method: "close", args: {} };

// One listener serves all workers, since Node warns of more than ten.
const exitHooks = new Set<() => void>();
const runExitHooks = (): void => exitHooks.forEach((hook) => hook());

function atExit(hook: () => void): () => void {
  if (exitHooks.size === 0) process.prependListener("exit", runExitHooks);
  exitHooks.add(hook);
  return () => {
    exitHooks.delete(hook);
    if (exitHooks.size === 0) process.off("exit", runExitHooks);
  };
}

export function spawnInNode(
  threads: typeof import("node:worker_threads"),
  url: URL,
  receive: (message: ToPage) => void,
): WorkerPort {
  const dawn = new DawnState();
  // The program's own flags, such as `--input-type`, may not suit a worker.
  const worker = new threads.Worker(url, { execArgv: [], workerData: dawn.memory });
  const askToLetGo = (): void => {
    if (!dawn.forbid()) worker.postMessage([CLOSE]);
  };
  const removeHook = atExit(() => {
    askToLetGo();
    dawn.blockToForbid();
  });
  worker.on("message", receive);
  worker.on("error", (error) => {
    dawn.letGo();
    receive({ type: "crash", message: messageOf(error) });
  });
  worker.on("exit", () => {
    dawn.letGo();
    removeHook();
  });
  return {
    post: (messages, transfer) => worker.postMessage(messages, transfer as ArrayBuffer[]),
    hold: (held) => (held ? worker.ref() : worker.unref()),
    async terminate() {
      worker.ref();
      askToLetGo();
      await dawn.waitToForbid();
      await worker.terminate();
    },
  };
}
