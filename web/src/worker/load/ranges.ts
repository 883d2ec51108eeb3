// A file on a server, by ranges. Only what CORS allows without a preflight is sent or relied on.
import { faultAt } from "../../columnar/faults.ts";
import { messageOf } from "../../error.ts";
import type { Contents } from "./contents.ts";
import { request } from "./download.ts";

// Up to here, one request for all of it costs less than a further round trip.
const SMALL_FILE = 1 << 18;

const versionOf = ({ headers }: Response) =>
  `${headers.get("ETag")} ${headers.get("Last-Modified")}`;

/** Null if the file had better come whole: without a version, a change would go unseen. */
export async function openRanges(url: string, signal: AbortSignal): Promise<Contents | null> {
  // Chromium sends one request for a cached URL at a time.
  const uncached = { signal, cache: "no-store" } as const;
  const head = await request(url, { ...uncached, method: "HEAD" }).catch(() => null);
  const size = Number(head?.headers.get("Content-Length"));
  if (!head || !(size > SMALL_FILE) || head.headers.has("Content-Encoding")) return null;
  if (!head.headers.has("ETag") && !head.headers.has("Last-Modified")) return null;

  let whole: Uint8Array | null = null;
  const read = async (start: number, end: number) => {
    if (whole) return whole.subarray(start, end);
    const headers = { Range: `bytes=${start}-${end - 1}` };
    const response = await request(url, { ...uncached, headers });
    const bytes = new Uint8Array(
      await response.arrayBuffer().catch((cause: unknown) => {
        throw new Error(`the download broke off (${messageOf(cause)})`, { cause });
      }),
    );
    const isWhole = response.status === 200;
    if (versionOf(response) !== versionOf(head) || bytes.length !== (isWhole ? size : end - start))
      throw new Error("it has changed since it was opened");
    if (isWhole) whole = bytes;
    return isWhole ? bytes.subarray(start, end) : bytes;
  };
  return {
    size,
    read: (start, end) =>
      read(start, end).catch((error: unknown) => {
        throw faultAt("", error, "file");
      }),
  };
}
