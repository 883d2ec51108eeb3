// Makes a source fit to send to the worker. What is transferred is always a copy.
import { isLibraryTable, type LibraryTable, piecesOfTable } from "./columnar/arrow_table.ts";
import { copier, isIndexed } from "./columnar/concatenate.ts";
import { faultAt, within } from "./columnar/faults.ts";
import { piecesOfObjects } from "./columnar/objects.ts";
import { type Pace, pacer } from "./columnar/pace.ts";
import { buffersOf, bytesOf, type Piece, type PiecedTable, regroup } from "./columnar/piece.ts";
import { SluiceError } from "./error.ts";
import { baseUrl } from "./platform.ts";
import type { Source } from "./types.ts";
import { wireForLocation, type WireSource } from "./wire_source.ts";

const BYTES_PER_COPY = 1 << 22;

/** `names` are the columns of an array that has no keys. */
export async function toWire(
  source: Source,
  names: readonly string[],
  signal?: AbortSignal,
): Promise<{ wire: WireSource; transfer: Transferable[] }> {
  signal?.throwIfAborted();
  const isStreamed = source instanceof Response || source instanceof ReadableStream;
  const wire = isStreamed
    ? await drain(source, signal)
    : await describe(source, names, pacer(signal));
  const buffers = new Set(ownedBuffers(wire).map((view) => view.buffer as ArrayBuffer));
  return { wire, transfer: [...buffers] };
}

// Not every browser can send a stream to a worker.
async function drain(source: Response | ReadableStream, signal?: AbortSignal): Promise<WireSource> {
  const response = source instanceof Response ? source : null;
  const name = response?.url ? new URL(response.url).pathname : "(stream)";
  try {
    if (response && !response.ok) throw new Error(`the server answered ${response.status}`);
    const stream = (response ? response.body : (source as ReadableStream)) ?? new Blob().stream();
    const blob = await new Response(stream.pipeThrough(new TransformStream(), { signal })).blob();
    return { kind: "blob", name, blob };
  } catch (error) {
    signal?.throwIfAborted();
    throw faultAt(`file "${name}"`, error, "file");
  }
}

async function describe(
  source: unknown,
  names: readonly string[],
  pace: Pace,
): Promise<WireSource> {
  if (typeof source === "string") return wireForLocation(source, baseUrl());
  if (source instanceof URL) return { kind: "url", url: source.href };
  if (source instanceof Blob) {
    return { kind: "blob", name: source instanceof File ? source.name : null, blob: source };
  }
  if (ArrayBuffer.isView(source)) return copyBytes(bytesOf(source), pace);
  if (isBuffer(source)) return copyBytes(new Uint8Array(source), pace);
  if (Array.isArray(source))
    return { kind: "table", table: await piecesOfObjects(source, names, pace) };
  if (typeof source === "object" && source !== null && isLibraryTable(source)) {
    return { kind: "table", table: await copyTable(source, pace) };
  }
  throw new SluiceError(
    "unsupported",
    "a source must be a URL, a File or Blob, a Response, a stream, a buffer, an Arrow table or an array of objects",
  );
}

// By tag, since a buffer may come from another frame, and SharedArrayBuffer may be undefined.
function isBuffer(source: unknown): source is ArrayBufferLike {
  return /^\[object (Shared)?ArrayBuffer]$/.test(Object.prototype.toString.call(source));
}

async function copyBytes(source: Uint8Array, pace: Pace): Promise<WireSource> {
  const bytes = within("the buffer", "memory", () => new Uint8Array(source.length));
  for (let done = 0; done < bytes.length; done += BYTES_PER_COPY) {
    await pace();
    bytes.set(source.subarray(done, done + BYTES_PER_COPY), done);
  }
  return { kind: "bytes", bytes };
}

async function copyTable(source: LibraryTable, pace: Pace): Promise<PiecedTable> {
  const table = piecesOfTable(source);
  for (const column of table.columns) {
    if (!column.pieces) continue;
    const runs = regroup(column.pieces);
    const copyRun = copier();
    const copyNext = () => {
      const run = runs.next().value;
      return run && copyRun(run);
    };
    const copies: Piece[] = [];
    for (let copy; (copy = within(`column "${column.name}"`, "data", copyNext)); await pace()) {
      copies.push(copy);
    }
    column.pieces = copies;
  }
  return table;
}

function ownedBuffers(wire: WireSource): ArrayBufferView[] {
  if (wire.kind === "bytes") return [wire.bytes];
  if (wire.kind !== "table") return [];
  return wire.table.columns
    .flatMap((column) => [...(column.pieces ?? [])])
    .flatMap(withParts)
    .flatMap(buffersOf);
}

function withParts(piece: Piece): Piece[] {
  if (piece.layout === "nested") return [piece, ...piece.children.flat().flatMap(withParts)];
  return isIndexed(piece) ? [piece, ...piece.dictionary] : [piece];
}
