// Node's WebGPU, and the worker's side of `DawnState`.
import { DawnState } from "../../dawn_state.ts";
import { messageOf } from "../../error.ts";
import { nodeThreads } from "../../platform.ts";
import { nextTurn } from "../turns.ts";

const threads = nodeThreads();
const state = threads && new DawnState(threads.workerData as SharedArrayBuffer);
const underWay = new Set<Promise<unknown>>();

/** Call before any use of WebGPU. False if the worker is about to be ended. */
export function holdDawn(): boolean {
  return state?.hold() ?? true;
}

export async function loadDawn(): Promise<GPU> {
  // In Node 20, Dawn crashes on an upload from shared memory.
  if (parseInt(process.versions.node) < 22) throw new Error("WebGPU needs Node 22 or later");
  const name = "webgpu";
  try {
    const dawn = (await import(/* @vite-ignore */ name)) as { create(flags: string[]): GPU };
    return dawn.create([]);
  } catch (error) {
    const message = `in Node, WebGPU needs the package "webgpu": ${messageOf(error)}`;
    throw new Error(message, { cause: error });
  }
}

/** All work that awaits a GPU passes through here, so that `letGoOfDawn` can wait for it. */
export function tracked<T>(work: Promise<T>): Promise<T> {
  const forget = (): boolean => underWay.delete(work);
  underWay.add(work);
  work.then(forget, forget);
  return work;
}

/** Call when no device is open, and none is about to be. */
export async function letGoOfDawn(): Promise<void> {
  if (!state?.isHeld) return;
  do {
    await Promise.allSettled(underWay);
    // Dawn polls its devices once more after its last promise has settled.
    await nextTurn();
  } while (underWay.size !== 0);
  state.letGo();
}
