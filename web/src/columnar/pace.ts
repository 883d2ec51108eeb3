/** Await it between small steps of long work on the page. It throws once the work is aborted. */
export type Pace = () => Promise<void>;

const LONGEST_TURN_MS = 10;

// A timer would do, but a hidden tab fires only one each second.
function nextTask(): Promise<void> {
  const { port1, port2 } = new MessageChannel();
  return new Promise((resolve) => {
    port1.onmessage = () => {
      port1.close();
      resolve();
    };
    port2.postMessage(null);
  });
}

export function pacer(signal: AbortSignal | undefined): Pace {
  let turnStart = performance.now();
  return async () => {
    if (performance.now() - turnStart > LONGEST_TURN_MS) {
      await nextTask();
      turnStart = performance.now();
    }
    signal?.throwIfAborted();
  };
}
