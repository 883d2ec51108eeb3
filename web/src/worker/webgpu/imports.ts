// The `gpu_` functions of `web/native/imports.h`. None may throw through the core.
import type { Core, Imports } from "../core.ts";
import type { Pipeline } from "./commands.ts";
import type { Awaited, Read, Session } from "./session.ts";

const [FAILED, PENDING, READY] = [-1, 0, 1];
const KINDS = ["discrete", "integrated", "software"];

export interface GpuState {
  /** Null while there is no device. `whyNone` then says why. */
  session: Session | null;
  whyNone: string;
  /** 0 unless a device has run out. */
  mostMemoryMib: number;
  /** Set when the core has found that it must wait for the device. */
  isAwaited: boolean;
}

function found<T>(value: T | undefined): T {
  if (value === undefined) throw new Error("a command names something that is gone");
  return value;
}

export function gpuImports(core: Core, state: GpuState): Imports {
  const buffers = new Map<number, GPUBuffer | undefined>();
  const kernels = new Map<number, Awaited<Pipeline> | undefined>();
  const sends = new Map<number, Awaited<Uint8Array> | undefined>();
  let lastId = 0;
  let text = "";

  function keep<T>(map: Map<number, T>, value: T): number {
    // Numbers are used again once they wrap around.
    do lastId = (lastId % 0x7fffffff) + 1;
    while (buffers.has(lastId) || kernels.has(lastId) || sends.has(lastId));
    map.set(lastId, value);
    return lastId;
  }
  const buffer = (id: number | undefined): GPUBuffer => found(buffers.get(id ?? 0));
  const record: Session["record"] = (give) => state.session?.record(give);

  function status(awaited: Awaited<unknown> | undefined): number {
    const failure = state.session === null ? state.whyNone : state.session.failure;
    if (failure !== null) {
      text = failure;
      return FAILED;
    }
    if (awaited?.value !== undefined) return READY;
    state.isAwaited = true;
    return PENDING;
  }

  return {
    gpu_describe(out) {
      const { session } = state;
      text = session === null ? state.whyNone : (session.failure ?? session.offer.name);
      if (session === null || session.failure !== null) return false;
      const { kind, workgroupThreads, workgroupBytes, bindings, bufferBytes } = session.offer;
      const limits = [workgroupThreads, workgroupBytes, bindings, bufferBytes];
      const rest = [Number(session.offer.subgroups), state.mostMemoryMib];
      core.words(out, 7).set([KINDS.indexOf(kind), ...limits, ...rest]);
      return true;
    },
    gpu_round_trip_us: () => 1e3 * (state.session?.roundTrip.ms ?? 0),
    gpu_text(out, room) {
      const utf8 = new TextEncoder().encode(text).subarray(0, room);
      core.bytes().set(utf8, out);
      return utf8.length;
    },
    gpu_allocate: (bytes) => keep(buffers, state.session?.allocate(bytes)),
    gpu_compile: (wgsl, length, writable, count) =>
      keep(
        kernels,
        state.session?.compile(core.readText(wgsl, length), core.read(writable, count)),
      ),
    gpu_release(id) {
      const held = buffers.get(id);
      if (held !== undefined) state.session?.release(held);
      for (const map of [buffers, kernels, sends]) map.delete(id);
    },
    gpu_kernel_status: (id) => status(kernels.get(id)),
    gpu_write: (to, offset, from, bytes) =>
      record((commands) => commands.write(buffer(to), offset, core.read(from, bytes))),
    gpu_copy: (to, offset, from, fromOffset, bytes) =>
      record((commands) => commands.copy(buffer(to), offset, buffer(from), fromOffset, bytes)),
    gpu_clear: (id, bytes) => record((commands) => commands.clear(buffer(id), bytes)),
    gpu_launch: (kernel, workgroups, ids, count, parameters, parameterCount) =>
      record((commands) =>
        commands.launch(
          found(kernels.get(kernel)?.value),
          workgroups,
          Array.from(core.words(ids, count), buffer),
          core.read(parameters, 4 * parameterCount),
        ),
      ),
    gpu_send(pointer, count) {
      const reads: Read[] = [];
      record(() => {
        for (let at = 0; at < count; ++at) {
          const [id, offset = 0, bytes = 0] = core.words(pointer + 12 * at, 3);
          reads.push({ buffer: buffer(id), offset, bytes });
        }
      });
      const sent = state.session?.send(reads);
      // The core may stop here without having polled.
      status(sent);
      return keep(sends, sent);
    },
    gpu_send_status: (id) => status(sends.get(id)),
    gpu_receive: (id, out) => core.bytes().set(sends.get(id)?.value ?? [], out),
  };
}
