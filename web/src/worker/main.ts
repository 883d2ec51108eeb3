// The worker's entry point. Its first message opens the engine.
import { nodeThreads } from "../platform.ts";
import type { ToWorker } from "../protocol.ts";
import { Engine, type Post } from "./engine.ts";

const parent = nodeThreads()?.parentPort;
const post: Post = (message, transfer = []) =>
  parent
    ? parent.postMessage(message, transfer as ArrayBuffer[])
    : postMessage(message, { transfer });

let engine: Engine | undefined;

function receive(messages: ToWorker[]): void {
  for (const message of messages) {
    if (message.method === "open") engine = new Engine(message.args, post);
    if (message.method === "abort") engine?.abort(message.id);
    else void engine?.answer(message);
  }
}

if (parent) parent.on("message", receive);
else addEventListener("message", (event: MessageEvent<ToWorker[]>) => receive(event.data));
