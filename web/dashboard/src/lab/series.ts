import { groups } from "d3";
import type { CliffPoint } from "sluice/internals";

export interface Series {
  name: string;
  processor: string;
  variant: string;
  meaning: string;
  colour: string;
  /** The Web Workers' lines are dashed. */
  isDashed: boolean;
  points: CliffPoint[];
}

/** Warm for a variant that contends, and cool for one that does not. */
const COLOURS: Record<string, string> = {
  "no atomics": "var(--quiet)",
  "global atomic": "var(--hot)",
  "global, computed address": "var(--warm)",
  "workgroup atomic": "var(--violet)",
};

const MEANINGS: Record<string, string> = {
  "no atomics": "Reads the rows and adds nothing up: the least that a count could take.",
  "global atomic": "Each match adds to one counter that all threads share.",
  "global, computed address":
    "The same, but the driver cannot see that it is one counter, as in a GROUP BY.",
  "workgroup atomic": "Each group of threads shares a counter, and adds that to the total once.",
  "block reduction": "Each thread counts alone, and its group sums those. Sluice counts this way.",
  "thread-local counters":
    "Each thread counts alone, and they are summed at the end. Sluice counts this way.",
};
const PROCESSORS = { gpu: "WebGPU", cpu: "Web Workers" };

export function seriesOf(points: readonly CliffPoint[]): Series[] {
  return groups(
    points,
    (point) => point.processor,
    (point) => point.variant,
  ).flatMap(([processor, variants]) =>
    variants.map(([variant, ofVariant]) => ({
      name: `${PROCESSORS[processor]}: ${variant}`,
      processor: PROCESSORS[processor],
      variant,
      meaning: MEANINGS[variant] ?? "",
      colour: COLOURS[variant] ?? "var(--accent)",
      isDashed: processor === "cpu",
      points: ofVariant.toSorted((a, b) => a.density - b.density),
    })),
  );
}
