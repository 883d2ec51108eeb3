// Lets the worker's messages in. A timer would take milliseconds to do the same.
import { inNode } from "../platform.ts";

function browserTurns(): () => Promise<void> {
  const { port1, port2 } = new MessageChannel();
  const waiting: (() => void)[] = [];
  port1.onmessage = () => waiting.shift()?.();
  return () =>
    new Promise((resolve) => {
      waiting.push(resolve);
      port2.postMessage(null);
    });
}

export const nextTurn: () => Promise<void> = inNode()
  ? () => new Promise((go) => setImmediate(go))
  : browserTurns();

export async function pause(signal: AbortSignal): Promise<void> {
  await nextTurn();
  signal.throwIfAborted();
}
