// The system's own Firefox and WebKit. Playwright drives only its patched builds of those, so each
// is just sent to an address, and the page there reports to its server.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { globSync } from "node:fs";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { findProgram } from "./chromium.ts";

export interface OtherBrowser {
  /** Undefined where it is not installed. */
  program: string | undefined;
  command(program: string, url: URL, home: string): Promise<string[]>;
}

/** What Firefox would ask of its maker goes to the test's server, as a proxy that refuses. */
function firefoxSettings({ hostname, port }: URL): string {
  const settings = {
    "network.proxy.type": 1,
    "network.proxy.http": hostname,
    "network.proxy.http_port": Number(port),
    "network.proxy.ssl": hostname,
    "network.proxy.ssl_port": Number(port),
    "network.proxy.failover_direct": false,
    "network.proxy.allow_bypass": false,
    "network.dns.forceResolve": hostname,
    "network.captive-portal-service.enabled": false,
    "network.connectivity-service.enabled": false,
    "network.trr.mode": 5,
  };
  return Object.entries(settings)
    .map(([name, value]) => `user_pref("${name}", ${JSON.stringify(value)});\n`)
    .join("");
}

export const OTHER_BROWSERS: Record<string, OtherBrowser> = {
  Firefox: {
    program: findProgram(["firefox-esr", "firefox"]),
    async command(program, url, home) {
      await writeFile(join(home, "user.js"), firefoxSettings(url));
      return [program, "--headless", "--no-remote", "--profile", home, url.href];
    },
  },
  WebKit: {
    program: findProgram(["xvfb-run"]) && globSync("/usr/lib/*/webkit2gtk-4.*/MiniBrowser")[0],
    command: (program, url) => Promise.resolve(["xvfb-run", "--auto-servernum", program, url.href]),
  },
};

/** Shows the page until the function that it returns is called. */
export async function show(browser: OtherBrowser, url: string): Promise<() => Promise<void>> {
  const home = await mkdtemp(join(tmpdir(), "sluice-browser-"));
  const [program = "", ...args] = await browser.command(browser.program ?? "", new URL(url), home);
  const env = { PATH: process.env.PATH, HOME: home, TMPDIR: home };
  // In a group of its own, which ends with all the processes that it starts.
  const child = spawn(program, args, { env, detached: true, stdio: "ignore" });
  await once(child, "spawn");
  const ended = once(child, "exit");
  return async () => {
    if (child.exitCode === null) process.kill(-Number(child.pid));
    await ended;
    await rm(home, { recursive: true, maxRetries: 10 });
  };
}
