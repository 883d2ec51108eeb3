import { answerOf, requireSame, type Answer } from "./answers.ts";
import type { Query } from "./queries.ts";

/** Resolves once the caller holds the result. Turning that into objects is not timed. */
export type Engine = (query: Query, run: number) => Promise<{ rows(): object[] }>;

export interface Plan {
  runs: number;
  warmUpMs: number;
  /** After this long, and at least three runs, the rest are left out. */
  mostMs: number;
}

export interface Measurement {
  /** The median. */
  ms: number;
  /** One for each timed run. */
  answers: Answer[];
}

const LEAST_RUNS = 3;

function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const at = (index: number) => sorted[index] ?? NaN;
  return (at((sorted.length - 1) >> 1) + at(sorted.length >> 1)) / 2;
}

/** The warm-up lets kernels compile, and V8 replace its quick first code for WebAssembly. */
export async function measure(engine: Engine, query: Query, plan: Plan): Promise<Measurement> {
  await engine(query, plan.runs);
  const warmAt = performance.now() + plan.warmUpMs;
  while (performance.now() < warmAt) await engine(query, plan.runs);

  const times: number[] = [];
  const results = [];
  const deadline = performance.now() + plan.mostMs;
  for (let run = 0; run < plan.runs && (run < LEAST_RUNS || performance.now() < deadline); run++) {
    const start = performance.now();
    results.push(await engine(query, run));
    times.push(performance.now() - start);
  }
  return { ms: median(times), answers: results.map((result) => answerOf(query, result.rows())) };
}

export function requireSameAnswers(what: string, found: Measurement, reference: Measurement): void {
  found.answers.forEach((answer, run) => {
    const expected = reference.answers[run];
    if (!expected) throw new Error(`${what}: the reference has no run ${run}`);
    requireSame(`${what}, run ${run}`, answer, expected);
  });
}
