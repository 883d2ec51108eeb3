// The engine's worker in Node.
import { DawnState } from "./dawn_state.ts";
import { messageOf } from "./error.ts";
import type { ToPage, ToWorker } from "./protocol.ts";
import type { WorkerPort } from "./spawn.ts";

// A driver that hangs must not keep the process from ending.
const PATIENCE_MS = 10_000;
// No other call has this id, so its answer is ignored.
const CLOSE: ToWorker = { id: 0, method: "close", args: {} };

// One listener serves all workers, since Node warns of more than ten.
const exitHooks = new Set<() => void>();
const runExitHooks = (): void => exitHooks.forEach((hook) => hook());

function atExit(hook: () => void): () => void {
  if (exitHooks.size === 0) process.on("exit", runExitHooks);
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
    dawn.blockWhileHeld(PATIENCE_MS);
  });
  worker.on("message", receive);
  worker.on("error", (error) => receive({ type: "crash", message: messageOf(error) }));
  worker.on("exit", () => {
    dawn.letGo();
    removeHook();
  });
  return {
    post: (messages, transfer) => worker.postMessage(messages, transfer as ArrayBuffer[]),
    hold: (held) => (held ? worker.ref() : worker.unref()),
    async terminate() {
      askToLetGo();
      const deadline = performance.now() + PATIENCE_MS;
      while (dawn.isHeld && performance.now() < deadline) {
        await new Promise((resolve) => setTimeout(resolve, 1));
      }
      await worker.terminate();
    },
  };
}
