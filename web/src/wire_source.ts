// A source as it travels to the worker.
import type { PiecedTable } from "./columnar/piece.ts";
import { SluiceError } from "./error.ts";

export type WireFile =
  | { kind: "url"; url: string }
  | { kind: "path"; path: string }
  | { kind: "private"; path: string }
  | { kind: "blob"; name: string | null; blob: Blob }
  | { kind: "bytes"; bytes: Uint8Array };

export type WireSource = WireFile | { kind: "table"; table: PiecedTable };

/** Without a base, as in Node, a location without a scheme is a path. */
export function wireForLocation(location: string, base: string | undefined): WireFile {
  if (location.startsWith("opfs://")) return { kind: "private", path: location };
  // One letter before a colon is a Windows drive.
  const hasScheme = /^([a-z][a-z\d+.-]+:\/\/|(blob|data|file):)/i.test(location);
  if (base === undefined && !hasScheme) return { kind: "path", path: location };
  if (!URL.canParse(location, base)) throw new SluiceError("file", `"${location}" is not a URL`);
  return { kind: "url", url: new URL(location, base).href };
}
