// `web/native/parquet/exports.cpp`, which is fetched when a file first needs it. A module's memory
// never shrinks, so each file has an instance of its own.
import { isSluiceError, SluiceError } from "../../error.ts";
import type { ModuleFiles } from "../../protocol.ts";
import { Core } from "../core.ts";
import type { IpcCodecs } from "./ipc/open.ts";

type Export = "open" | "outline" | "ranges" | "read" | "unpack" | "unpack_lz4" | "write";
type Event =
  | { type: "opened"; rows: number[]; supported: boolean[] }
  | { type: "ranges"; ranges: [start: number, end: number][] };

/** The bytes of the open file from `start` on, if they are at hand. */
export type ReadAtHand = (start: number, length: number) => Uint8Array | undefined;

function joined(pieces: Uint8Array[]): Uint8Array {
  const all = new Uint8Array(pieces.reduce((sum, { length }) => sum + length, 0));
  pieces.reduce((at, piece) => (all.set(piece, at), at + piece.length), 0);
  return all;
}

export class ParquetModule extends Core<Export, Event> {
  #output: Uint8Array<ArrayBuffer>[] = [];

  static async load(files: ModuleFiles, read?: ReadAtHand): Promise<ParquetModule> {
    const module = new ParquetModule(() => undefined);
    const imports = {
      host_read(high = 0, low = 0, pointer = 0, length = 0) {
        const bytes = read?.(high * 2 ** 32 + low, length);
        if (bytes) module.bytes().set(bytes, pointer);
        return bytes !== undefined;
      },
      host_write: (pointer = 0, length = 0) => module.#output.push(module.read(pointer, length)),
    };
    await module.start(files, 1, imports).catch((error: unknown) => {
      if (!isSluiceError(error)) throw error;
      throw new SluiceError("file", `its reader could not be fetched: ${error.message}`);
    });
    return module;
  }

  /** What the call has written. */
  output(call: () => unknown): Uint8Array<ArrayBuffer>[] {
    this.#output = [];
    call();
    return this.#output.splice(0);
  }

  event<Type extends Event["type"]>(type: Type): Event & { type: Type } {
    return this.takeEvents().findLast((each) => each.type === type) as Event & { type: Type };
  }

  /** Of gzip or Zstandard. */
  unpack(bytes: Uint8Array): Uint8Array<ArrayBuffer>[] {
    return this.output(() => this.call("unpack", bytes));
  }

  /** For the buffers of Arrow IPC. */
  readonly codecs: IpcCodecs = {
    zstd: (bytes) => joined(this.unpack(bytes)),
    lz4: (bytes, length) => joined(this.output(() => this.call("unpack_lz4", bytes, length))),
  };

  /** A CSV file may turn out to need more quotes, and is then written again. */
  writeFile(image: Uint8Array, format: number[]): Uint8Array<ArrayBuffer>[] {
    let isWhole = 0;
    const file = this.output(() => (isWhole = this.call("write", image, format, 0)));
    return isWhole ? file : this.output(() => this.call("write", image, format, 1));
  }
}
