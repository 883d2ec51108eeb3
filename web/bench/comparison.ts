import { figure, geometricMean, printTable } from "./markdown.ts";
import type { EngineName, Outcome } from "./page/main.ts";
import { QUERIES } from "./queries.ts";

export type Outcomes = Map<EngineName, Outcome>;

const LABELS: Record<EngineName, string> = {
  "duckdb-eh": "DuckDB-WASM eh",
  "duckdb-coi": "DuckDB-WASM coi",
  arquero: "Arquero",
  sluice: "Sluice",
  "sluice-single": "Sluice, not isolated",
};

export const isDuckDb = (name: EngineName) => name.startsWith("duckdb");

const timesOf = ({ measurements }: Outcome) => measurements.map(({ ms }) => ms);

function printTimes(size: string, outcomes: Outcomes): void {
  const header = [...outcomes].map(
    ([name, { threads }]) => `${LABELS[name]} (${threads} thread${threads > 1 ? "s" : ""})`,
  );
  const times = [...outcomes.values()].map(timesOf);
  const rows = QUERIES.map(({ name }, at) => [name, ...times.map((ms) => figure(ms[at] ?? NaN))]);
  printTable(`${size}: median ms`, ["Query", ...header], rows);
}

function printSpeedUps(size: string, outcomes: Outcomes): void {
  const among = (isWanted: (name: EngineName) => boolean) =>
    [...outcomes].filter(([name]) => isWanted(name));
  const peers = Object.entries({
    "DuckDB-WASM's faster build": among(isDuckDb),
    Arquero: among((name) => name === "arquero"),
  }).filter(([, builds]) => builds.length > 0);

  const columns = among((name) => name.startsWith("sluice")).flatMap(([name, outcome]) =>
    peers.map(([peer, builds]) => ({
      heading: `${LABELS[name]} against ${peer}`,
      ratios: timesOf(outcome).map(
        (ms, at) => Math.min(...builds.map(([, build]) => timesOf(build)[at] ?? NaN)) / ms,
      ),
    })),
  );
  if (columns.length === 0) return;
  const cell = (ratio = NaN) => figure(ratio) + (ratio < 1 ? " (a loss)" : "");
  printTable(
    `${size}: times as fast`,
    ["Query", ...columns.map(({ heading }) => heading)],
    [
      ...QUERIES.map(({ name }, at) => [name, ...columns.map(({ ratios }) => cell(ratios[at]))]),
      ["Geometric mean", ...columns.map(({ ratios }) => cell(geometricMean(ratios)))],
    ],
  );
}

export function printComparison(rows: number, outcomes: Outcomes): void {
  const size = `${rows / 1e6} million rows`;
  printTimes(size, outcomes);
  printSpeedUps(size, outcomes);
}
