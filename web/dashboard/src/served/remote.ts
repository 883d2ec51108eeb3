// The two ways to an engine outside the page.
import type { Route } from "sluice";

import { encodeParameters } from "../../../src/parameters.ts";
import type { Engine } from "../data/engine.ts";
import { answerOf } from "./arrow-answer.ts";

interface Request {
  sql: string;
  parameters: ReturnType<typeof encodeParameters>;
}

interface Reply {
  stream: Uint8Array;
  route: Route;
}

function engineOver(send: (request: Request, signal?: AbortSignal) => Promise<Reply>): Engine {
  return {
    async query(sql, parameters, { signal } = {}) {
      const { stream, route } = await send(
        { sql, parameters: encodeParameters(parameters) },
        signal,
      );
      return answerOf(stream, route);
    },
  };
}

/** It leaves the address at once, so that no shared link holds it, and lasts as long as the tab. */
function takeToken(): string {
  const given = /^#token=(.*)/.exec(location.hash)?.[1];
  if (given !== undefined) {
    history.replaceState(null, "", sessionStorage.getItem("address") ?? "#");
    sessionStorage.setItem("token", decodeURIComponent(given));
  } else if (!sessionStorage.getItem("token")) {
    // A shared link's view then comes back once the token is given.
    sessionStorage.setItem("address", location.hash || "#");
  }
  return sessionStorage.getItem("token") ?? "";
}

export function serverEngine(): Engine {
  const headers = { "Content-Type": "application/json", Authorization: `Bearer ${takeToken()}` };
  addEventListener("hashchange", () => {
    if (location.hash.startsWith("#token=")) location.reload();
  });
  return engineOver(async (request, signal) => {
    const body = JSON.stringify({ type: "arrow", ...request });
    const response = await fetch("./", { method: "POST", headers, body, signal }).catch((error) => {
      throw signal?.aborted ? error : new Error("The server does not answer.");
    });
    if (response.status === 401)
      throw new Error("Open the link that the server printed, which has its token.");
    if (!response.ok) throw new Error(await response.text());
    const route = JSON.parse(response.headers.get("Sluice-Route") ?? "{}") as Route;
    return { stream: new Uint8Array(await response.arrayBuffer()), route };
  });
}

/** The page is then a frame of the widget, which passes each request on. */
export function kernelEngine(): Engine {
  return engineOver(
    (request, signal) =>
      new Promise((resolve, reject) => {
        const { port1, port2 } = new MessageChannel();
        const stop = () => reject(signal?.reason as Error);
        signal?.addEventListener("abort", stop);
        port1.onmessage = ({ data }: MessageEvent<Reply & { error?: string }>) => {
          signal?.removeEventListener("abort", stop);
          port1.close();
          if (data.error === undefined) resolve(data);
          else reject(new Error(data.error));
        };
        parent.postMessage(request, "*", [port2]);
      }),
  );
}
