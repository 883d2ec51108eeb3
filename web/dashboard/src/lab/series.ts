import { groups } from "d3";
import type { CliffPoint } from "sluice/internals";

export interface Series {
  name: string;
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

export function seriesOf(points: readonly CliffPoint[]): Series[] {
  return groups(
    points,
    (point) => point.processor,
    (point) => point.variant,
  ).flatMap(([processor, variants]) =>
    variants.map(([variant, ofVariant]) => ({
      name: `${processor === "gpu" ? "WebGPU" : "Web Workers"}: ${variant}`,
      colour: COLOURS[variant] ?? "var(--accent)",
      isDashed: processor === "cpu",
      points: ofVariant.toSorted((a, b) => a.density - b.density),
    })),
  );
}
