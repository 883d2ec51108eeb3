import { greatest, least } from "d3";

import { formatMs, formatRounded, formatShare } from "../ui/format.ts";
import type { Series } from "./series.ts";

/** A sentence for each processor: one shared counter against the best way that counts in full. */
export function findingsOf(all: Series[]): string[] {
  return all.flatMap(({ variant, processor, points }) => {
    const shared = greatest(points, ({ density }) => density);
    if (variant !== "global atomic" || !shared) return [];
    const rivals = all
      .filter((own) => own.processor === processor && !/global|no atomics/.test(own.variant))
      .flatMap((own) => own.points.filter(({ density }) => density === shared.density));
    const best = least(rivals, ({ ms }) => ms);
    if (!best) return [];
    return `${processor}: when ${formatShare(shared.density)} of the rows match, one shared counter takes ${formatMs(shared.ms)}, which is ${formatRounded(shared.ms / best.ms)} times the ${formatMs(best.ms)} of the ${best.variant}.`;
  });
}
