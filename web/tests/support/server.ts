import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { extname, join, posix, resolve } from "node:path";

export const WEB = resolve(import.meta.dirname, "../..");
export const DATA = resolve(WEB, "../data");
export const AIRPORTS = join(DATA, "airports.csv");
export const FLIGHTS = join(DATA, "flights-3m.parquet");

export type Handler = (request: IncomingMessage, response: ServerResponse) => void | Promise<void>;
/** A body, or a function that writes the response. The path's extension gives the content type. */
export type Route = string | Uint8Array | Handler;

export interface ServerOptions {
  /** Sends COOP and COEP, without which a page has no SharedArrayBuffer. */
  isolated: boolean;
  /** Folders by URL prefix. The first prefix that fits is taken. */
  folders?: Record<string, string>;
  /** Further ones, for every response. */
  headers?: Record<string, string>;
}

export interface Server {
  /** Without a final slash. */
  origin: string;
  /** Every path that was asked for, in order. */
  requests: string[];
  /** Answers `path` ahead of any file. Returns its URL. */
  route(path: string, route: Route): string;
  close(): Promise<void>;
}

const CONTENT_TYPES: Record<string, string> = {
  ".css": "text/css",
  ".csv": "text/csv",
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript",
  ".json": "application/json",
  ".mjs": "text/javascript",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};

async function sendFile(folders: Record<string, string>, path: string, response: ServerResponse) {
  const mount = Object.entries(folders).find(([prefix]) => path.startsWith(prefix));
  const file = mount && join(mount[1], path.slice(mount[0].length));
  const stats = file ? await stat(file).catch(() => null) : null;
  if (!file || !stats?.isFile()) {
    response.writeHead(404, { "Content-Type": "text/plain" }).end("Not found");
    return;
  }
  response.setHeader("Content-Length", stats.size);
  createReadStream(file).pipe(response);
}

/** Serves `web/`, and `data/` as `/data/`, on a free port of the loopback interface. */
export async function startServer({
  isolated,
  folders = { "/data/": DATA, "/": WEB },
  headers = {},
}: ServerOptions): Promise<Server> {
  const routes = new Map<string, Route>();
  const requests: string[] = [];

  async function respond(request: IncomingMessage, response: ServerResponse) {
    const { pathname } = new URL(request.url ?? "/", "http://localhost");
    const path = posix.normalize(decodeURIComponent(pathname)).replace(/\/$/, "/index.html");
    requests.push(path);
    response.setHeader("Content-Type", CONTENT_TYPES[extname(path)] ?? "application/octet-stream");
    response.setHeaders(new Headers(headers));
    if (isolated) {
      response.setHeader("Cross-Origin-Opener-Policy", "same-origin");
      response.setHeader("Cross-Origin-Embedder-Policy", "require-corp");
    }
    const route = routes.get(path);
    if (route === undefined) await sendFile(folders, path, response);
    else if (typeof route === "function") await route(request, response);
    else response.end(route);
  }

  const server = createServer((request, response) => {
    respond(request, response).catch((error) => response.destroy(error));
  });
  await new Promise<void>((listening) => server.listen(0, "127.0.0.1", listening));
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  return {
    origin,
    requests,
    route(path, route) {
      routes.set(path, route);
      return origin + path;
    },
    close() {
      server.closeAllConnections();
      return new Promise((closed) => server.close(() => closed()));
    },
  };
}
