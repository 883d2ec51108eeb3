import { accessSync, constants } from "node:fs";
import { delimiter, join } from "node:path";

import type { LaunchOptions } from "@playwright/test";

const NAMES = ["chromium", "chromium-browser", "google-chrome"];

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

export function findProgram(names: string[]): string | undefined {
  const folders = (process.env.PATH ?? "").split(delimiter);
  return names.flatMap((name) => folders.map((f) => join(f, name))).find(isExecutable);
}

export function findChromium(): string {
  const chosen = process.env.SLUICE_CHROMIUM;
  if (chosen) {
    if (isExecutable(chosen)) return chosen;
    throw new Error(`SLUICE_CHROMIUM is ${chosen}, which is not an executable file`);
  }
  const found = findProgram(NAMES);
  if (found) return found;
  throw new Error(`none of ${NAMES.join(", ")} is on PATH; install one, or set SLUICE_CHROMIUM`);
}

export function launchOptions(): LaunchOptions {
  return {
    executablePath: findChromium(),
    args: [
      // Without a GPU, this gives WebGPU a software adapter.
      "--enable-unsafe-webgpu",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-quic",
      "--disable-sync",
      "--no-first-run",
    ],
  };
}
