import { faultAt } from "../../columnar/faults.ts";
import { SluiceError } from "../../error.ts";
import { inNode } from "../../platform.ts";
import type { WireFile } from "../../wire_source.ts";
import { readPrivateFile } from "../private_files.ts";
import type { LoadContext } from "../sink.ts";
import { download } from "./download.ts";

/** A file's bytes, wherever they are. */
export interface Contents {
  size: number;
  read(start: number, end: number): Promise<Uint8Array>;
}

/** For messages, so without a URL's password or query, which may be secret. */
export function nameOf(source: WireFile): string {
  switch (source.kind) {
    case "url": {
      const { protocol, host, pathname } = new URL(source.url);
      return protocol === "data:" ? "(data URL)" : `${protocol}${host && "//"}${host}${pathname}`;
    }
    case "path":
    case "private":
      return source.path;
    case "blob":
      return source.name ?? "(Blob)";
    case "bytes":
      return "(buffer)";
  }
}

export async function openContents(source: WireFile, context: LoadContext): Promise<Contents> {
  try {
    switch (source.kind) {
      case "url":
        if (source.url.startsWith("file:") && inNode()) return await openPath(new URL(source.url));
        return ofBytes(await download(source.url, context));
      case "path":
        return await openPath(source.path);
      case "private":
        return ofBlob(await readPrivateFile(source.path));
      case "blob":
        return ofBlob(source.blob);
      case "bytes":
        return ofBytes(source.bytes);
    }
  } catch (error) {
    throw faultAt("", error, "file");
  }
}

function ofBytes(bytes: Uint8Array): Contents {
  return { size: bytes.length, read: (start, end) => Promise.resolve(bytes.subarray(start, end)) };
}

export function ofBlob(blob: Blob): Contents {
  const read = async (start: number, end: number) => {
    try {
      return new Uint8Array(await blob.slice(start, end).arrayBuffer());
    } catch (error) {
      throw faultAt("it could not be read", error, "file");
    }
  };
  return { size: blob.size, read };
}

async function openPath(path: string | URL): Promise<Contents> {
  if (!inNode()) throw new Error("only Node reads paths; give a whole URL");
  // Not an import, which a bundler would try to resolve for the browser.
  const fs = process.getBuiltinModule("node:fs");
  const status = await fs.promises.stat(path);
  if (!status.isFile()) throw new Error("it is not a regular file");
  if (status.size >= 2 ** 32) throw new SluiceError("memory", "it is 4 GiB or larger");
  return ofBlob(await fs.openAsBlob(path));
}
