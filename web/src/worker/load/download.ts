import { messageOf } from "../../error.ts";
import type { LoadContext } from "../sink.ts";

const MS_BETWEEN_REPORTS = 30;

export async function download(url: string, context: LoadContext): Promise<Uint8Array> {
  const response = await request(url, { signal: context.signal });
  const announced = Number(response.headers.get("Content-Length")) || 0;
  // The header counts compressed bytes, and another origin hides that they are compressed.
  const total = response.headers.has("Content-Encoding") ? 0 : announced;
  const reader = response.body?.getReader();
  let done = 0;
  let reported = performance.now();
  const report = () => {
    context.report({ phase: "download", done, total: total > done ? total : null });
  };
  report();
  try {
    let bytes = new Uint8Array(announced);
    for (let chunk; (chunk = await nextChunk(reader, done));) {
      if (done + chunk.length > bytes.length) {
        const larger = new Uint8Array(Math.ceil(1.5 * (done + chunk.length)));
        larger.set(bytes);
        bytes = larger;
      }
      bytes.set(chunk, done);
      done += chunk.length;
      if (done === total || performance.now() - reported < MS_BETWEEN_REPORTS) continue;
      reported = performance.now();
      report();
    }
    context.report({ phase: "download", done, total: done });
    return bytes.subarray(0, done);
  } finally {
    reader?.cancel().catch(() => undefined);
  }
}

export async function request(url: string, options: RequestInit): Promise<Response> {
  const response = await fetch(url, options).catch((error: unknown) => {
    // Its password or query may be secret.
    const cause = messageOf(error).replaceAll(url, "the URL");
    throw new Error(`the request failed (${cause}); check the address, and CORS`);
  });
  if (response.ok) return response;
  await response.body?.cancel();
  throw new Error(`the server answered ${response.status} ${response.statusText}`.trim());
}

async function nextChunk(
  reader: ReadableStreamDefaultReader<Uint8Array> | undefined,
  done: number,
): Promise<Uint8Array | undefined> {
  try {
    return (await reader?.read())?.value;
  } catch (cause) {
    throw new Error(`the download broke off after ${done} bytes (${messageOf(cause)})`, { cause });
  }
}
