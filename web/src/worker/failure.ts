import { type ErrorKind, isSluiceError, messageOf } from "../error.ts";

/** After one of these the core's memory cannot be trusted. */
export function isCrash(error: unknown): boolean {
  const overflowed = error instanceof RangeError && error.message.includes("call stack");
  return overflowed || error instanceof WebAssembly.RuntimeError;
}

export function failureOf(error: unknown): { kind: ErrorKind; message: string } {
  const message = messageOf(error);
  if (isSluiceError(error)) return { kind: error.kind, message };
  // Browsers agree on no more than this about a buffer that they cannot allocate.
  if (error instanceof RangeError && /alloc|memory|length/i.test(message)) {
    return { kind: "memory", message: `out of memory: ${message}` };
  }
  return { kind: "internal", message };
}
