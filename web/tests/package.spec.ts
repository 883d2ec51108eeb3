import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { copyFile, mkdir, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";

import type { Page } from "@playwright/test";
import { build } from "esbuild";
import { createServer } from "vite";

import { engineSizes } from "../bench/engine-size.ts";
import manifest from "../package.json" with { type: "json" };
import { expect, test } from "./support/fixtures.ts";
import { readFlights } from "./support/flights.ts";
import { FLIGHTS, startServer, WEB } from "./support/server.ts";

const QUERY = "select count(*) as flights, sum(delay) as minutes from flights where origin = ?";

/** An application as its author would write it, with no Vite configuration. */
const APPLICATION = {
  "package.json": JSON.stringify({ private: true, type: "module" }),
  "tsconfig.json": JSON.stringify({
    compilerOptions: {
      target: "es2022",
      module: "preserve",
      strict: true,
      noEmit: true,
      types: [],
    },
    files: ["main.ts"],
  }),
  "index.html": `<!doctype html>
    <link rel="icon" href="data:," /><button>Load</button>
    <script type="module" src="/main.ts"></script>`,
  "main.ts": `
    import { Sluice, SluiceError, type Row } from "sluice";

    function show(id: string, value: unknown) {
      const textContent = JSON.stringify(value);
      document.body.append(Object.assign(document.createElement("pre"), { id, textContent }));
    }

    const db = await Sluice.create();
    await db.load("small", new Blob(["x\\n1\\n2\\n"]));
    const rows: Row[] = (await db.query("select sum(x) as total from small")).toArray();
    const error: unknown = await db.query("select y from small").catch((error) => error);
    document.querySelector("button")!.onclick = async () => {
      await db.load("flights", "flights.parquet");
      show("parquet", (await db.query(${JSON.stringify(QUERY)}, ["SFO"])).toArray());
    };
    show("csv", { rows, error: error instanceof SluiceError && error.kind, info: db.info });

    // @ts-expect-error The types are real ones, and not "any".
    export const misuse = () => db.query(1);

    interface Total {
      total: number;
    }
    const totals = async () => (await db.query<Total>("select 1 as total")).toArray();
    export const typed = async (): Promise<number[]> => (await totals()).map((row) => row.total);
    // @ts-expect-error A row has only the keys of its type.
    export const misspelt = async () => (await totals()).map((row) => row.totl);`,
  "script.js": `
    import { Sluice } from "sluice";

    const db = await Sluice.create();
    await db.load("flights", "public/flights.parquet");
    console.log(JSON.stringify((await db.query(${JSON.stringify(QUERY)}, ["SFO"])).toArray()));
    await db.close();`,
};

let project: string;
let expected: object[];

function run(command: string, ...args: string[]): string {
  const { status, stdout, stderr, error } = spawnSync(command, args, {
    cwd: project,
    encoding: "utf8",
    timeout: 90_000,
  });
  expect(status, `${command} ${args.join(" ")}\n${error ?? ""}${stdout}${stderr}`).toBe(0);
  return stdout;
}

test.beforeAll(async () => {
  project = await mkdtemp(join(tmpdir(), "sluice-application-"));
  for (const [name, text] of Object.entries(APPLICATION))
    await writeFile(join(project, name), text);
  await mkdir(join(project, "public"));
  await copyFile(FLIGHTS, join(project, "public/flights.parquet"));

  run("npm", "pack", WEB);
  const { vite, typescript } = manifest.devDependencies;
  const packages = [`./sluice-${manifest.version}.tgz`, `vite@${vite}`, `typescript@${typescript}`];
  run("npm", "install", "--prefer-offline", "--no-audit", "--no-fund", ...packages);
  run("npm", "exec", "--no", "--", "vite", "build");

  const { origin, delay } = await readFlights();
  const delays = delay.filter((_, row) => origin[row] === "SFO");
  expected = [{ flights: delays.length, minutes: delays.reduce((sum, minutes) => sum + minutes) }];
});

test.afterAll(() => rm(project, { recursive: true }));

for (const isolated of [true, false]) {
  test(`a production build answers ${isolated ? "with" : "without"} the headers`, async ({
    page,
  }) => {
    const server = await startServer({ isolated, folders: { "/": join(project, "dist") } });
    const shown = async (id: string) => JSON.parse(await page.locator(id).innerText());
    const fetched = (pattern: RegExp) => server.requests.some((path) => pattern.test(path));
    try {
      await page.goto(server.origin);
      const { rows, error, info } = await shown("#csv");
      expect({ rows, error }).toEqual({ rows: [{ total: 3 }], error: "binding" });
      const cores = await page.evaluate(() => navigator.hardwareConcurrency);
      expect(info.threads).toBe(isolated ? Math.min(cores, 16) : 1);
      expect(/isolat/.test(info.notes.join())).toBe(!isolated);
      expect([fetched(/core-threads/), fetched(/core-single/)]).toEqual([isolated, !isolated]);
      expect(fetched(/parquet.*\.js$/)).toBe(false);

      await page.getByRole("button").click();
      expect(await shown("#parquet")).toEqual(expected);
      expect(fetched(/parquet.*\.js$/)).toBe(true);
    } finally {
      await server.close();
    }
  });
}

async function expectAnswers(page: Page, url: string): Promise<void> {
  await page.goto(url);
  await expect(page.locator("#csv")).toContainText('"total":3');
  await page.getByRole("button").click();
  expect(JSON.parse(await page.locator("#parquet").innerText())).toEqual(expected);
}

test("Vite's development server needs no configuration", async ({ page }) => {
  const server = await createServer({ root: project, logLevel: "error" });
  try {
    await server.listen();
    await expectAnswers(page, server.resolvedUrls?.local[0] ?? "");
  } finally {
    await server.close();
  }
});

test("esbuild needs the files beside its bundle, and no eval", async ({ page }) => {
  const { outputFiles } = await build({
    entryPoints: [join(project, "main.ts")],
    bundle: true,
    format: "esm",
    write: false,
  });
  const server = await startServer({
    isolated: true,
    folders: { "/": join(project, "node_modules/sluice/dist") },
    headers: { "Content-Security-Policy": "script-src 'self' 'wasm-unsafe-eval'" },
  });
  try {
    server.route("/main.js", outputFiles[0]?.text ?? "");
    server.route("/flights.parquet", await readFile(FLIGHTS));
    const html = APPLICATION["index.html"].replace("main.ts", "main.js");
    await expectAnswers(page, server.route("/index.html", html));
  } finally {
    await server.close();
  }
});

test("its types pass a strict check", () => {
  expect(run("npm", "exec", "--no", "--", "tsc")).toBe("");
});

test("it runs in Node, and lets the process end", () => {
  expect(JSON.parse(run(process.execPath, "script.js"))).toEqual(expected);
});

test("it runs in Node 20", () => {
  const node = join(WEB, "../.env-node20/bin/node");
  test.skip(!existsSync(node), "`make test-full` installs Node 20");
  expect(JSON.parse(run(node, "script.js"))).toEqual(expected);
});

test("a page fetches at most 1.65 MB of engine", async () => {
  for (const { name, wasm, scripts } of await engineSizes())
    expect(wasm + scripts, name).toBeLessThanOrEqual(1650);
});
