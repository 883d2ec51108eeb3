// Lets the Python tests in tests/browser drive the package in Chromium. Each line of the standard
// input is a request in JSON, and each line of the output is its answer.
import { readFile } from "node:fs/promises";
import { basename } from "node:path";
import { createInterface } from "node:readline";

import { chromium } from "@playwright/test";

import type { LoadOptions, Options, Sluice, SluiceError } from "../../src/index.ts";
import { openBlank } from "./blank.ts";
import { launchOptions } from "./chromium.ts";
import { startServer } from "./server.ts";

type Request = { isolated: boolean; connection: number } & (
  | { call: "create"; options: Options }
  | { call: "load"; name: string; path: string; options: LoadOptions }
  | { call: "serve"; path: string }
  | { call: "query"; sql: string }
  | { call: "close" }
);

/** Runs in the page. */
async function answer(request: Request): Promise<object> {
  const scope = globalThis as { connections?: Map<number, Sluice> };
  const connections = (scope.connections ??= new Map<number, Sluice>());
  const db = connections.get(request.connection) as Sluice;
  const base64 = (bytes: Uint8Array) =>
    new Promise<string>((resolve) => {
      const reader = new FileReader();
      reader.onload = () => resolve(String(reader.result).replace(/^[^,]*,/, ""));
      reader.readAsDataURL(new Blob([bytes as BlobPart]));
    });
  try {
    switch (request.call) {
      case "create": {
        const created = await sluice.Sluice.create(request.options);
        connections.set(request.connection, created);
        return created.info;
      }
      case "load":
        return await db.load(request.name, request.path, request.options);
      case "serve":
        return { url: request.path };
      case "query": {
        const result = await db.query(request.sql);
        return { route: result.route, ipc: await base64(result.toIPC()) };
      }
      case "close":
        connections.delete(request.connection);
        await db.close();
        return {};
    }
  } catch (error) {
    const { kind = "internal", message } = error as Partial<SluiceError>;
    return { error: { kind, message } };
  }
}

const browser = await chromium.launch(launchOptions());

async function openSite(isolated: boolean) {
  const server = await startServer({ isolated });
  return { server, page: await openBlank(await browser.newPage(), server) };
}

const [plain, isolated] = [await openSite(false), await openSite(true)];
for await (const line of createInterface({ input: process.stdin })) {
  const request = JSON.parse(line) as Request;
  const { page, server } = request.isolated ? isolated : plain;
  if (request.call === "load" || request.call === "serve") {
    const { path } = request;
    request.path = server.route(`/files/${basename(path)}`, async (_, response) => {
      response.setHeader("Cache-Control", "no-store").end(await readFile(path));
    });
  }
  console.log(JSON.stringify(await page.evaluate(answer, request)));
}
await browser.close();
await Promise.all([plain.server.close(), isolated.server.close()]);
